//! Sees that what trials built in a kept copy is still whole.
//!
//! Systems clear old files out of the temporary folder one by one. A copied file is then copied
//! again, but a build tool would go on trusting its records of what it made.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ah_core::base::digest::Hasher;
use ah_core::base::error::Result;
use ah_core::ecosystems::scratch::{self, Holding};

use super::plan::{Item, Plan, Zone};
use crate::files;

/// Writes down what the copy at `top` has built.
pub fn note(top: &Path, plan: &Plan) {
    let tallies: Vec<_> = folders(top, plan).iter().map(|folder| tally(folder)).collect();
    // Without the record, the next run builds afresh.
    let _ = fs::write(record(top), tallies.join("\n"));
}

/// Removes each build folder that is not as [`note`] saw it.
pub fn discard_damaged(top: &Path, plan: &Plan) -> Result<()> {
    let noted = fs::read_to_string(record(top)).unwrap_or_default();
    let is_whole = |folder: &PathBuf| {
        let tally = tally(folder);
        noted.lines().any(|line| line == tally)
    };
    let mut damaged = folders(top, plan).into_iter().filter(|folder| !is_whole(folder));
    damaged.try_for_each(|folder| files::remove_tree(&folder).map_err(files::failed("remove", top)))
}

fn record(top: &Path) -> PathBuf {
    top.with_file_name("built")
}

/// The folders that stay as trials left them. None is reached through a link, which a trial may
/// have made lead to the user's files.
fn folders(top: &Path, plan: &Plan) -> BTreeSet<PathBuf> {
    let is_build = |it: &PathBuf| {
        scratch::holding(files::name(it), |name| it.join(name).exists()) == Holding::Build
    };
    let mut found = BTreeSet::new();
    for (real, item) in &plan.items {
        match item {
            Item::Own => found.extend([files::below(top, real)]),
            Item::Folder(Zone::Listed | Zone::Unlisted, _) => {
                let is_stray = |entry: &fs::DirEntry| {
                    is_folder(entry) && !plan.items.contains_key(&real.join(entry.file_name()))
                };
                let strays = entries(&files::below(top, real)).filter(is_stray);
                found.extend(strays.map(|entry| entry.path()).filter(is_build));
            }
            _ => {}
        }
    }
    found.retain(|folder| files::canonical(folder).is_ok_and(|real| real == *folder));
    found
}

/// A digest of the paths of a folder and of all that is in it.
fn tally(folder: &Path) -> String {
    let (mut pending, mut paths) = (vec![folder.to_path_buf()], vec![folder.to_path_buf()]);
    while let Some(folder) = pending.pop() {
        for entry in entries(&folder) {
            pending.extend(is_folder(&entry).then(|| entry.path()));
            paths.push(entry.path());
        }
    }
    paths.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    let mut hasher = Hasher::default();
    for path in paths {
        hasher.field(path.as_os_str().as_encoded_bytes());
    }
    hasher.finish().hex()
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn is_folder(entry: &fs::DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}
