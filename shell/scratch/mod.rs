//! Scratch copies of a project. They lie outside it, where no runner finds its configuration.

mod area;
mod cargo;
mod mirror;
mod plan;

use std::io;
use std::path::PathBuf;

use ah_core::experiments::Tree;
use ah_core::gate::listing::File;

pub use area::Area;

use crate::git::CommitFiles;
use crate::project::Project;
use crate::{files, snapshot};
use plan::Plan;

pub struct Scratch {
    /// The copy of the project.
    pub root: PathBuf,
    /// The copy of the git checkout that holds it.
    top: PathBuf,
    candidate: Plan,
    _area: Area,
}

impl Scratch {
    /// Plans a copy of the candidate, whose `listing` the gate has made.
    pub fn new(area: Area, project: &Project, listing: &[File]) -> io::Result<Self> {
        let checkout = &project.checkout.root;
        if area.path.starts_with(checkout) {
            return Err(io::Error::other("the temporary folder is inside the repository"));
        }
        let top = area.path.join("copy").join(checkout.file_name().unwrap_or("project".as_ref()));
        let candidate = Plan::of_candidate(project, listing, &top)?;
        if !top.exists() {
            for cache in &candidate.caches {
                cargo::seed(&files::locate(checkout, cache), &files::locate(&top, cache))?;
            }
        }
        Ok(Self { root: files::locate(&top, &project.prefix()), top, candidate, _area: area })
    }

    /// Makes the copy hold `tree`, and nothing that an earlier run left but its build caches.
    pub fn hold(
        &self,
        tree: &Tree,
        baseline: &CommitFiles,
        proceed: snapshot::Proceed,
    ) -> io::Result<()> {
        mirror::apply(&self.top, &self.candidate.with(tree, baseline)?, proceed)
    }
}
