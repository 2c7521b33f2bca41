//! Runs trials in a scratch copy of the project.

use std::io;
use std::path::PathBuf;

use ah_core::base::error::Result;
use ah_core::experiments::{PROJECT_PLACEHOLDER, SCRATCH_PLACEHOLDER, Tree, Trial, TrialResult};
use ah_core::gate::listing::File;

use crate::files;
use crate::gate::Gate;
use crate::launch::{Launcher, filled};
use crate::process::Cancellation;
use crate::scratch::{Area, Scratch};

pub struct Trials<'a> {
    gate: &'a Gate,
    launcher: &'a Launcher<'a>,
    cancellation: &'a Cancellation,
    /// Made for the first trial, and used for the rest.
    scratch: Option<Scratch>,
}

impl<'a> Trials<'a> {
    pub fn new(gate: &'a Gate, launcher: &'a Launcher, cancellation: &'a Cancellation) -> Self {
        Self { gate, launcher, cancellation, scratch: None }
    }

    /// `listing` is the candidate's.
    pub fn run(&mut self, trial: &Trial, listing: &[File]) -> Result<TrialResult> {
        let root = self.copy(&trial.tree, listing);
        self.cancellation.proceed()?;
        let project = &self.gate.project.root;
        let root = root.map_err(files::failed("make a scratch copy of", project))?;
        let run = |check| {
            // An absolute path into the project would lead the run back to the working tree.
            let check = filled(check, &project.join("").to_string_lossy(), &root.join(""));
            let check = filled(&check, SCRATCH_PLACEHOLDER, &root);
            self.launcher.run(&filled(&check, PROJECT_PLACEHOLDER, project), &root)
        };
        let builds = trial.builds.iter().map(run).collect::<Result<_>>()?;
        let run = run(&trial.check)?;
        self.cancellation.proceed()?;
        Ok(TrialResult { builds, run, lacks: Vec::new() })
    }

    /// The root of a copy that holds `tree`.
    fn copy(&mut self, tree: &Tree, listing: &[File]) -> io::Result<PathBuf> {
        let Gate { project, terms, before, .. } = self.gate;
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None if terms.trusts_local_state() => {
                Scratch::new(Area::kept_for(&project.root)?, project, listing)?
            }
            None => Scratch::new(Area::temporary()?, project, listing)?,
        };
        let (scratch, cancellation) = (self.scratch.insert(scratch), self.cancellation);
        scratch.hold(tree, before, &|| cancellation.proceed()).map(|()| scratch.root.clone())
    }
}
