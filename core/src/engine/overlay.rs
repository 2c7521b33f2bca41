//! A candidate with some files swapped: the staged version, or the text that an edit would leave.

use alloc::sync::Arc;

use super::{Side, Trees, Unread};
use crate::base::path::ProjectPath;
use crate::prelude::*;

pub struct Overlay<'a> {
    pub under: &'a dyn Trees,
    /// What reading each swapped file of the candidate gives. [`Unread::Absent`] deletes it.
    pub files: BTreeMap<ProjectPath, Result<Arc<[u8]>, Unread>>,
}

impl Overlay<'_> {
    fn swap(
        &self,
        side: Side,
        listed: Vec<ProjectPath>,
        within: impl Fn(&ProjectPath) -> bool,
    ) -> Vec<ProjectPath> {
        if side == Side::Before {
            return listed;
        }
        let present =
            self.files.iter().filter(|(path, read)| within(path) && **read != Err(Unread::Absent));
        let kept = listed.into_iter().filter(|path| !self.files.contains_key(path));
        let mut paths: Vec<_> = kept.chain(present.map(|(path, _)| path.clone())).collect();
        paths.sort();
        paths
    }
}

impl Trees for Overlay<'_> {
    fn read(&self, side: Side, path: &ProjectPath) -> Result<Arc<[u8]>, Unread> {
        match self.files.get(path) {
            Some(read) if side == Side::After => read.clone(),
            _ => self.under.read(side, path),
        }
    }

    fn files_in(&self, side: Side, folder: &ProjectPath) -> Vec<ProjectPath> {
        self.swap(side, self.under.files_in(side, folder), |path| path.parent() == *folder)
    }

    fn all_files(&self, side: Side) -> Vec<ProjectPath> {
        self.swap(side, self.under.all_files(side), |_| true)
    }

    fn links(&self) -> Vec<ProjectPath> {
        self.under.links()
    }

    fn is_ignored(&self, path: &ProjectPath) -> bool {
        self.under.is_ignored(path)
    }

    fn join(&self, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
        self.under.join(left, right);
    }

    fn keep_to_one_thread(&self) {
        self.under.keep_to_one_thread();
    }
}
