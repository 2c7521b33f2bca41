//! A change as the rules see it: two trees, and the files that differ between them.

use alloc::sync::Arc;

use super::{Layout, Role};
use crate::base::path::{ProjectPath, place};
use crate::document::MIB;
use crate::document::policy::Policy;
use crate::prelude::*;

pub const MAX_ANALYSED_BYTES: usize = 8 * MIB;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// The baseline.
    Before,
    /// The candidate.
    After,
}

/// Why a file has no bytes to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unread {
    Absent,
    /// Over [`MAX_ANALYSED_BYTES`].
    TooLarge,
    /// The lender keeps the cause, and reports it in place of any verdict.
    Failed,
}

/// The baseline and the candidate, lent by the caller, who may fetch their contents on demand.
pub trait Trees: Sync {
    /// A file's bytes, or a link's text. Reading the same file again is cheap.
    fn read(&self, side: Side, path: &ProjectPath) -> Result<Arc<[u8]>, Unread>;

    /// The files directly inside `folder`, in byte order.
    fn files_in(&self, side: Side, folder: &ProjectPath) -> Vec<ProjectPath>;

    /// Every file, in byte order. Slow in a large project: look up by path where that will do.
    fn all_files(&self, side: Side) -> Vec<ProjectPath>;

    /// The candidate's symbolic links, where the lender has listed them.
    fn links(&self) -> Vec<ProjectPath> {
        Vec::new()
    }

    /// Whether git ignores this file of the candidate, and does not track it.
    fn is_ignored(&self, _: &ProjectPath) -> bool {
        false
    }

    /// For a project below the top of its checkout: its place there, and the whole checkout.
    fn checkout(&self) -> Option<(&ProjectPath, &dyn Trees)> {
        None
    }

    /// Runs two jobs, side by side if the lender has threads.
    fn join(&self, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
        left();
        right();
    }

    /// From now on, [`Self::join`] runs one job after the other.
    fn keep_to_one_thread(&self) {}
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

/// A file whose content differs by more than its line ends. A rename is a deletion and an addition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangedFile {
    pub path: ProjectPath,
    pub kind: ChangeKind,
    pub role: Role,
}

impl ChangedFile {
    /// Whether it is production code, or anything else that the code may read.
    pub(crate) fn is_code(&self) -> bool {
        matches!(self.role, Role::Source | Role::Other) && !self.path.is_within(place::AGENTIC)
    }
}

/// What every rule is given.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    /// The policy that governs the change.
    pub policy: &'a Policy,
    pub layout: &'a Layout,
    /// In byte order of their paths.
    pub files: &'a [ChangedFile],
    pub trees: &'a dyn Trees,
}

impl<'a> Change<'a> {
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &'a ChangedFile> + use<'a> {
        self.files.iter().filter(move |file| file.role == role)
    }

    pub fn file(&self, path: &ProjectPath) -> Option<&'a ChangedFile> {
        self.files.get(self.files.binary_search_by(|file| file.path.cmp(path)).ok()?)
    }

    /// Maps `items` in order, on as many threads as the lender has.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], job: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
        self.map_in_parts(items, items.len().div_ceil(256), job)
    }

    fn map_in_parts<T: Sync, R: Send>(
        &self,
        items: &[T],
        part: usize,
        job: &(impl Fn(&T) -> R + Sync),
    ) -> Vec<R> {
        if items.len() <= part {
            return items.iter().map(job).collect();
        }
        let (left, right) = items.split_at(items.len() / 2);
        let half = |items| self.map_in_parts(items, part, job);
        let (mut first, mut second) = self.both(|| half(left), || half(right));
        first.append(&mut second);
        first
    }

    /// The results of two jobs, run side by side if the lender has threads.
    pub(crate) fn both<R: Send + Default>(
        &self,
        left: impl FnOnce() -> R + Send,
        right: impl FnOnce() -> R + Send,
    ) -> (R, R) {
        let (mut left, mut right, mut results) = (Some(left), Some(right), <(R, R)>::default());
        self.trees.join(
            &mut || results.0 = left.take().map(|job| job()).unwrap_or_default(),
            &mut || results.1 = right.take().map(|job| job()).unwrap_or_default(),
        );
        results
    }
}
