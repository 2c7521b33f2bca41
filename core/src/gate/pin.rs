//! What `ah start` remembers for one worktree.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::authority::{Authority, Governing};
use super::baseline::{self, History, Reason};
use super::findings::Finding;
use super::objects::ObjectId;
use super::receipt::Receipt;
use super::seen_failing::SeenFailing;
use super::uncommitted::Uncommitted;
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode};
use crate::document::globs::Globs;
use crate::document::policy::Policy;
use crate::document::{Code, Document, FormatVersion, MIB, to_json};
use crate::prelude::*;

const MAX_OPEN_IN_RUNS: usize = 100;
/// Each may hold uncommitted files, and all must fit the document.
const MAX_PARKED_BYTES: usize = 4 * MIB;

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
    /// The fingerprints of the findings that the person said yes to at a host's prompt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub approved: Vec<Digest>,
    /// The branch that was checked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Where the branches were. What they had is not this task's work.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub branches: BTreeMap<String, ObjectId>,
    #[serde(default, skip_serializing_if = "Uncommitted::is_empty")]
    pub uncommitted: Uncommitted,
    /// The open findings of the last run that got as far as its experiments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open_in_runs: Vec<Finding>,
    /// The pins of other branches whose work was unfinished when this one was set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parked: Vec<Pin>,
    /// The new tests that `verify` saw fail, as they were then.
    #[serde(default, skip_serializing_if = "SeenFailing::is_empty")]
    pub(super) seen_failing: SeenFailing,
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
    pub fn at(commit: Option<ObjectId>, history: &dyn History, now_ms: u64) -> Result<Self, Error> {
        Ok(Self {
            format_version: FormatVersion,
            kind: PinKind,
            commit,
            pinned_at_ms: now_ms,
            task: None,
            frozen_policy: None,
            accepted_paths: Vec::new(),
            approved: Vec::new(),
            branch: history.branch()?,
            branches: baseline::branches(history)?,
            uncommitted: Uncommitted::default(),
            open_in_runs: Vec::new(),
            parked: Vec::new(),
            seen_failing: SeenFailing::default(),
        })
    }

    /// Freezes a policy that the commit lacks. The task, the branches and what was accepted
    /// locally last as long as the pin stays on the same commit.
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
            approved: kept.map(|pin| pin.approved.clone()).unwrap_or_default(),
            branches: kept.map_or(self.branches, |pin| pin.branches.clone()),
            seen_failing: kept.map(|pin| pin.seen_failing.clone()).unwrap_or_default(),
            ..self
        }
    }

    /// The pin that governs the branch which is checked out: one that was parked there, or this one.
    pub fn here(mut self, history: &dyn History) -> Result<Self, Error> {
        if self.parked.is_empty() {
            return Ok(self);
        }
        let (branch, mut parked) = (history.branch()?, core::mem::take(&mut self.parked));
        if let Some(own) = parked.iter_mut().find(|pin| pin.branch == branch) {
            core::mem::swap(own, &mut self);
        }
        Ok(Self { parked, ..self })
    }

    /// Takes over what `previous` had parked on branches that are still there, and `previous` itself
    /// if its work `is_elsewhere`.
    pub fn park(&mut self, previous: &Self, is_elsewhere: bool) {
        let own = is_elsewhere.then(|| Self { parked: Vec::new(), ..previous.clone() });
        let mut room = Some(MAX_PARKED_BYTES);
        let mut is_kept = |pin: &Self| {
            room = room.and_then(|room| room.checked_sub(to_json(pin).len()));
            room.is_some()
                && pin.branch != self.branch
                && pin.branch.as_ref().is_some_and(|name| self.branches.contains_key(name))
        };
        let all = own.into_iter().chain(previous.parked.iter().cloned());
        self.parked = all.filter(|pin| is_kept(pin)).collect();
    }

    /// When it or one of its parked pins was last set.
    pub fn last_set_ms(&self) -> u64 {
        self.parked.iter().map(|pin| pin.pinned_at_ms).fold(self.pinned_at_ms, u64::max)
    }

    /// Whether a change would be judged differently than under `previous`.
    pub fn moves_from(&self, previous: &Self) -> bool {
        (self.commit, &self.frozen_policy, &self.uncommitted)
            != (previous.commit, &previous.frozen_policy, &previous.uncommitted)
    }

    /// The pin with what a run left open, since a receipt does not last. A run that stopped before
    /// its experiments, or left checks out, clears nothing.
    #[must_use]
    pub fn after(&self, receipt: &Receipt) -> Self {
        let is_whole = receipt.is_whole() && !receipt.findings.iter().any(is_of_report);
        if receipt.baseline.reason == Reason::BaseRef {
            return self.clone();
        }
        if !is_whole {
            let seen_failing = self.seen_failing.clone().and(&receipt.seen_failing);
            return Self { seen_failing, ..self.clone() };
        }
        let open = receipt.findings.iter().filter(|finding| outlasts_a_run(finding));
        Self { open_in_runs: open.take(MAX_OPEN_IN_RUNS).cloned().collect(), ..self.clone() }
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

/// Whether only a run can show this open finding, and only against the same baseline. A fault of
/// the report shows against any.
pub(super) fn outlasts_a_run(finding: &Finding) -> bool {
    finding.is_open() && finding.takes_a_run() && !is_of_report(finding)
}

fn is_of_report(finding: &Finding) -> bool {
    matches!(finding.code, Code::ReportMissing | Code::ReportContradictsExit)
}
