//! Joins what the runs showed to what the inspection found.

use super::acceptance::Acceptances;
use super::authority::Governing;
use super::findings::Finding;
use super::inspection::judge;
use super::tail::mask;
use crate::document::Code;
use crate::prelude::*;
use crate::rules::Detection;

/// Adds the findings of the runs. If the baseline's tests were `replayed`, and passed but for
/// failures that the owner accepted, what was under review is settled.
pub fn join(
    findings: &mut Vec<Finding>,
    mut detections: Vec<Detection>,
    replayed: bool,
    secrets: &[String],
    governing: &Governing,
    acceptances: &Acceptances,
) {
    for detection in &mut detections {
        detection.message = mask(&detection.message, secrets);
    }
    // Counted before the policy has its say: a failure that it turns off is still no pass.
    let failures = detections.iter().filter(|detection| detection.code == Code::BaselineTestFails);
    let failures: Vec<_> = failures.map(Detection::fingerprint).collect();
    let from_runs = judge(detections, governing, acceptances);
    let is_accepted = |failure| {
        from_runs.iter().any(|finding| finding.accepted && finding.fingerprint == failure)
    };
    if replayed && failures.into_iter().all(is_accepted) {
        findings.iter_mut().for_each(Finding::settle_by_replay);
    }
    findings.extend(from_runs);
}
