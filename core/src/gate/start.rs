//! What `ah start` decides: what the new pin holds, and whether the old one may give way to it.

use schemars::JsonSchema;
use serde::Serialize;

use super::authority::{Authority, Governing};
use super::baseline::Reason;
use super::findings::{self, Finding};
use super::inspection::Inspection;
use super::objects::ObjectId;
use super::observation::Observation;
use super::pin::{FrozenPolicy, Pin, outlasts_a_run};
use super::receipt::Receipt;
use super::terms::Terms;
use super::uncommitted::Uncommitted;
use crate::analysis::Facts;
use crate::base::digest::Digest;
use crate::base::wording::some_of;
use crate::document::{Code, FormatVersion, Level};
use crate::engine::Trees;
use crate::prelude::*;

/// The working tree against HEAD.
#[derive(Default)]
pub struct Outset {
    findings: Vec<Finding>,
    uncommitted: Uncommitted,
    notice: Option<String>,
    source_digest: Option<Digest>,
}

impl Outset {
    pub fn new(terms: &Terms, seen: &Observation, trees: &dyn Trees, now_ms: u64) -> Self {
        let change = &terms.change(&seen.changes, trees);
        let facts = &Facts::of(change);
        let (uncommitted, notice) = Uncommitted::of(&facts.roles.apply(change), facts, seen);
        let findings = Inspection::new(terms, seen, trees, facts, now_ms).findings;
        Self { findings, uncommitted, notice, source_digest: Some(seen.source_digest) }
    }

    /// Pinning HEAD alone is better than pinning nothing.
    pub fn unreadable(cause: &str) -> Self {
        let notice = format!("uncommitted tests were not pinned: {cause}");
        Self { notice: Some(notice), ..Self::default() }
    }

    /// Adds the uncommitted tests to `pin`. They replace HEAD's only if that can hide nothing.
    pub fn add_to(&self, pin: &mut Pin, previous: Option<&Pin>, receipt: Option<&Receipt>) {
        let current = receipt.filter(|it| Some(it.source_digest) == self.source_digest);
        let mut files = self.uncommitted.files.clone();
        files.retain(|path, file| {
            let was_pinned =
                previous.is_some_and(|old| old.uncommitted.files.get(path) == Some(file));
            was_pinned
                || !self.findings.iter().any(|it| it.path == *path && must_be_undone(it, current))
        });
        let same = |old: &&Pin| old.commit == pin.commit && old.uncommitted.files == files;
        let beside_commit = match previous.filter(same) {
            Some(previous) => previous.uncommitted.beside_commit,
            None => {
                // A draft that asserts nothing yet hides nothing of HEAD's.
                self.findings
                    .iter()
                    .any(|it| it.level >= Level::Review && it.code != Code::AssertionMissing)
                    || !open_in_runs(previous, receipt).is_empty()
                    || !pin.accepted_paths.is_empty()
            }
        };
        pin.uncommitted = Uncommitted { beside_commit: beside_commit && !files.is_empty(), files };
    }
}

/// Whether the edit is no test for the task to pass: it does not parse, or it made the checks pass and
/// was refused. If it were pinned, mending it would be a finding too.
fn must_be_undone(finding: &Finding, receipt: Option<&Receipt>) -> bool {
    let mut refused = receipt.filter(|it| it.checks_passed).into_iter().flat_map(|it| &it.findings);
    finding.code == Code::TestAnalysisFailed
        || refused.any(|it| it.is_open() && it.fingerprint == finding.fingerprint)
}

/// What the runs under the `previous` pin found, and no later run has cleared.
fn open_in_runs(previous: Option<&Pin>, receipt: Option<&Receipt>) -> Vec<Finding> {
    let is_under_it = |receipt: &&Receipt| {
        receipt.baseline.reason != Reason::BaseRef
            && receipt.baseline.pin == previous.and_then(|pin| pin.commit)
    };
    let last = receipt.filter(is_under_it).into_iter().flat_map(|receipt| &receipt.findings);
    let earlier = previous.into_iter().flat_map(|pin| &pin.open_in_runs);
    let mut open = last.chain(earlier).filter(|it| outlasts_a_run(it)).cloned().collect();
    findings::arrange(&mut open);
    open
}

