//! What the rules are told about the repository, beyond the bytes of its files.

use alloc::sync::Arc;

use crate::base::path::ProjectPath;
use crate::engine::ChangedFile;
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct RepositoryState<'a> {
    pub(crate) policy_change: Option<PolicyChange>,
    /// The files in which git lists a merge conflict.
    pub(crate) unmerged: &'a [ProjectPath],
    /// The changed files that are links now.
    pub(crate) links: Vec<&'a ChangedFile>,
}

/// The policy that a change started from, and the one that it leaves. `None` where there is none.
pub(crate) struct PolicyChange {
    pub(crate) before: Option<Arc<[u8]>>,
    pub(crate) after: Option<Arc<[u8]>>,
    /// It is the project's first, or at least as strict as the old one.
    pub(crate) asks_nobody: bool,
}
