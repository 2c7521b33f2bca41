//! The result of `ah prove`. It is no receipt, since it leaves out most of what `verify` asks.

use schemars::JsonSchema;
use serde::Serialize;

use super::baseline::Baseline;
use super::failures::Failures;
use super::findings::Finding;
use super::receipt::Receipt;
use crate::base::error::{Error, ErrorCode};
use crate::document::{Code, FormatVersion};
use crate::execution::ledger::CheckResult;
use crate::experiments::CheckSummary;
use crate::prelude::*;

crate::document_kind!(ProofKind, "proof");

/// Whether the tests would notice if the change were wrong.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Proof<'a> {
    format_version: FormatVersion,
    kind: ProofKind,
    /// The required checks passed, each new test can fail, and no mutant survived.
    passed: bool,
    baseline: &'a Baseline,
    results: &'a [CheckResult],
    /// For each check that ran. `mutants` says what was tried, and what was not.
    evidence: &'a [CheckSummary],
    failures: &'a [Failures],
    findings: &'a [Finding],
    notices: &'a [String],
}

impl<'a> Proof<'a> {
    pub fn of(receipt: &'a Receipt) -> Self {
        Self {
            format_version: FormatVersion,
            kind: ProofKind,
            passed: receipt.passed,
            baseline: &receipt.baseline,
            results: &receipt.results,
            evidence: &receipt.summaries,
            failures: &receipt.failures,
            findings: &receipt.findings,
            notices: &receipt.notices,
        }
    }

    pub fn is_no_evidence() -> Error {
        Error::new(ErrorCode::Usage, "`ah prove` gives no governance evidence")
            .help("set `integrity.prove` in the policy, and use `ah verify --format governance`")
    }
}

/// Whether a finding of the inspection has a place in a proof.
pub(super) fn bears_on_it(finding: &Finding) -> bool {
    finding.code == Code::AssertionMissing
}
