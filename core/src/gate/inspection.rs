//! Runs every rule that needs no check to run, on each version of the candidate.

use schemars::JsonSchema;
use serde::Serialize;

use super::acceptance::Acceptances;
use super::authority::{Authority, Governing};
use super::baseline::{Baseline, Reason};
use super::editions::carry_acceptances;
use super::findings::{self, Finding};
use super::observation::{Observation, OtherVersion, Stage};
use super::terms::Terms;
use super::uncommitted::AsTheyStood;
use super::{above, listing};
use crate::analysis::{Facts, Search};
use crate::base::digest::Digest;
use crate::base::path::ProjectPath;
use crate::document::{FormatVersion, Level};
use crate::engine::{Change, MAX_ANALYSED_BYTES, Overlay, Role, Trees};
use crate::execution::inputs::EntryKind;
use crate::prelude::*;
use crate::rules::{self, Detection, RepositoryState};

crate::document_kind!(InspectionKind, "inspection");

/// What `ah inspect` found.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Inspection {
    pub format_version: FormatVersion,
    pub kind: InspectionKind,
    /// No finding blocks. One at the level `review` may still fail `verify`.
    pub passed: bool,
    pub baseline: Baseline,
    pub authority: Authority,
    pub policy_digest: Digest,
    pub changed_files: usize,
    pub findings: Vec<Finding>,
    pub notices: Vec<String>,
}

impl Inspection {
    /// `facts` are those of the change in the working tree, whose files `trees` holds.
    pub fn new(
        terms: &Terms,
        seen: &Observation,
        trees: &dyn Trees,
        facts: &Facts,
        now_ms: u64,
    ) -> Self {
        let Terms { baseline, governing, .. } = terms;
        let acceptances = terms.acceptances(trees, now_ms);
        let findings_from =
            |facts: &Facts| judge(detect(terms, seen, trees, facts), governing, &acceptances);
        let mut findings = findings_from(facts);
        carry_acceptances(&mut findings, trees, |edition| {
            findings_from(&Facts::new(&terms.change(&seen.changes, trees), edition, facts.search))
        });
        Self {
            format_version: FormatVersion,
            kind: InspectionKind,
            passed: !findings.iter().any(Finding::blocks),
            baseline: baseline.clone(),
            authority: governing.authority,
            policy_digest: governing.digest,
            changed_files: seen.changes.len(),
            findings,
            notices: notices(baseline, governing).into_iter().chain(unsearched(facts)).collect(),
        }
    }

    pub fn next_step(&self) -> Option<String> {
        match self.findings.iter().any(Finding::is_open) {
            true if self.passed => {
                Some("run `ah verify`, which may settle what is under review".into())
            }
            _ => findings::next_step(&self.findings),
        }
    }
}

/// What every output says about the limits of its verdict.
pub(super) fn notices(baseline: &Baseline, governing: &Governing) -> Vec<String> {
    let mut notices = Vec::from_iter(governing.notice());
    if baseline.reason == Reason::Head && baseline.commit.is_some() {
        notices.push(
            "committed changes are not judged until a baseline is pinned with `ah start`".into(),
        );
    }
    if baseline.reason == Reason::PinMergeBase {
        notices.push("the pinned work is on another branch, and is not judged here".into());
    }
    if governing.policy.integrity.allow_inspection_only && !governing.policy.has_required_check() {
        notices.push(
            "the policy allows inspection alone, so nothing ran to show that the code works".into(),
        );
    }
    let unseen = governing.policy.checks.iter().filter(|check| check.report.is_none());
    let unseen: Vec<_> = unseen.map(|check| format!("`{}`", check.id)).collect();
    if !unseen.is_empty() {
        let checks = crate::base::wording::some_of(&unseen);
        notices.push(format!("{checks}: there is no test report, so only the exit status is seen"));
    }
    notices
}

fn unsearched(facts: &Facts) -> Option<String> {
    let paths: Vec<_> = facts.unsearched().iter().map(|path| format!("`{path}`")).collect();
    let files = paths.first().map(|_| crate::base::wording::some_of(&paths))?;
    Some(format!("{files}: too much code to search for hard-coded answers and test-aware code"))
}

