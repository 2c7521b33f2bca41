//! One approved run of a review's checks: its budget, its order of steps and its report.

mod effects;
mod versions;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use effects::{Answer, Effect, Printed, ReviewedCommand};

use super::ledger::{CheckResult, Halt, HaltReason, Ledger, OnFailure, Summary};
use super::outcome::Finished;
use super::plan::Requirement;
use super::procedure::{self, Effects, Step};
use super::review::{Difference, Review, gaps_in_identity};
use super::supervisor::Limits;
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::document::{Document, FormatVersion, MIB};
use crate::prelude::*;

crate::document_kind!(RunKind, "check-run");
crate::document_kind!(ReviewedDigest, "reviewed-digest");

/// What happened when a review's checks were run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    format_version: FormatVersion,
    kind: RunKind,
    /// Who allowed the commands.
    authority: ReviewedDigest,
    pub(crate) review: Review,
    pub(crate) approval_matched: bool,
    pub(crate) unsandboxed_acknowledged: bool,
    /// The checks ran in the policy's sandbox.
    #[serde(default)]
    sandboxed: bool,
    pub(crate) checks_executed: bool,
    pub checks_passed: bool,
    pub(crate) inputs_current: bool,
    pub(crate) halt_reason: Option<HaltReason>,
    /// The halt, for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub halt_detail: Option<String>,
    /// The project's files that changed during the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) changed_paths: Vec<ProjectPath>,
    /// Always false: that is for `checks complete` to say.
    pub(crate) completion_verified: bool,
    pub(crate) started_at_ms: u64,
    pub(crate) ended_at_ms: u64,
    pub(crate) duration_ms: u64,
    timing: RunTiming,
    pub(crate) results: Vec<CheckResult>,
    governance_controls: Vec<Requirement>,
    pub(crate) not_checked: Vec<String>,
}

/// Where a run's time went.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RunTiming {
    initial_review_ms: u64,
    revalidation_ms: u64,
    execution_ms: u64,
    cleanup_ms: u64,
    recovery_ms: u64,
}

impl Document for Run {
    const KIND: &'static str = RunKind::TEXT;
    const MAX_BYTES: usize = 256 * MIB;
}

/// The time that one invocation has, from its entry.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub started_at_ms: u64,
    pub max_total_ms: u64,
}

impl Budget {
    /// The time left, which is never zero.
    pub fn remaining_ms(&self, now_ms: u64) -> Result<u64> {
        let spent_ms = now_ms.saturating_sub(self.started_at_ms);
        self.max_total_ms.checked_sub(spent_ms).filter(|&left| left > 0).ok_or_else(|| {
            let cause = format!("the settings' `max_total_ms` of {} ran out", self.max_total_ms);
            Error::new(ErrorCode::LimitExceeded, cause).help("raise it, or narrow the inputs")
        })
    }
}

impl Run {
    /// Reviews the project and, if `approval` is the digest of that review, runs its checks in order.
    /// The caller has had the lack of a sandbox acknowledged.
    pub fn start(approval: Digest, started_at_ms: u64) -> Step<'static, Effect, Self> {
        procedure::start(async move |effects| Self::perform(approval, started_at_ms, effects).await)
    }

    async fn perform(
        approval: Digest,
        started_at_ms: u64,
        effects: &Effects<Effect>,
    ) -> Result<Self> {
        let review = effects.review().await?;
        if approval != review.approval_digest {
            return Err(mismatch(&review, approval));
        }
        let initial_review_ms = effects.now_ms().await.saturating_sub(started_at_ms);
        let mut session = Session {
            review: &review,
            budget: Budget { started_at_ms, max_total_ms: review.max_total_ms },
            ledger: Ledger::new(&review.plan.policy.checks, OnFailure::Continue),
            changed_paths: BTreeSet::new(),
            timing: RunTiming { initial_review_ms, ..RunTiming::default() },
            now_ms: started_at_ms,
            has_started: false,
        };
        let versions = session.measure_versions(effects).await?;
        while let Some(left_ms) = session.revalidate(effects).await
            && let Some(check) = session.ledger.next_check()
            && let Some(command) = session.command(check, left_ms)
        {
            let (finished, _) = session.execute(command, effects).await?;
            session.ledger.record(check, finished);
        }
        let Session { ledger, changed_paths, timing, now_ms: ended_at_ms, .. } = session;
        let Summary { results, halt, checks_executed, checks_passed, inputs_current } =
            ledger.close();
        let not_checked = not_checked(&review, &versions);
        let mut review = review;
        for (name, tool) in &mut review.tools {
            tool.runtime_version = versions.get(name).cloned().and_then(|version| version.ok());
        }
        Ok(Self {
            format_version: FormatVersion,
            kind: RunKind,
            authority: ReviewedDigest,
            approval_matched: true,
            unsandboxed_acknowledged: true,
            sandboxed: checks_executed && review.plan.policy.sandbox.is_on(),
            checks_executed,
            checks_passed: checks_passed && review.execution_supported,
            inputs_current,
            halt_reason: halt.as_ref().map(|halt| halt.reason),
            halt_detail: halt.map(|halt| halt.detail),
            changed_paths: changed_paths.into_iter().collect(),
            completion_verified: false,
            started_at_ms,
            ended_at_ms,
            duration_ms: ended_at_ms.saturating_sub(started_at_ms),
            timing,
            results,
            governance_controls: review.plan.control_requirements.clone(),
            not_checked,
            review,
        })
    }
}

