//! The promised interface: `ah checks complete` for a caller who brings the bytes and the time.

use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode};
use crate::base::path::ProjectPath;
use crate::completion::evaluation::{Admitted, Completion, Current, Files, Trust};
use crate::completion::rejection::Rejection;
use crate::document;
use crate::document::signers::Signers;
use crate::execution::review::Review;
use crate::prelude::*;

/// A trusted manifest from `ah checks manifest`, and the files that it lists.
///
/// ```
/// use ah_core::Evidence;
///
/// # macro_rules! saved {
/// #     ($name:literal) => {
/// #         include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/sample/", $name))
/// #     };
/// # }
/// let approved = "sha256:77fb385f4c5aba1244cd346001f82e2989c2f8c76eedac6771bae5ecd18f8cc5";
/// let mut evidence = Evidence::approved(saved!("manifest.json"), approved)?;
/// assert_eq!(evidence.paths(), [".agentic/local/run.json"]);
/// evidence.add_file(".agentic/local/run.json", saved!("run.json").to_vec())?;
///
/// // The output of `ah checks prepare --json` says what the project is now.
/// let (review, now_ms) = (saved!("review.json"), 1_798_182_400_000);
/// assert!(evidence.evaluate(review, now_ms)?.is_verified());
///
/// let two_days_later = evidence.evaluate(review, now_ms + 2 * 86_400_000)?;
/// assert!(!two_days_later.is_verified());
/// assert_eq!(two_days_later.reasons()[0].code, "EVIDENCE_STALE");
/// # Ok::<(), ah_core::Refusal>(())
/// ```
pub struct Evidence {
    admitted: Admitted,
    files: Files,
}

/// Whether the evidence shows completion, and every reason why not.
#[derive(Debug, Clone)]
pub struct Verdict(Completion);

/// One reason to reject evidence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reason {
    /// A stable name, such as `SOURCE_CHANGED`.
    pub code: String,
    /// For people; its wording may change.
    pub message: String,
}

/// Why no verdict could be given: an approval that does not match, or a malformed document.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(Error);

impl Evidence {
    /// Trusts the manifest if `digest`, written `sha256:…`, is that of its bytes.
    pub fn approved(manifest: &[u8], digest: &str) -> Result<Self, Refusal> {
        Self::new(manifest, Trust::Approval(digest.parse().map_err(misuse)?))
    }

    /// Trusts what the keys in an OpenSSH `allowed_signers` file signed. The manifest then lists
    /// envelopes from `ah attest sign`.
    pub fn signed(manifest: &[u8], allowed_signers: &[u8]) -> Result<Self, Refusal> {
        let signers = Signers::read("signers", allowed_signers).map_err(Refusal)?;
        Self::new(manifest, Trust::Signers(signers))
    }

    fn new(manifest: &[u8], trust: Trust) -> Result<Self, Refusal> {
        let admitted = Admitted::new(&ProjectPath::from_listing("manifest"), manifest, trust);
        Ok(Self { admitted: admitted.map_err(Refusal)?, files: Files::default() })
    }

    /// The files to add, relative to the project. None has `..` in it; links are the caller's care.
    pub fn paths(&self) -> Vec<String> {
        let manifest = self.admitted.manifest();
        let reports = manifest.governance.iter().map(|report| &report.path);
        let references = manifest.references.iter().map(|reference| &reference.path);
        let paths = [&manifest.run.path].into_iter().chain(reports).chain(references);
        paths.map(ProjectPath::to_string).collect()
    }

    /// Supplies the bytes at one of [`paths`](Self::paths). A file that is never added is missing.
    pub fn add_file(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), Refusal> {
        let path: ProjectPath = path.parse().map_err(misuse)?;
        self.files.references.insert(path.clone(), Digest::of(&bytes));
        self.files.documents.insert(path, bytes);
        Ok(())
    }

    /// Judges the evidence against `review`, the JSON of a fresh `ah checks prepare`, which is
    /// taken on trust. `now_ms` counts milliseconds from the Unix epoch.
    pub fn evaluate(&self, review: &[u8], now_ms: u64) -> Result<Verdict, Refusal> {
        let before: Review = document::read("review", review).map_err(Refusal)?;
        let current = Current { after: Ok(before.clone()), before, now_ms };
        self.admitted.evaluate(&self.files, &current).map(Verdict).map_err(Refusal)
    }
}

impl Verdict {
    /// True exactly when there is no reason to reject.
    pub fn is_verified(&self) -> bool {
        self.0.completion_verified
    }

    /// In an order that does not depend on the manifest's.
    pub fn reasons(&self) -> Vec<Reason> {
        let reason = |Rejection { code, message }: &Rejection| Reason {
            code: code.to_string(),
            message: message.clone(),
        };
        self.0.rejections.iter().map(reason).collect()
    }

    /// The `check-completion` document that `ah checks complete` would print.
    pub fn to_json(&self) -> String {
        document::to_json(&self.0)
    }
}

fn misuse(cause: impl Into<String>) -> Refusal {
    Refusal(Error::new(ErrorCode::Usage, cause))
}