/// The change as it is judged before the pin moves.
pub struct Former<'a> {
    pub terms: &'a Terms,
    pub trees: &'a dyn Trees,
    /// Those of an inspection.
    pub findings: Vec<Finding>,
    pub receipt: Option<&'a Receipt>,
    pub now_ms: u64,
}

/// The open findings that a new pin would hide.
#[derive(Default)]
pub struct LeftBehind {
    findings: Vec<Finding>,
    /// They stop the pin from moving. Before a first pin, they may be the owner's own earlier work.
    are_the_tasks: bool,
    /// The commit that they were found against.
    baseline: Option<ObjectId>,
    /// The pinned work is on another branch, where it is not judged from here.
    is_elsewhere: bool,
}

impl Former<'_> {
    /// Those that `pin` lacks and the last `ah verify` did not settle.
    pub fn left_behind(self, pin: &Pin, outset: &Outset) -> LeftBehind {
        let Terms { baseline, pin: previous, .. } = self.terms;
        let verified = || self.receipt.into_iter().flat_map(|receipt| &receipt.findings);
        let settled = verified().filter(|finding| finding.level == Level::Note);
        let known: BTreeSet<_> =
            outset.findings.iter().chain(settled).map(|it| it.fingerprint).collect();
        let mut findings = self.findings;
        if baseline.commit != pin.commit || baseline.amended.is_some() {
            let acceptances = self.terms.acceptances(self.trees, self.now_ms);
            for mut finding in open_in_runs(previous.as_ref(), self.receipt) {
                acceptances.apply(&mut finding);
                findings.push(finding);
            }
        }
        findings.retain(|finding| finding.is_open() && !known.contains(&finding.fingerprint));
        let was_refused =
            |it: &Finding| findings.iter().any(|own| own.fingerprint == it.fingerprint);
        let are_the_tasks = previous.is_some() || verified().any(was_refused);
        let is_elsewhere = baseline.reason == Reason::PinMergeBase;
        LeftBehind { findings, are_the_tasks, baseline: baseline.commit, is_elsewhere }
    }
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
    /// Also hands on to `pin` what the runs found, unless it is moved past that.
    pub fn new(
        pin: &mut Pin,
        previous: Option<&Pin>,
        outset: Outset,
        behind: LeftBehind,
        force: bool,
        governing: &Governing,
    ) -> Self {
        let LeftBehind { findings, are_the_tasks, baseline, is_elsewhere } = behind;
        previous.into_iter().for_each(|previous| pin.park(previous, is_elsewhere));
        let pinned = force || findings.is_empty() || !are_the_tasks;
        if findings.is_empty() && previous.is_some_and(|previous| previous.commit == pin.commit) {
            pin.open_in_runs = open_in_runs(previous, None);
        }
        let (commit, task) = match previous {
            _ if pinned => (pin.commit, pin.task.clone()),
            Some(previous) => (previous.commit, previous.task.clone()),
            None => (baseline, None),
        };
        let policy = match (&pin.frozen_policy, governing.authority) {
            (Some(FrozenPolicy { detected: true, .. }), _) => Some(
                "the commit has no policy; the one that `ah init` would write is pinned with it",
            ),
            (Some(_), _) => Some("the commit has no policy; the working tree's is pinned with it"),
            (None, Authority::UncommittedPolicy) => Some(
                "there is no policy, and no way to test this project was found; write one with `ah init` and pin again",
            ),
            (None, _) => None,
        };
        let paths = Vec::from_iter(pin.uncommitted.files.keys());
        let kept = (!paths.is_empty())
            .then(|| format!("uncommitted, and guarded as it stands: {}", some_of(&paths)));
        let notices = [policy.map(String::from), kept, outset.notice];
        let notices = notices.into_iter().flatten().filter(|_| pinned).collect();
        Self {
            format_version: FormatVersion,
            kind: StartKind,
            pinned,
            commit,
            task,
            findings,
            notices,
        }
    }
}
