//! Reasons not to rely on a piece of evidence.

use core::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::prelude::*;

/// The stable class of a [`Rejection`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum RejectionCode {
    EvidenceMissing,
    EvidenceChanged,
    PayloadTypeUnsupported,
    KeyTypeUnsupported,
    KeyUntrusted,
    KeyExpired,
    KeyNotYetValid,
    NamespaceMismatch,
    SignatureInvalid,
    PrincipalMismatch,
    SubjectMismatch,
    SourceChanged,
    PolicyChanged,
    SettingsChanged,
    TargetChanged,
    PlatformChanged,
    ExecutorChanged,
    ToolChanged,
    ReviewAltered,
    ChangedDuringEvaluation,
    RunNotApproved,
    RunHalted,
    RunInconsistent,
    CheckMissing,
    CheckNotPassed,
    CheckConflict,
    FindingOpen,
    BaselineMismatch,
    NotFromCi,
    EvidenceStale,
    EvidenceInFuture,
    TimeOutOfOrder,
    ProducerMismatch,
    ScopeMismatch,
    MechanismMissing,
    ReferenceUnresolved,
    HostMissing,
    ClaimDuplicated,
    ControlMissing,
    ControlNotVerified,
}

impl fmt::Display for RejectionCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[schemars(deny_unknown_fields)]
pub struct Rejection {
    pub code: RejectionCode,
    pub message: String,
}

impl Rejection {
    pub(crate) fn new(code: RejectionCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// Says which file the message is about.
    pub(crate) fn about(self, file: impl fmt::Display) -> Self {
        Self { message: format!("{file}: {}", self.message), ..self }
    }
}

/// Rejections as they are found. They come out sorted, so the order of the evidence never shows.
#[derive(Debug, Default)]
pub(crate) struct Rejections(BTreeSet<Rejection>);

impl Rejections {
    pub(crate) fn add(&mut self, code: RejectionCode, message: impl Into<String>) {
        self.0.insert(Rejection::new(code, message));
    }

    /// Rejects a time that is in the future, or more than `max_age_ms` ago.
    pub(crate) fn require_fresh(&mut self, what: &str, at_ms: u64, now_ms: u64, max_age_ms: u64) {
        match now_ms.checked_sub(at_ms) {
            None => self.add(
                RejectionCode::EvidenceInFuture,
                format!("{what} lies {} ms in the future; check the clocks", at_ms - now_ms),
            ),
            Some(age) if age > max_age_ms => self.add(
                RejectionCode::EvidenceStale,
                format!("{what} was {age} ms ago, and `max_age_ms` is {max_age_ms}; renew it"),
            ),
            Some(_) => {}
        }
    }

    /// Takes over the rejections of one file, and says whether there were none.
    pub(crate) fn absorb(&mut self, file: impl fmt::Display, found: Self) -> bool {
        let clean = found.is_empty();
        self.extend(found.0.into_iter().map(|rejection| rejection.about(&file)));
        clean
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn into_sorted(self) -> Vec<Rejection> {
        self.0.into_iter().collect()
    }
}

impl Extend<Rejection> for Rejections {
    fn extend<I: IntoIterator<Item = Rejection>>(&mut self, rejections: I) {
        self.0.extend(rejections);
    }
}