fn not_checked(review: &Review, versions: &versions::Versions) -> Vec<String> {
    let unmeasured = |name: &String| match versions.get(name) {
        Some(Ok(_)) => None,
        Some(Err(why)) => Some(format!("the version of `{name}`: {why}")),
        None => Some(format!("the version of `{name}`, which was not asked for")),
    };
    let unmeasured = Vec::from_iter(review.tools.keys().filter_map(unmeasured));
    let always = [
        "required controls, which `ah checks complete` evaluates",
        "what the commands did outside the inputs",
    ];
    let gaps = always.into_iter().chain(unmeasured.iter().map(String::as_str));
    review.plan.not_checked_with(&Vec::from_iter(gaps.chain(gaps_in_identity(&review.tools))))
}

/// Does not give the right digest away: that comes with reading the review.
fn mismatch(review: &Review, approval: Digest) -> Error {
    let cause = if approval == review.plan.review_digest {
        "`--approve-review` is the plan's `review_digest`, not the review's `approval_digest`"
    } else {
        "`--approve-review` is not the digest of the current review: the inputs, policy, settings, \
         tools or ah itself differ from what was approved"
    };
    Error::new(ErrorCode::ApprovalMismatch, cause).help(
        "read `ah checks prepare` again and pass its `approval_digest`; keep saved output out of \
         the inputs, in .agentic/local/",
    )
}

struct Session<'a> {
    review: &'a Review,
    budget: Budget,
    ledger: Ledger<'a>,
    changed_paths: BTreeSet<ProjectPath>,
    timing: RunTiming,
    /// When the latest revalidation ended.
    now_ms: u64,
    has_started: bool,
}

impl Session<'_> {
    /// Reviews again. Gives the time that is left, or halts the run on a change or when time is up.
    async fn revalidate(&mut self, effects: &Effects<Effect>) -> Option<u64> {
        let began_ms = effects.now_ms().await;
        let differences = effects.review().await.map(|fresh| self.review.differences(&fresh));
        self.now_ms = effects.now_ms().await;
        self.timing.revalidation_ms += self.now_ms.saturating_sub(began_ms);
        let halt = |reason, error: Error| {
            Err(Halt::new(reason, error.message.lines().next().unwrap_or_default()))
        };
        let result = match (differences, self.budget.remaining_ms(self.now_ms)) {
            (Ok(found), _) if !found.is_empty() => {
                self.changed_paths.extend(found.iter().flat_map(Difference::paths).cloned());
                let causes: Vec<_> = found.iter().map(Difference::to_string).collect();
                Err(Halt::new(HaltReason::InputRevalidation, causes.join("; ")))
            }
            (Err(error), _) if error.code == ErrorCode::Cancelled => {
                halt(HaltReason::Cancelled, error)
            }
            (_, Err(error)) => halt(HaltReason::BudgetExhausted, error),
            (Err(error), _) => halt(HaltReason::InputRevalidation, error),
            (Ok(_), Ok(left_ms)) => Ok(left_ms),
        };
        self.ledger.revalidated(result.clone().map(drop));
        result.ok()
    }

    fn command(&self, check: &Check, left_ms: u64) -> Option<ReviewedCommand> {
        let tool = self.review.tools.get(check.program())?;
        let script = tool.script.iter().map(|script| &script.path);
        let mut environment = self.review.environment.clone();
        environment.extend(check.env.clone());
        Some(ReviewedCommand {
            check: check.clone(),
            program: tool.path.clone(),
            arguments: script.chain(check.argv.iter().skip(1)).cloned().collect(),
            environment,
            sandbox: self.review.plan.policy.sandbox.clone(),
            limits: Limits {
                timeout_ms: check.timeout_ms.min(left_ms),
                max_output_bytes: check.max_output_bytes,
            },
            keeps_output: false,
        })
    }

    /// A refused sandbox is an error while nothing has started. Later, the outcomes must be kept.
    async fn execute(
        &mut self,
        command: ReviewedCommand,
        effects: &Effects<Effect>,
    ) -> Result<(Finished, Printed)> {
        let (finished, printed) = effects.execute(command).await;
        if !self.has_started {
            finished.require_sandbox()?;
        }
        self.has_started |= finished.outcome.spawned;
        let timing = finished.outcome.timing;
        self.timing.execution_ms += timing.execution_ms;
        self.timing.cleanup_ms += timing.cleanup_ms;
        self.timing.recovery_ms += timing.recovery_ms;
        Ok((finished, printed))
    }
}
