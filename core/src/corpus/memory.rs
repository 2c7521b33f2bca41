//! Two trees held in memory, for tests.

use alloc::sync::Arc;

use crate::base::path::ProjectPath;
use crate::document::policy::Policy;
use crate::engine::{Change, ChangeKind, ChangedFile, MAX_ANALYSED_BYTES, Side, Trees, Unread};
use crate::prelude::*;

type Tree = BTreeMap<ProjectPath, Arc<[u8]>>;

pub(crate) struct MemoryTrees {
    before: Tree,
    after: Tree,
}

impl MemoryTrees {
    /// Each side lists all of its files, as path and text.
    pub(crate) fn new(before: &[(&str, &str)], after: &[(&str, &str)]) -> Self {
        let tree = |files: &[(&str, &str)]| {
            files
                .iter()
                .map(|(path, text)| (path.parse().unwrap(), text.as_bytes().into()))
                .collect()
        };
        Self { before: tree(before), after: tree(after) }
    }

    pub(crate) fn judge<R>(&self, policy: &Policy, rule: impl FnOnce(&Change) -> R) -> R {
        let layout = crate::ecosystems::layout(&policy.integrity);
        let paths: BTreeSet<_> = self.before.keys().chain(self.after.keys()).collect();
        let changed = |path: &ProjectPath| {
            let kind = match (self.before.get(path), self.after.get(path)) {
                (old, new) if old == new => return None,
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            Some(ChangedFile { path: path.clone(), kind, role: layout.role(path) })
        };
        let files: Vec<_> = paths.into_iter().filter_map(changed).collect();
        rule(&Change { policy, layout: &layout, files: &files, trees: self })
    }

    fn tree(&self, side: Side) -> &Tree {
        match side {
            Side::Before => &self.before,
            Side::After => &self.after,
        }
    }
}

impl Trees for MemoryTrees {
    fn read(&self, side: Side, path: &ProjectPath) -> Result<Arc<[u8]>, Unread> {
        let bytes = self.tree(side).get(path).ok_or(Unread::Absent)?;
        if bytes.len() > MAX_ANALYSED_BYTES { Err(Unread::TooLarge) } else { Ok(bytes.clone()) }
    }

    fn files_in(&self, side: Side, folder: &ProjectPath) -> Vec<ProjectPath> {
        self.tree(side).keys().filter(|path| path.parent() == *folder).cloned().collect()
    }

    fn all_files(&self, side: Side) -> Vec<ProjectPath> {
        self.tree(side).keys().cloned().collect()
    }
}