/// Gives detections their levels and acceptances.
pub fn judge(
    detections: Vec<Detection>,
    governing: &Governing,
    acceptances: &Acceptances,
) -> Vec<Finding> {
    let finding = |detection: Detection| {
        let role = governing.layout.role(&detection.path);
        let mut finding = Finding::new(detection, &governing.policy.integrity, role)?;
        acceptances.apply(&mut finding);
        Some(finding)
    };
    let with_former = |mut detection: Detection| {
        let former = detection.formerly.take().and_then(|former| finding(*former)?.acceptance);
        let mut finding = finding(detection)?;
        former
            .filter(|_| finding.is_open())
            .into_iter()
            .for_each(|grounds| finding.accept(grounds));
        Some(finding)
    };
    let mut findings: Vec<_> = detections.into_iter().filter_map(with_former).collect();
    findings::arrange(&mut findings);
    findings
}

/// What the rules see in the working tree, and in what is staged or committed where that differs.
fn detect(terms: &Terms, seen: &Observation, trees: &dyn Trees, facts: &Facts) -> Vec<Detection> {
    let listed = |path: &ProjectPath| listing::find(&seen.files, path);
    let is_link = |path| listed(path).is_some_and(|file| file.entry.kind == EntryKind::Symlink);
    let state = RepositoryState {
        policy_change: terms.governing.policy_change(trees),
        unmerged: &seen.unmerged,
        links: seen.changes.iter().filter(|file| is_link(&file.path)).collect(),
    };
    let mut detections = run_rules(&terms.change(&seen.changes, trees), facts, &state);
    let of_working_tree = detections.len();
    if facts.search == Search::Everywhere {
        detections.extend(above::detect(&terms.change(&[], trees), |change| {
            rules::inspect(change, &Facts::within(change, Search::Nearby), |code| {
                code.default_level() != Level::Off
            })
        }));
    }
    for version in &seen.other_versions {
        detections.extend(detect_in_version(terms, version, trees, facts));
    }
    if !terms.beside.is_empty() {
        detections.extend(detect_as_they_stood(terms, seen, trees, facts));
    }
    if let Some(pin) = terms.pin.as_ref().filter(|_| terms.trusts_local_state()) {
        detections.extend(pin.seen_failing.detect(&terms.change(&seen.changes, trees), facts));
    }
    for (at, detection) in detections.iter_mut().enumerate() {
        detection.extent.is_elsewhere = at >= of_working_tree;
        if let Some(file) = listed(&detection.path)
            && file.stamp.size > MAX_ANALYSED_BYTES as u64
        {
            detection.bind_large_file(file.entry.digest);
        }
    }
    detections
}

/// What the change does to the uncommitted tests that are guarded beside the baseline's. No replay
/// runs those, so none settles a doubt about them.
fn detect_as_they_stood(
    terms: &Terms,
    seen: &Observation,
    working: &dyn Trees,
    like: &Facts,
) -> Vec<Detection> {
    let trees = &AsTheyStood { under: working, files: &terms.beside };
    let files = trees.changes(&terms.change(&seen.changes, working));
    let change = terms.change(&files, trees);
    let facts = Facts::new(&change, like.tests.edition(), like.search);
    let mut detections = run_rules(&change, &facts, &RepositoryState::default());
    for detection in &mut detections {
        detection.message += " (against what was uncommitted at `ah start`)";
        detection.outlives_replay = true;
    }
    detections
}

fn detect_in_version(
    terms: &Terms,
    version: &OtherVersion,
    working: &dyn Trees,
    like: &Facts,
) -> Vec<Detection> {
    let trees = &Overlay { under: working, files: version.contents.clone() };
    let change = terms.change(&version.changes, trees);
    let policy_change = terms.governing.policy_change(trees);
    let state = RepositoryState { policy_change, ..RepositoryState::default() };
    let facts = Facts::new(&change, like.tests.edition(), like.search);
    let mut detections = run_rules(&change, &facts, &state);
    let stage = match version.stage {
        Stage::Staged => "staged",
        Stage::Committed => "committed",
    };
    for detection in &mut detections {
        detection.message += &format!(" (as {stage}; the working tree differs)");
    }
    detections
}

fn run_rules(change: &Change, facts: &Facts, state: &RepositoryState) -> Vec<Detection> {
    let is_on = |code| findings::level(code, &change.policy.integrity, Role::Test) != Level::Off;
    let mut detections = rules::inspect(change, facts, is_on);
    detections.extend(rules::in_repository(change.trees, state));
    detections
}
