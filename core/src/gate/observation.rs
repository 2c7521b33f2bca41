//! The candidate at one moment: its files, and which of them count as changed.

use alloc::sync::Arc;

use super::listing::File;
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::document::policy::Policy;
use crate::engine::{ChangedFile, Unread};
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct Observation {
    /// In byte order of their paths.
    pub files: Vec<File>,
    pub source_digest: Digest,
    /// How the working tree differs from the baseline.
    pub changes: Vec<ChangedFile>,
    pub other_versions: Vec<OtherVersion>,
    pub unmerged: Vec<ProjectPath>,
}

impl Observation {
    /// Refuses an observation in which one of the policy's input roots has no file.
    pub fn require_inputs(&self, policy: &Policy) -> Result<()> {
        let inputs = || self.files.iter().filter(|file| file.standing.input);
        policy.require_inputs(|root| inputs().any(|file| file.path().is_within(root)))
    }
}

/// What is staged or committed and is neither the baseline's nor the working tree's.
#[derive(Debug, Clone)]
pub struct OtherVersion {
    pub stage: Stage,
    pub contents: BTreeMap<ProjectPath, core::result::Result<Arc<[u8]>, Unread>>,
    /// How the working tree, with `contents` laid over it, differs from the baseline.
    pub changes: Vec<ChangedFile>,
    /// What a receipt binds of `contents`: a digest for each file.
    pub marks: Vec<Digest>,
}

/// Where a version of the candidate is kept, other than in the working tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Staged,
    Committed,
}
