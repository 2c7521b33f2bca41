//! The candidate at one moment: its files, and which of them count as changed.

use alloc::sync::Arc;

use super::listing::File;
use crate::base::digest::Digest;
use crate::base::path::ProjectPath;
use crate::engine::{ChangedFile, Unread};
use crate::prelude::*;

/// The candidate at one moment.
pub struct Observation {
    /// In byte order of their paths.
    pub files: Vec<File>,
    pub source_digest: Digest,
    /// How the working tree differs from the baseline.
    pub changes: Vec<ChangedFile>,
    pub other_versions: Vec<OtherVersion>,
    pub unmerged: Vec<ProjectPath>,
}

/// What is staged or committed and is neither the baseline's nor the working tree's.
pub struct OtherVersion {
    pub stage: Stage,
    pub contents: BTreeMap<ProjectPath, Result<Arc<[u8]>, Unread>>,
    /// How the working tree, with `contents` laid over it, differs from the baseline.
    pub changes: Vec<ChangedFile>,
    pub marks: Vec<Digest>,
}

/// Where a version of the candidate is kept, other than in the working tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Staged,
    Committed,
}
