//! What a copy holds: the checkout, git's folders and, within a budget, all that they lead to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use ah_core::base::error::Result;
use ah_core::document::policy::Check;
use ah_core::ecosystems::scratch;
use ah_core::experiments::scratch::{Budget, Lack};
use rayon::prelude::*;

use super::survey::{Part, Survey};
use crate::files;
use crate::project::Project;
use crate::snapshot::Proceed;

/// What a file is to the project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    /// In the checkout, and not ignored.
    Listed,
    /// Ignored, or outside the checkout.
    Unlisted,
    /// In a dependency folder.
    Installed,
    Git,
}

pub enum Item {
    Folder(Zone, Box<Metadata>),
    File(Zone, Box<Metadata>),
    /// With the text that it has in the copy.
    Link(PathBuf),
    /// A file with bytes that only the copy has.
    Text(Vec<u8>),
    /// A folder that holds nothing but the items below it.
    Way,
    /// A folder that is not copied. What trials put in it stays.
    Own,
}

#[derive(Default)]
pub struct Plan {
    /// By their real paths. A folder sorts before all that is in it.
    pub items: BTreeMap<PathBuf, Item>,
    /// Folders of build output that only works where it was made.
    pub builds: Vec<PathBuf>,
    pub lacks: BTreeMap<PathBuf, Lack>,
    /// What the copy stands in for, with all that is below.
    roots: BTreeSet<PathBuf>,
}

impl Plan {
    /// `top` is where the copy will be. `named` are the paths in the checks' words and variables.
    pub fn new(
        project: &Project,
        top: &Path,
        named: &BTreeSet<PathBuf>,
        checks: &[Check],
        proceed: Proceed,
    ) -> Result<Self> {
        let checkout = &project.checkout.root;
        let survey = Survey::new(project, top, proceed)?;
        let mut plan = Self { roots: [checkout.clone()].into(), ..Self::default() };
        let mut found = survey.part(checkout, Zone::Listed)?;
        found.outside.extend(dependencies_above(checkout).chain(environments_of(named)));
        found.outside.extend(neighbours_of(checks, checkout));

        // Each round admits what the last one found, the smallest first.
        let (mut admitted, mut budget) = (vec![found], Budget::default());
        while !admitted.is_empty() {
            let mut next = Vec::new();
            for part in admitted.drain(..) {
                next.extend(plan.add(part, [checkout, top]));
            }
            let parts = next.par_iter().map(|(path, zone)| survey.part(path, *zone));
            let mut parts: Vec<_> = parts.collect::<Result<_>>()?;
            parts.sort_by_key(|part| part.cost);
            for part in parts {
                match part.is_essential || budget.admits(part.cost) {
                    true => admitted.push(part),
                    false => plan.leave_out(part.top),
                }
            }
        }
        for folder in plan.roots.iter().flat_map(|root| root.ancestors().skip(1)) {
            plan.items.entry(folder.into()).or_insert(Item::Way);
        }
        Ok(plan)
    }

    /// The roots, and the ways into them through links that `named` paths take, each with its real path.
    pub fn spellings(&self, named: &BTreeSet<PathBuf>) -> BTreeMap<PathBuf, PathBuf> {
        let way_in = |path: &PathBuf| {
            let resolve = |above: &Path| Some((above.into(), files::canonical(above).ok()?));
            path.ancestors().filter_map(resolve).filter(|(_, real)| self.covers(real)).last()
        };
        let roots = self.roots.iter().map(|root| (root.clone(), root.clone()));
        roots.chain(named.iter().filter_map(way_in)).collect()
    }

    fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.roots.contains(above))
    }

    /// Gives what is to be surveyed next. A folder that holds one of `fixed` cannot be copied.
    fn add(&mut self, part: Part, fixed: [&Path; 2]) -> Vec<(PathBuf, Zone)> {
        self.items.extend(part.items);
        self.builds.extend(part.builds);
        self.lacks.extend(part.lacks);
        let mut next = part.deferred;
        for (path, zone) in part.outside {
            if fixed.iter().any(|fixed| fixed.starts_with(&path)) {
                self.lacks.insert(path, Lack::Surrounds);
            } else if !self.covers(&path) {
                self.roots.insert(path.clone());
                next.push((path, zone));
            }
        }
        next
    }

    fn leave_out(&mut self, path: PathBuf) {
        if path.is_dir() {
            self.items.insert(path.clone(), Item::Own);
        }
        self.lacks.insert(path, Lack::TooLarge);
    }
}

fn dependencies_above(checkout: &Path) -> impl Iterator<Item = (PathBuf, Zone)> {
    let above = checkout.ancestors().skip(1);
    let folders =
        above.flat_map(|folder| scratch::SEARCHED_ABOVE.iter().map(|name| folder.join(name)));
    folders.filter(|folder| folder.is_dir()).map(|folder| (folder, Zone::Unlisted))
}

/// What lies beside the checkout and is named by a variable that the policy sets.
fn neighbours_of(checks: &[Check], checkout: &Path) -> impl Iterator<Item = (PathBuf, Zone)> {
    let around = checkout.parent().filter(|it| it.parent().is_some()).unwrap_or(checkout);
    let named = checks.iter().flat_map(|check| check.env.values()).flat_map(std::env::split_paths);
    let real = named.filter(|it| it.is_absolute()).filter_map(|it| files::canonical(&it).ok());
    real.filter(move |it| it.starts_with(around) && it != around).map(|it| (it, Zone::Unlisted))
}

/// The virtualenvs and build folders that `named` paths are in.
fn environments_of(named: &BTreeSet<PathBuf>) -> impl Iterator<Item = (PathBuf, Zone)> {
    let serves = |folder: &&Path| scratch::serves_one_project(|name| folder.join(name).exists());
    let folders = named.iter().filter_map(move |path| path.ancestors().find(serves));
    folders.filter_map(|folder| Some((files::canonical(folder).ok()?, Zone::Unlisted)))
}
