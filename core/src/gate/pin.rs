//! What `ah start` remembers for one worktree.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::authority::{Authority, Governing};
use super::findings::Finding;
use super::objects::ObjectId;
use super::receipt::Receipt;
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode};
use crate::document::globs::Globs;
use crate::document::policy::Policy;
use crate::document::{Document, FormatVersion, Level, MIB};
use crate::prelude::*;

crate::document_kind!(PinKind, "baseline-pin");

/// The commit that work in one worktree started from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub format_version: FormatVersion,
    pub kind: PinKind,
    /// Null if there was no commit yet.
    pub commit: Option<ObjectId>,
    pub pinned_at_ms: u64,
    pub task: Option<String>,
    /// The policy as it was at the start, if the commit has none.
    pub frozen_policy: Option<FrozenPolicy>,
    pub accepted_paths: Vec<AcceptedPaths>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FrozenPolicy {
    pub policy: Policy,
    pub digest: Digest,
    /// There was no file: it is what `ah init` would have written.
    pub detected: bool,
}

/// Findings accepted in advance, by their path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptedPaths {
    pub paths: Globs,
    pub reason: String,
}

impl AcceptedPaths {
    pub fn new(pattern: &str, reason: &str, policy: &Policy) -> Result<Self, Error> {
        let refuse = |cause: String, help| {
            Error::new(ErrorCode::Usage, format!("--path: {cause}")).help(help)
        };
        if !policy.signers.is_empty() {
            let cause = "the policy has `signers`, so only signed acceptances count".into();
            return Err(refuse(
                cause,
                "make the change, then accept its findings by id with --key",
            ));
        }
        let paths = Globs::new(vec![pattern.into()])
            .map_err(|cause| refuse(cause, "give a pattern relative to the project's root"))?;
        Ok(Self { paths, reason: reason.into() })
    }
}

impl Pin {
    pub fn at(commit: Option<ObjectId>, now_ms: u64) -> Self {
        Self {
            format_version: FormatVersion,
            kind: PinKind,
            commit,
            pinned_at_ms: now_ms,
            task: None,
            frozen_policy: None,
            accepted_paths: Vec::new(),
        }
    }

    /// Freezes a policy that the commit lacks. The task and what was accepted in advance last as
    /// long as the pin stays on the same commit.
    #[must_use]
    pub fn begin(
        self,
        governing: &Governing,
        task: Option<String>,
        previous: Option<&Self>,
    ) -> Self {
        let kept = previous.filter(|previous| previous.commit == self.commit);
        let freezes =
            governing.authority == Authority::UncommittedPolicy && governing.policy.can_decide();
        Self {
            task: task.or_else(|| kept?.task.clone()),
            frozen_policy: freezes.then(|| FrozenPolicy {
                policy: governing.policy.clone(),
                digest: governing.digest,
                detected: governing.detected,
            }),
            accepted_paths: kept.map(|pin| pin.accepted_paths.clone()).unwrap_or_default(),
            ..self
        }
    }

    /// Whether a change would be judged differently than under `previous`.
    pub fn moves_from(&self, previous: &Self) -> bool {
        (self.commit, &self.frozen_policy) != (previous.commit, &previous.frozen_policy)
    }
}

impl Document for Pin {
    const KIND: &'static str = PinKind::TEXT;
    const MAX_BYTES: usize = 16 * MIB;
    const ERROR: ErrorCode = ErrorCode::StateDamaged;

    fn validate(&self) -> Result<(), (String, String)> {
        self.frozen_policy.as_ref().map_or(Ok(()), |frozen| frozen.policy.validate())
    }
}

/// The findings that moving the pin would hide: open against the old baseline, absent against the
/// new one, and not settled by the last `ah verify`.
pub fn left_behind(old: Vec<Finding>, new: &[Finding], receipt: Option<&Receipt>) -> Vec<Finding> {
    let verified = receipt
        .iter()
        .flat_map(|receipt| &receipt.findings)
        .filter(|finding| finding.level == Level::Note);
    let known: BTreeSet<_> =
        new.iter().chain(verified).map(|finding| finding.fingerprint).collect();
    old.into_iter()
        .filter(|finding| finding.is_open() && !known.contains(&finding.fingerprint))
        .collect()
}

crate::document_kind!(StartKind, "start");

/// What `ah start` did.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Start {
    pub format_version: FormatVersion,
    pub kind: StartKind,
    /// False if the pin stayed where it was, because of `findings`.
    pub pinned: bool,
    /// Where the pin is now.
    pub commit: Option<ObjectId>,
    pub task: Option<String>,
    /// The unsettled findings that moving the pin leaves, or would leave, behind.
    pub findings: Vec<Finding>,
    pub notices: Vec<String>,
}

impl Start {
    pub fn new(
        pin: &Pin,
        previous: Option<&Pin>,
        findings: Vec<Finding>,
        force: bool,
        governing: &Governing,
    ) -> Self {
        let pinned = force || findings.is_empty();
        let standing = previous.filter(|_| !pinned).unwrap_or(pin);
        let notice = match (&pin.frozen_policy, governing.authority) {
            (Some(FrozenPolicy { detected: true, .. }), _) => Some(
                "the commit has no policy; the one that `ah init` would write is pinned with it",
            ),
            (Some(_), _) => Some("the commit has no policy; the working tree's is pinned with it"),
            (None, Authority::UncommittedPolicy) => Some(
                "there is no policy, and no way to test this project was found; write one with `ah init` and pin again",
            ),
            (None, _) => None,
        };
        Self {
            format_version: FormatVersion,
            kind: StartKind,
            pinned,
            commit: standing.commit,
            task: standing.task.clone(),
            findings,
            notices: notice.filter(|_| pinned).map(String::from).into_iter().collect(),
        }
    }
}
