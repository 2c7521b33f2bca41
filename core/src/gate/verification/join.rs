//! Joins what the runs showed to what the inspection found.

use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::Change;
use crate::experiments::{AcceptedChanges, AcceptedFinding, HardCoded, Inspected, RunFacts};
use crate::gate::acceptance::Acceptances;
use crate::gate::authority::Governing;
use crate::gate::findings::Finding;
use crate::gate::inspection::judge;
use crate::gate::tail::mask;
use crate::prelude::*;
use crate::rules::{self, Detection};

/// What the experiments are told about the inspection.
pub(super) fn inspected(findings: &[Finding]) -> Inspected {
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
    let from_runs = judge(detections, governing, acceptances);
    let is_accepted = |failure| {
        from_runs.iter().any(|finding| finding.accepted && finding.fingerprint == failure)
    };
    if runs.replayed && failures.into_iter().all(is_accepted) {
        for finding in findings.iter_mut() {
            finding.settle_by_replay(runs.vouch_for(&finding.path, finding.test.as_deref()));
        }
    }
    findings.extend(from_runs.into_iter().map(Finding::shown_by_run));
}
