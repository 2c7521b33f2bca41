//! Whether the work may be called done: is the receipt a pass, and of what is here now?

use schemars::JsonSchema;
use serde::Serialize;

use super::authority::{Authority, Governing};
use super::baseline::Baseline;
use super::findings::{self, Finding};
use super::inspection;
use super::listing::Binding;
use super::pin::Pin;
use super::receipt::{Command, Receipt};
use crate::VERSION;
use crate::base::error::Error;
use crate::base::path::ProjectPath;
use crate::base::wording::{counted, duration, some_of};
use crate::document::FormatVersion;
use crate::prelude::*;

crate::document_kind!(StatusKind, "status");

/// Whether the work may be called done, and if not, why.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Status {
    pub format_version: FormatVersion,
    pub kind: StatusKind,
    /// There is a passing receipt for exactly what is here now.
    pub evidence_valid: bool,
    /// The evidence is valid, under a policy that the change could not have chosen.
    pub completion_authorized: bool,
    /// What `hook can-stop` answers. Where no check can run, it goes by the findings alone.
    pub may_stop: bool,
    pub baseline: Baseline,
    pub authority: Authority,
    pub task: Option<String>,
    /// When the run of the last receipt started.
    pub verified_at_ms: Option<u64>,
    pub obstacles: Vec<Obstacle>,
    /// The files that changed since the receipt.
    pub stale_files: Vec<ProjectPath>,
    pub findings: Vec<Finding>,
    pub next_step: Option<String>,
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Obstacle {
    pub code: ObstacleCode,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum ObstacleCode {
    NoReceipt,
    ReceiptDamaged,
    ReceiptExpired,
    FilesChanged,
    BaselineChanged,
    PolicyChanged,
    VersionChanged,
    ToolChanged,
    RunFailed,
    OpenFindings,
    PolicyNotPinned,
    ExecutionUnsupported,
}

/// What is here now.
pub struct Present<'a> {
    pub baseline: &'a Baseline,
    pub governing: &'a Governing,
    pub pin: Option<&'a Pin>,
    pub binding: &'a Binding,
    pub execution_supported: bool,
    pub now_ms: u64,
}

/// The questions about a receipt that take reading to answer. Each is asked only if it matters.
pub trait Since {
    fn changed_files(&self) -> Vec<ProjectPath>;
    fn changed_tools(&self, receipt: &Receipt) -> Vec<String>;
    /// Whether the receipt's baseline and today's have the same version of each changed file.
    fn baselines_agree(&self, receipt: &Receipt) -> bool;
    fn inspect(&self) -> Result<Vec<Finding>, Error>;
}

