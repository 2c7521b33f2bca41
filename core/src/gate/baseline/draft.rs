//! Builds a baseline from a commit and the changes that belong on top of it.

use alloc::sync::Arc;

use super::amendments::Amendments;
use super::history::History;
use super::merge::merge;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::engine::MAX_ANALYSED_BYTES;
use crate::gate::objects::{Mode, ObjectId, TreeEntry};
use crate::gate::readers::Commit;
use crate::prelude::*;

/// How many of other people's commits are searched for a pinned version of a file.
const MAX_SEARCHED: usize = 200;

/// One file of a change.
pub(super) struct Edit {
    pub(super) path: ProjectPath,
    pub(super) before: Option<TreeEntry>,
    pub(super) after: Option<TreeEntry>,
}

/// Whose change is applied. Where two conflict, what the owner pinned wins.
#[derive(Clone, Copy)]
pub(super) enum Author<'a> {
    /// With other people's commits, one of which may have taken the owner's change in.
    Owner(&'a [ObjectId]),
    Other,
}

pub(super) struct Draft<'a> {
    history: &'a dyn History,
    /// `None` before the first commit.
    commit: Option<Box<dyn Commit>>,
    pub(super) amendments: Amendments,
}

impl<'a> Draft<'a> {
    pub(super) fn at(history: &'a dyn History, commit: Option<ObjectId>) -> Result<Self> {
        let commit = commit.map(|commit| history.files(commit)).transpose()?;
        Ok(Self { history, commit, amendments: Amendments::default() })
    }

    pub(super) fn apply(&mut self, edits: &[Edit], author: Author) -> Result<()> {
        for edit in edits {
            let path = &self.place_of(edit, author)?;
            let file = self.merged(path, edit, author)?;
            match file == self.committed(path)? {
                true => self.amendments.files.remove(path),
                false => self.amendments.files.insert(path.clone(), file),
            };
        }
        Ok(())
    }

    pub(super) fn file(&self, path: &ProjectPath) -> Result<Option<TreeEntry>> {
        self.amendments.files.get(path).map_or_else(|| self.committed(path), |&file| Ok(file))
    }

    /// Empty where there is no file, and `None` for one that is too large.
    pub(super) fn read(
        &self,
        path: &ProjectPath,
        file: Option<TreeEntry>,
    ) -> Result<Option<Arc<[u8]>>> {
        match (file, file.and_then(|file| self.amendments.content(file.id)), &self.commit) {
            (_, Some(content), _) => Ok(Some(content.clone())),
            (Some(file), None, Some(commit)) => {
                Ok(commit.content(path, file.id, MAX_ANALYSED_BYTES)?.map(Arc::from))
            }
            _ => Ok(Some([].into())),
        }
    }

    fn committed(&self, path: &ProjectPath) -> Result<Option<TreeEntry>> {
        self.commit.as_ref().map_or(Ok(None), |commit| file_at(&**commit, path))
    }

    /// Where the edited file is now, if other people moved it and kept its name or its bytes.
    fn place_of(&self, edit: &Edit, author: Author) -> Result<ProjectPath> {
        if let (Author::Owner(commits), Some(before)) = (author, edit.before)
            && self.file(&edit.path)?.is_none()
            && let (Some(now), Some(first)) = (&self.commit, commits.first())
            && let Some(start) = self.history.commit(&format!("{first}^"))?
        {
            let mut added = differences(&*self.history.files(start)?, &**now)?;
            added.retain(|it| {
                it.before.is_none()
                    && (it.after == Some(before) || it.path.name() == edit.path.name())
            });
            if let [moved] = added.as_slice() {
                return Ok(moved.path.clone());
            }
        }
        Ok(edit.path.clone())
    }

    fn merged(
        &mut self,
        path: &ProjectPath,
        edit: &Edit,
        author: Author,
    ) -> Result<Option<TreeEntry>> {
        let now = self.file(path)?;
        let id = |file: Option<TreeEntry>| file.map(|file| file.id);
        if id(now) == id(edit.before) || id(now) == id(edit.after) {
            return Ok(edit.after);
        }
        let (winner, other) = match author {
            Author::Owner(_) => (edit.after, now),
            Author::Other => (now, edit.after),
        };
        let texts =
            (self.read(path, edit.before)?, self.read(path, winner)?, self.read(path, other)?);
        let merged = match (winner.and(other).and(edit.before), texts) {
            (Some(_), (Some(base), Some(winner), Some(other))) if !base.contains(&0) => {
                Some(merge(&base, &winner, &other))
            }
            _ => None,
        };
        if merged.as_ref().is_none_or(|it| it.has_conflict) && self.was_taken_in(edit, author)? {
            return Ok(now);
        }
        let (Some(merged), Some(winner)) = (merged, winner) else { return Ok(winner) };
        let id = ObjectId::of(winner.id.format(), "blob", &merged.text);
        self.amendments.contents.insert(id, merged.text.into());
        Ok(Some(TreeEntry { id, ..winner }))
    }

    /// Whether other people had the owner's version of the file, and went on from there.
    fn was_taken_in(&self, edit: &Edit, author: Author) -> Result<bool> {
        let (Author::Owner(commits), Some(pinned)) = (author, edit.after) else { return Ok(false) };
        for &commit in commits.iter().take(MAX_SEARCHED) {
            if self.history.files(commit)?.blob_id(&edit.path)? == Some(pinned.id) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub(super) fn file_at(commit: &dyn Commit, path: &ProjectPath) -> Result<Option<TreeEntry>> {
    Ok(commit.entry(path)?.filter(is_file))
}

fn is_file(entry: &TreeEntry) -> bool {
    matches!(entry.mode, Mode::Blob(_))
}

/// The files in which two commits differ.
pub(super) fn differences(before: &dyn Commit, after: &dyn Commit) -> Result<Vec<Edit>> {
    let (mut edits, mut folders) = (Vec::new(), vec![ProjectPath::ROOT]);
    while let Some(folder) = folders.pop() {
        let (old, new) = (before.folder(&folder)?, after.folder(&folder)?);
        for name in old.keys().chain(new.keys().filter(|&name| !old.contains_key(name))) {
            let sides = [old.get(name).copied(), new.get(name).copied()];
            let [before, after] = sides.map(|side| side.filter(is_file));
            if before != after {
                edits.push(Edit { path: folder.join(name), before, after });
            }
            if old.get(name) != new.get(name) && !sides.iter().flatten().all(is_file) {
                folders.push(folder.join(name));
            }
        }
    }
    Ok(edits)
}
