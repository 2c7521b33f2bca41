//! Tells a switch to other work from the loss of what was pinned.
//!
//! After `git switch`, the pinned branch's new tests are not here, and nobody deleted them. After an
//! amend or a reset they may look just the same. The difference is that another branch has them.

use super::draft::{Draft, Edit, file_at};
use super::history::{History, LOCAL, REMOTE};
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::gate::objects::ObjectId;
use crate::prelude::*;

const MAX_FILES: usize = 64;
const MAX_BRANCHES: usize = 32;

/// Some work, known by the lines that it added. They are still found after a rebase or a squash.
pub(super) struct Work(Vec<(ProjectPath, BTreeSet<Vec<u8>>)>);

impl Work {
    /// `files` can read both sides of `edits`.
    pub(super) fn of(edits: &[Edit], files: &Draft) -> Result<Self> {
        let mut work = Vec::new();
        for Edit { path, before, after } in edits.iter().take(MAX_FILES) {
            let [old, new] = [files.read(path, *before)?, files.read(path, *after)?]
                .map(Option::unwrap_or_default);
            let added: BTreeSet<_> =
                lines(&new).difference(&lines(&old)).map(|it| it.to_vec()).collect();
            work.extend((!added.is_empty()).then(|| (path.clone(), added)));
        }
        Ok(Self(work))
    }

    pub(super) fn is_in_working_tree(&self, history: &dyn History) -> Result<bool> {
        self.is_in(|path| Ok(history.working_file(path)))
    }

    /// `files` reads the blobs.
    pub(super) fn is_in_commit(
        &self,
        history: &dyn History,
        commit: ObjectId,
        files: &Draft,
    ) -> Result<bool> {
        let commit = history.files(commit)?;
        self.is_in(|path| Ok(files.read(path, file_at(&*commit, path)?)?.map(|it| it.to_vec())))
    }

    /// Whether it is on another branch, and neither here nor behind HEAD.
    pub(super) fn is_parked(
        &self,
        history: &dyn History,
        head: ObjectId,
        files: &Draft,
    ) -> Result<bool> {
        let is_in_commit = |commit| self.is_in_commit(history, commit, files);
        if self.0.is_empty() || self.is_in_working_tree(history)? || is_in_commit(head)? {
            return Ok(false);
        }
        let mut branches = history.refs(&[LOCAL, REMOTE])?;
        branches.sort_by_key(|(name, _)| !name.starts_with(LOCAL));
        for (_, tip) in branches.into_iter().take(MAX_BRANCHES) {
            if is_in_commit(tip)? {
                let fork = history.merge_base(tip, &[head])?;
                return Ok(!fork.map_or(Ok(false), is_in_commit)?);
            }
        }
        Ok(false)
    }

    /// Half is enough, since the other half may be what was weakened.
    fn is_in(&self, read: impl Fn(&ProjectPath) -> Result<Option<Vec<u8>>>) -> Result<bool> {
        let mut files = 0;
        for (path, added) in &self.0 {
            let text = read(path)?.unwrap_or_default();
            let found = lines(&text).into_iter().filter(|&line| added.contains(line)).count();
            files += usize::from(2 * found >= added.len());
        }
        Ok(files > 0 && 2 * files >= self.0.len())
    }
}

fn lines(text: &[u8]) -> BTreeSet<&[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).collect()
}
