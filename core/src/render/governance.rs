//! The gate's verdict on the tests, as evidence that `ah checks complete` can require.

use crate::VERSION;
use crate::base::digest::Digest;
use crate::completion::governance::{
    Claim, ClaimStatus, GovernanceEvidence, GovernanceKind, INPUTS_REFERENCE, Producer,
};
use crate::document::FormatVersion;
use crate::document::policy::{Capability, Policy};
use crate::gate::baseline::Baseline;
use crate::gate::findings::Finding;
use crate::gate::inspection::Inspection;
use crate::gate::receipt::{Command, Receipt};
use crate::prelude::*;

const RULE: &str = "tests.integrity";

/// What a claim is about.
pub struct ClaimBasis<'a> {
    pub policy: &'a Policy,
    /// As `ah checks` would work it out.
    pub policy_digest: Digest,
    pub source_digest: Digest,
    pub observed_at_ms: u64,
}

pub fn inspection(inspection: &Inspection, basis: &ClaimBasis) -> GovernanceEvidence {
    let Inspection { baseline, findings, notices, .. } = inspection;
    let mut report = report(basis, claim("ah inspect", baseline, findings, true), findings);
    report.not_checked.push("test reports, replay and the canary: no check ran".into());
    report.not_checked.extend(notices.iter().cloned());
    report
}

pub fn receipt(receipt: &Receipt, basis: &ClaimBasis) -> GovernanceEvidence {
    let Receipt { baseline, findings, notices, .. } = receipt;
    let method = if receipt.command == Command::Ci { "ah ci" } else { "ah verify" };
    // A run that failed, or ran only some checks, has left experiments undone.
    let whole = receipt.passed && receipt.only.is_empty();
    let mut report = report(basis, claim(method, baseline, findings, whole), findings);
    report.revision = receipt.revision.map(|revision| revision.commit.to_string());
    report.not_checked.extend(notices.iter().cloned());
    report
}

fn claim(method: &str, baseline: &Baseline, findings: &[Finding], whole: bool) -> Claim {
    let status = if findings.iter().any(Finding::blocks) {
        ClaimStatus::Failed
    } else if findings.iter().any(Finding::is_open) || !whole {
        ClaimStatus::Unverified
    } else {
        ClaimStatus::Verified
    };
    Claim {
        rule_id: RULE.into(),
        capability: Capability::Checked,
        status,
        mechanism: Some(format!("{method}, against the baseline {baseline}")),
        evidence_refs: vec![INPUTS_REFERENCE.into()],
    }
}

fn report(basis: &ClaimBasis, claim: Claim, findings: &[Finding]) -> GovernanceEvidence {
    let standing_out = findings.iter().filter_map(|finding @ Finding { code, path, id, .. }| {
        let state = if finding.accepted { "accepted" } else { "open" };
        (finding.accepted || finding.is_open()).then(|| format!("{state}: {code} in {path} ({id})"))
    });
    GovernanceEvidence {
        format_version: FormatVersion,
        kind: GovernanceKind,
        policy_digest: basis.policy_digest,
        source_digest: basis.source_digest,
        revision: None,
        producer: Producer { id: "ah".into(), version: VERSION.into() },
        observed_at_ms: basis.observed_at_ms,
        host: None,
        adapter: None,
        scope: basis.policy.inputs.clone(),
        not_checked: standing_out.collect(),
        claims: vec![claim],
    }
}
