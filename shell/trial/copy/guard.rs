//! Notices a trial that found a way out of its copy, such as an absolute path in a program.
//!
//! It watches dependency folders and the project's siblings. The gate watches the project itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ah_core::base::path::place;
use ah_core::ecosystems::scratch;
use rayon::prelude::*;

use super::plan::{Item, Plan, Zone};
use crate::project::Project;
use crate::{files, installed};

pub struct Guard(BTreeMap<PathBuf, Look>);

/// What is compared. `ctime` is not, since it moves when another project hard-links a package.
#[derive(PartialEq)]
enum Look {
    File { size: u64, modified: Option<SystemTime>, permissions: Permissions },
    Folder(BTreeSet<PathBuf>),
    Link(Option<PathBuf>),
}

impl Guard {
    /// Of `package_folders`, which may be large and are not copied, only the top is watched.
    pub fn new(project: &Project, plan: &Plan, package_folders: BTreeSet<PathBuf>) -> Self {
        let zone = |path: &Path| match plan.items.get(path)? {
            Item::Folder(zone, _) | Item::File(zone, _) => Some(*zone),
            _ => None,
        };
        let is_cache = |path: &Path| {
            zone(path) == Some(Zone::Installed) && scratch::is_cache(files::name(path))
        };
        let is_watched = |path: &&PathBuf| match zone(path).or_else(|| zone(path.parent()?)) {
            Some(Zone::Listed) => !path.starts_with(&project.root),
            Some(Zone::Installed) => !path.ancestors().any(is_cache),
            _ => false,
        };
        let packages = package_folders.iter().flat_map(|folder| installed::packages(folder));
        let mut watched: Vec<_> = packages.chain(package_folders.iter().cloned()).collect();
        watched.extend(plan.items.keys().filter(is_watched).cloned());
        Self(
            watched
                .into_par_iter()
                .filter_map(|path| Look::at(&path).map(|it| (path, it)))
                .collect(),
        )
    }

    /// What was changed, added or removed since.
    pub fn changed(&self) -> Vec<String> {
        let compare = |(path, before): (&PathBuf, &Look)| match (before, Look::at(path)) {
            (Look::Folder(before), Some(Look::Folder(now))) => before ^ &now,
            (before, Some(now)) if *before == now => BTreeSet::new(),
            _ => [path.clone()].into(),
        };
        let changed: BTreeSet<_> = self.0.par_iter().flat_map_iter(compare).collect();
        changed.iter().map(|path| path.display().to_string()).collect()
    }
}

impl Look {
    fn at(path: &Path) -> Option<Self> {
        let found = fs::symlink_metadata(path).ok()?;
        Some(if found.is_dir() {
            let entries = installed::packages(path).into_iter();
            Self::Folder(entries.filter(|entry| !entry.ends_with(place::LOCAL)).collect())
        } else if found.is_symlink() {
            Self::Link(fs::read_link(path).ok())
        } else {
            let (size, modified) = (found.len(), found.modified().ok());
            Self::File { size, modified, permissions: found.permissions() }
        })
    }
}
