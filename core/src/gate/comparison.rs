//! Compares the working tree with a commit, by the bytes and not by git's index.
//!
//! The working tree's folders get the ids that git would give them, so only the trees of the commit
//! that differ are ever read.

use super::listing::File;
use super::objects::{Mode, ObjectFormat, ObjectId, TreeEntry};
use super::readers::Commit;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::execution::inputs::EntryKind;
use crate::prelude::*;

/// A path whose bytes differ, or that is a link on one side only.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Difference {
    pub(super) path: ProjectPath,
    /// The commit's entry, if it has this file.
    pub(super) before: Option<TreeEntry>,
}

/// A folder of the working tree.
pub(super) struct Folder<'a> {
    id: ObjectId,
    files: &'a [File],
    /// Where, in the paths of `files`, the names inside this folder start.
    offset: usize,
    folders: Vec<(&'a [u8], Folder<'a>)>,
}

impl<'a> Folder<'a> {
    /// `files` are in byte order of their paths.
    pub(super) fn root(files: &'a [File], format: ObjectFormat) -> Self {
        Self::new(files, 0, format)
    }

    fn new(files: &'a [File], offset: usize, format: ObjectFormat) -> Self {
        let (mut content, mut folders) = (Vec::new(), Vec::new());
        for (name, child) in children(files, offset) {
            match child {
                Child::File(entry) => entry.write(name, &mut content),
                Child::Folder(inside) => {
                    let folder = Self::new(inside, offset + name.len() + 1, format);
                    TreeEntry { mode: Mode::Tree, id: folder.id }.write(name, &mut content);
                    folders.push((name, folder));
                }
            }
        }
        Self { id: ObjectId::of(format, "tree", &content), files, offset, folders }
    }

    /// What differs from the commit, in byte order of the paths.
    pub(super) fn differences(&self, commit: &dyn Commit) -> Result<Vec<Difference>> {
        let mut found = Vec::new();
        compare(&ProjectPath::ROOT, Some(self), commit, &mut found)?;
        found.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(found)
    }
}

enum Child<'a> {
    File(TreeEntry),
    Folder(&'a [File]),
}

/// The inspected files directly in a folder, and the folders that hold any.
fn children(mut files: &[File], offset: usize) -> impl Iterator<Item = (&[u8], Child<'_>)> {
    core::iter::from_fn(move || {
        files = files.get(files.iter().position(|file| file.standing.inspected)?..)?;
        let (first, others) = files.split_first()?;
        let rest = first.path().as_bytes().get(offset..)?;
        let Some(slash) = memchr::memchr(b'/', rest) else {
            files = others;
            return Some((
                rest,
                Child::File(TreeEntry { mode: Mode::Blob(first.entry.kind), id: first.blob? }),
            ));
        };
        let prefix = first.path().as_bytes().get(..=offset + slash)?;
        let inside;
        (inside, files) = files
            .split_at(files.partition_point(|file| file.path().as_bytes().starts_with(prefix)));
        Some((rest.get(..slash)?, Child::Folder(inside)))
    })
}

fn compare(
    path: &ProjectPath,
    working: Option<&Folder>,
    commit: &dyn Commit,
    found: &mut Vec<Difference>,
) -> Result<()> {
    let tree = commit.folder(path)?;
    let is_blob = |entry: &&TreeEntry| matches!(entry.mode, Mode::Blob(_));
    let (mut files, mut folders) = (BTreeSet::new(), BTreeSet::new());
    for (name, child) in working.iter().flat_map(|folder| children(folder.files, folder.offset)) {
        if let Child::File(now) = child {
            let before = tree.get(name).filter(is_blob).copied();
            if !before.is_some_and(|before| is_same_file(before, now)) {
                found.push(Difference { path: path.join(name), before });
            }
            files.insert(name);
        }
    }
    for (name, folder) in working.iter().flat_map(|folder| &folder.folders) {
        if tree.get(*name).is_none_or(|entry| entry.id != folder.id) {
            compare(&path.join(name), Some(folder), commit, found)?;
        }
        folders.insert(*name);
    }
    for (name, entry) in &*tree {
        if !is_blob(&entry) && !folders.contains(&**name) {
            compare(&path.join(name), None, commit, found)?;
        } else if is_blob(&entry) && !files.contains(&**name) {
            found.push(Difference { path: path.join(name), before: Some(*entry) });
        }
    }
    Ok(())
}

/// The execute bit is left out: many checkouts cannot keep it.
fn is_same_file(left: TreeEntry, right: TreeEntry) -> bool {
    let is_link = |entry: TreeEntry| entry.mode == Mode::Blob(EntryKind::Symlink);
    left.id == right.id && is_link(left) == is_link(right)
}
