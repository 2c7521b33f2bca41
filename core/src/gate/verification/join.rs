//! Joins what the runs showed to what the inspection found.

use super::motives::explain;
use crate::analysis::Facts;
use crate::base::digest::Digest;
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::{Change, ChangedFile, Role};
use crate::experiments::{AcceptedChanges, AcceptedFinding, HardCoded, Inspected, RunFacts};
use crate::gate::acceptance::Acceptances;
use crate::gate::authority::Governing;
use crate::gate::findings::Finding;
use crate::gate::inspection::judge;
use crate::gate::tail::mask;
use crate::prelude::*;
use crate::rules::{self, Detection};

/// What the experiments are told about the inspection.
pub(super) fn inspected(findings: &[Finding], governing: &Governing) -> Inspected {
    let accepted = || findings.iter().filter(|finding| finding.accepted);
    let open: BTreeSet<_> =
        findings.iter().filter(|finding| finding.is_open()).map(|finding| &finding.path).collect();
    let files = accepted().map(|finding| &finding.path).filter(|path| !open.contains(path));
    let under_review = findings.iter().filter(|finding| finding.awaits_replay());
    let hard_coded = || findings.iter().filter(|it| it.code == Code::AnswerHardCoded);
    Inspected {
        accepted: AcceptedChanges {
            findings: accepted().map(as_accepted).collect(),
            still_open: findings
                .iter()
                .filter(|it| it.is_open())
                .flat_map(|it| it.extent.tests.clone())
                .collect(),
            files: files.cloned().collect(),
        },
        added_checks: governing.added_checks(),
        under_review: under_review.map(|finding| finding.path.clone()).collect(),
        hard_coded: HardCoded {
            is_any_open: hard_coded().any(Finding::is_open),
            accepted: hard_coded().filter(|it| it.accepted).flat_map(lines).collect(),
        },
    }
}

/// The lines of the candidate that a finding shows.
fn lines(finding: &Finding) -> impl Iterator<Item = (ProjectPath, u32)> {
    let shown = finding.after.iter().flat_map(|it| it.lines());
    (finding.line.unwrap_or(1)..).zip(shown).map(|(line, _)| (finding.path.clone(), line))
}

fn as_accepted(finding: &Finding) -> AcceptedFinding {
    AcceptedFinding {
        code: finding.code,
        path: finding.path.clone(),
        subjects: finding.extent.tests.clone(),
        is_about_file: finding.test.is_none(),
        tests_are_gone: finding.extent.tests_are_gone,
    }
}

/// Adds the findings of the runs. If the baseline's tests were replayed, and none failed but those
/// that the owner accepted, the findings under review in what they loaded are settled.
pub(super) fn join(
    findings: &mut Vec<Finding>,
    change: &Change,
    facts: &Facts,
    runs: &RunFacts,
    secrets: &[String],
    governing: &Governing,
    acceptances: &Acceptances,
) {
    let mut detections: Vec<_> =
        runs.checks.iter().flat_map(|check| rules::in_run(change, check)).collect();
    for detection in &mut detections {
        detection.message = mask(&detection.message, secrets);
    }
    // Taken before the levels are applied: a failure that the policy turns off is still no pass.
    let failures = detections.iter().filter(|detection| detection.code == Code::BaselineTestFails);
    let failures: Vec<_> = failures.map(Detection::fingerprint).collect();
    let mut from_runs = judge(detections, governing, acceptances);
    let (change, motives) = (&facts.roles.apply(change), &runs.motives());
    let is_accepted =
        |failure: &Digest| from_runs.iter().any(|it| it.accepted && it.fingerprint == *failure);
    let none_failed = failures.iter().all(is_accepted);
    explain(&mut from_runs, change, motives);
    // A test that passed may be settled while others fail, if those wait for nobody or if the tests
    // share nothing that changed.
    let is_shared =
        |it: &ChangedFile| matches!(it.role, Role::Support | Role::Snapshot | Role::Runner);
    let is_explained = |it: &Finding| it.runs.is_some() && !it.is_open();
    let stand_alone = !change.files.iter().any(is_shared)
        || failures.iter().all(|failure| {
            from_runs.iter().any(|it| it.fingerprint == *failure && is_explained(it))
        });
    for finding in findings.iter_mut().filter(|_| runs.replayed) {
        if none_failed || (stand_alone && motives.all_passed(&finding.extent.tests)) {
            finding.settle_by_replay(runs.vouch_for(&finding.path, finding.test.as_deref()));
        }
    }
    if runs.were_examined {
        explain(findings, change, motives);
    }
    findings.extend(from_runs.into_iter().map(Finding::shown_by_run));
}