impl Status {
    /// `stored` is the receipt, if there is one, or why it cannot be read.
    pub fn new(
        stored: Result<Option<Receipt>, Error>,
        present: &Present,
        since: &dyn Since,
    ) -> Result<Self, Error> {
        use ObstacleCode::*;
        let mut obstacles = Vec::new();
        let mut add = |code, message: String| obstacles.push(Obstacle { code, message });
        let mut stale_files = Vec::new();
        let current = match &stored {
            _ if !present.execution_supported && present.governing.policy.has_required_check() => {
                add(
                    ExecutionUnsupported,
                    "no check ran: ah cannot run checks on this platform".into(),
                );
                None
            }
            Ok(Some(receipt)) if receipt.command == Command::Verify => {
                let stale = staleness(receipt, present, since, &mut stale_files);
                let current = stale.is_empty().then_some(receipt);
                stale.into_iter().for_each(|(code, message)| add(code, message));
                current
            }
            Ok(_) => {
                add(NoReceipt, "no `ah verify` has finished for this work".into());
                None
            }
            Err(error) => {
                add(ReceiptDamaged, format!("the receipt is damaged: {}", error.cause()));
                None
            }
        };
        let findings =
            current.map_or_else(|| since.inspect(), |receipt| Ok(receipt.findings.clone()))?;
        let evidence_valid =
            current.is_some_and(|receipt| receipt.shows_pass_of(&present.governing.policy));
        // Without a run, a finding under review may yet be settled by one.
        let open = findings
            .iter()
            .filter(|finding| if current.is_some() { finding.is_open() } else { finding.blocks() })
            .count();
        match current.filter(|_| !evidence_valid).map(Receipt::failed_check) {
            Some(Some(check)) => add(
                RunFailed,
                format!(
                    "the check `{}` did not pass: {}",
                    check.id,
                    check.reason.as_deref().unwrap_or_default()
                ),
            ),
            Some(None) if open == 0 => add(RunFailed, "the last `ah verify` did not pass".into()),
            _ => {}
        }
        if open > 0 {
            add(OpenFindings, format!("{} must be undone or accepted", counted(open, "finding")));
        }
        let settled = present.governing.is_settled();
        if !settled {
            add(PolicyNotPinned, "the policy is neither committed nor pinned".into());
        }

        let findings_alone = obstacles.iter().any(|obstacle| obstacle.code == ExecutionUnsupported);
        let completion_authorized = evidence_valid && settled;
        let next_step = match current {
            _ if completion_authorized => None,
            _ if evidence_valid => {
                Some("commit the policy that `ah init` writes, or pin it with `ah start`".into())
            }
            Some(receipt) => receipt.next_step().or(Some("run `ah verify`".into())),
            None if open > 0 => findings::next_step(&findings),
            None if findings_alone => {
                Some("run the checks on Linux or macOS, as with `ah ci`".into())
            }
            None => Some("run `ah verify`".into()),
        };
        Ok(Self {
            format_version: FormatVersion,
            kind: StatusKind,
            evidence_valid,
            completion_authorized,
            may_stop: completion_authorized || (findings_alone && open == 0),
            baseline: present.baseline.clone(),
            authority: present.governing.authority,
            task: present.pin.and_then(|pin| pin.task.clone()),
            verified_at_ms: stored
                .as_ref()
                .ok()
                .and_then(|receipt| Some(receipt.as_ref()?.started_at_ms)),
            obstacles,
            stale_files,
            findings,
            next_step,
            notices: inspection::notices(present.baseline, present.governing),
        })
    }
}

/// Every way in which the receipt is not of what is here now.
fn staleness(
    receipt: &Receipt,
    present: &Present,
    since: &dyn Since,
    stale_files: &mut Vec<ProjectPath>,
) -> Vec<(ObstacleCode, String)> {
    use ObstacleCode::*;
    let Present { baseline, governing, binding, now_ms, .. } = present;
    let mut stale = Vec::new();
    if (receipt.source_digest, receipt.watched_digest)
        != (binding.source_digest, binding.watched_digest)
    {
        *stale_files = since.changed_files();
        let what = if stale_files.is_empty() {
            "files or acceptances".into()
        } else {
            some_of(stale_files)
        };
        stale.push((FilesChanged, format!("changed since the last `ah verify`: {what}")));
    }
    if !binding.other_versions.iter().all(|version| receipt.other_versions.contains(version)) {
        stale.push((
            FilesChanged,
            "what is staged or committed holds versions that were not verified".into(),
        ));
    }
    // Committing or pushing the verified bytes can move a baseline that nobody re-pinned. What is
    // left of the change is then a part of what was verified.
    let followed = || receipt.baseline.pin == baseline.pin && since.baselines_agree(receipt);
    if receipt.baseline.commit != baseline.commit && !followed() {
        stale.push((
            BaselineChanged,
            format!("the receipt is for another baseline: {}", receipt.baseline),
        ));
    }
    if receipt.policy_digest != governing.digest {
        stale.push((PolicyChanged, "the receipt is for another policy".into()));
    }
    if receipt.ah_version != VERSION {
        stale.push((VersionChanged, format!("the receipt is from ah {}", receipt.ah_version)));
    }
    match now_ms.checked_sub(receipt.started_at_ms) {
        None => stale.push((ReceiptExpired, "the receipt is dated in the future".into())),
        Some(age) if age > governing.policy.max_age_ms => {
            stale.push((
                ReceiptExpired,
                format!("the receipt is {} old, past the policy's `max_age_ms`", duration(age)),
            ));
        }
        Some(_) => {}
    }
    if let tools @ [_, ..] = since.changed_tools(receipt).as_slice() {
        stale.push((
            ToolChanged,
            format!("a tool changed since the last `ah verify`: {}", some_of(tools)),
        ));
    }
    stale
}
