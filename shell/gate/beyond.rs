//! Lists what a receipt binds beyond the walk of the project: links' targets, and its neighbours.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::document::globs::Globs;
use ah_core::execution::inputs::{Cover, EntryKind};
use ah_core::gate::listing::{self, File, Standing};
use ah_core::gate::neighbours;

use super::Gate;
use crate::files;
use crate::git::Checkout;
use crate::snapshot::{Found, Proceed, Walk};
use crate::store::Store;

impl Gate {
    /// Finding the neighbours takes a search of the project, so only `verify` does it. A list that
    /// is lost or altered gives another digest, and so ends the receipt.
    pub fn note_neighbours(&self) -> Result<()> {
        if !self.terms.trusts_local_state() {
            return Ok(());
        }
        let used =
            self.view(None).lend(|trees| neighbours::used_by(&self.terms.change(&[], trees)))?;
        Store::of(&self.project).save_neighbours(&used)
    }

    /// Adds them to `files`, which stay in order. `list` makes a file of each that is new.
    pub(super) fn add_what_is_used(
        &self,
        files: &mut Vec<File>,
        list: impl Fn(Found, Standing) -> File,
        proceed: Proceed,
    ) -> Result<()> {
        let root = &self.project.root;
        let links =
            files.iter().filter(|it| it.entry.kind == EntryKind::Symlink && it.standing.is_bound());
        let mut pending: Vec<_> = links.map(|link| link.path().clone()).collect();
        pending.extend(Store::of(&self.project).neighbours());
        let (mut seen, mut added) = (BTreeSet::new(), Vec::new());
        while let Some(path) = pending.pop() {
            let Ok(target) = files::canonical(&files::locate(root, &path)) else { continue };
            let name = way(root, &target);
            if root.starts_with(&target)
                || !neighbours::can_be_bound(&name)
                || !seen.insert(name.clone())
            {
                continue;
            }
            for mut found in found_at(&target, proceed)? {
                found.path = name.join(&found.path);
                pending.extend((found.kind == EntryKind::Symlink).then(|| found.path.clone()));
                match files.binary_search_by(|file| file.path().cmp(&found.path)) {
                    _ if self.terms.governing.policy.exclude.matches(&found.path) => {}
                    Ok(index) => {
                        files.get_mut(index).into_iter().for_each(|it| it.standing.watch())
                    }
                    Err(_) => {
                        let standing = Standing::of_used(found.cover);
                        added.push(list(found, standing));
                    }
                }
            }
        }
        if !added.is_empty() {
            files.append(&mut added);
            files.sort_by(|left, right| left.path().cmp(right.path()));
            files.dedup_by(|left, right| left.path() == right.path());
        }
        Ok(())
    }
}

/// The files at or below `target`, by their paths from there. A folder outside every checkout could
/// hold anything, and the kernel's files have no steady bytes.
fn found_at(target: &Path, proceed: Proceed) -> Result<Vec<Found>> {
    let Ok(metadata) = fs::metadata(target) else { return Ok(Vec::new()) };
    if !metadata.is_dir() {
        let is_steady = !["/proc", "/sys"].iter().any(|it| target.starts_with(it));
        // It may be a log or a database that the checks write to.
        let cover = Cover { ignored: true, ..Cover::default() };
        let found = Found::new(ProjectPath::ROOT, &metadata, cover);
        return Ok(Vec::from_iter(found.filter(|_| is_steady && fs::File::open(target).is_ok())));
    }
    if !target.ancestors().any(|folder| Checkout::at(folder).is_some()) {
        return Ok(Vec::new());
    }
    let walk = Walk {
        root: target,
        exclude: &Globs::default(),
        enters: &|_, cover| !(cover.hides() && cover.dependency),
        keeps: &listing::is_bound_where_used,
        tracked: &|_| false,
        asks_git: true,
        proceed,
    };
    walk.run()
}

/// The way from `root` to `target`, which starts with `..` if it leaves the project.
fn way(root: &Path, target: &Path) -> ProjectPath {
    let shared: PathBuf = root
        .components()
        .zip(target.components())
        .take_while(|(a, b)| a == b)
        .map(|it| it.0)
        .collect();
    let [from, to] = [root, target].map(|it| files::project_path(&shared, it).unwrap_or_default());
    to.seen_from(&from)
}
