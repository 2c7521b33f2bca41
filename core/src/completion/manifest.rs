//! The list of evidence files that a caller approves by one digest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::governance::{GovernanceEvidence, Producer};
use super::signing::attestation;
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::path::ProjectPath;
use crate::document::{self, Document, FormatVersion};
use crate::execution::run::Run;
use crate::prelude::*;

crate::document_kind!(ManifestKind, "check-evidence-manifest");

/// Evidence files, each with the digest of its bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format_version: FormatVersion,
    pub kind: ManifestKind,
    pub run: RunEntry,
    #[serde(default)]
    pub governance: Vec<GovernanceEntry>,
    #[serde(default)]
    pub references: Vec<Reference>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunEntry {
    pub path: ProjectPath,
    pub digest: Digest,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GovernanceEntry {
    pub path: ProjectPath,
    pub digest: Digest,
    pub producer: Producer,
}

/// A file that claims may cite by name. Only its digest is checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub name: String,
    pub path: ProjectPath,
    pub digest: Digest,
}

impl Manifest {
    pub fn new(
        run: RunEntry,
        governance: Vec<GovernanceEntry>,
        references: Vec<Reference>,
    ) -> Result<Self> {
        let manifest =
            Self { format_version: FormatVersion, kind: ManifestKind, run, governance, references };
        let usage = |(_, cause)| Error::new(ErrorCode::Usage, format!("--reference: {cause}"));
        manifest.validate().map(|()| manifest).map_err(usage)
    }
}

impl RunEntry {
    /// Lists a run report, or an envelope that holds one.
    pub fn of(path: ProjectPath, bytes: &[u8]) -> Result<Self> {
        read_for_listing::<Run>(&path, bytes)?;
        Ok(Self { path, digest: Digest::of(bytes) })
    }
}

impl GovernanceEntry {
    /// Lists governance evidence, or an envelope that holds some, under the producer it claims.
    pub fn of(path: ProjectPath, bytes: &[u8]) -> Result<Self> {
        let GovernanceEvidence { producer, .. } = read_for_listing(&path, bytes)?;
        Ok(Self { path, digest: Digest::of(bytes), producer })
    }
}

fn read_for_listing<T: Document>(path: &ProjectPath, bytes: &[u8]) -> Result<T> {
    let file = path.to_string();
    if attestation::is_envelope(bytes) {
        attestation::read_unverified(&file, bytes)
    } else {
        document::read(&file, bytes)
    }
}

impl Document for Manifest {
    const KIND: &'static str = ManifestKind::TEXT;

    fn validate(&self) -> core::result::Result<(), (String, String)> {
        let mut names = BTreeSet::new();
        for (index, Reference { name, .. }) in self.references.iter().enumerate() {
            if name.trim().is_empty() || !names.insert(name) {
                let cause = format!("{name:?} is empty or taken; give each reference its own name");
                return Err((format!("references[{index}].name"), cause));
            }
        }
        Ok(())
    }
}
