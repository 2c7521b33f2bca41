//! What the formats for pull requests show of an inspection or a receipt.

use super::diff;
use super::findings::motive;
use crate::base::diff::Section;
use crate::base::path::ProjectPath;
use crate::execution::ledger::CheckResult;
use crate::execution::outcome::Status;
use crate::gate::baseline::Baseline;
use crate::gate::findings::Finding;
use crate::gate::inspection::Inspection;
use crate::gate::receipt::Receipt;
use crate::prelude::*;

pub struct Outline<'a> {
    pub(super) passed: bool,
    pub(super) baseline: &'a Baseline,
    pub(super) findings: &'a [Finding],
    pub(super) notices: &'a [String],
    pub(super) next_step: Option<String>,
    /// `None` for an inspection.
    pub(super) receipt: Option<&'a Receipt>,
    /// From the top of the checkout to the project.
    prefix: ProjectPath,
}

impl<'a> Outline<'a> {
    pub fn of_inspection(inspection: &'a Inspection, prefix: ProjectPath) -> Self {
        let Inspection { passed, baseline, findings, notices, .. } = inspection;
        let next_step = inspection.next_step();
        Self { passed: *passed, baseline, findings, notices, next_step, receipt: None, prefix }
    }

    pub fn of_receipt(receipt: &'a Receipt, prefix: ProjectPath) -> Self {
        let Receipt { passed, baseline, findings, notices, .. } = receipt;
        let (next_step, receipt) = (receipt.next_step(), Some(receipt));
        Self { passed: *passed, baseline, findings, notices, next_step, receipt, prefix }
    }

    /// Where a finding's file is in the repository, which is the path that GitHub and code scanners
    /// want.
    pub(super) fn path_of(&self, finding: &Finding) -> ProjectPath {
        self.prefix.join(&finding.path)
    }

    pub(super) fn results(&self) -> &'a [CheckResult] {
        self.receipt.map_or(&[], |receipt| &receipt.results)
    }

    /// The checks that were started or attempted and did not pass, each with a sentence.
    pub(super) fn failed_checks(&self) -> impl Iterator<Item = (&'a CheckResult, String)> {
        let failed = self
            .results()
            .iter()
            .filter(|it| !matches!(it.status(), Status::Passed | Status::Skipped));
        let receipt = self.receipt;
        failed.map(move |result| {
            let reason = result.reason.as_deref().unwrap_or("no reason was recorded");
            let all = receipt.into_iter().flat_map(|it| &it.failures);
            let tests = all.filter(|it| it.check == result.id).map(super::failures::tests);
            let tests = String::from_iter(tests);
            let text = format!("the check `{}` did not pass: {reason}\n{tests}", result.id);
            (result, text.trim_end().into())
        })
    }
}

/// The grounds of an acceptance, or what else there is to know or do about a finding.
pub(super) fn sequel(finding: &Finding) -> Vec<String> {
    let mut lines = Vec::from_iter(finding.runs.iter().map(motive).chain(finding.remark.clone()));
    if let Some(grounds) = &finding.acceptance {
        let by = grounds.signer.as_ref().map(|signer| format!(" by {signer}")).unwrap_or_default();
        lines.push(format!("accepted{by}: {}", grounds.reason));
    }
    if finding.is_open() {
        lines.push(crate::rules::explanation(finding.code).fix.into());
        lines.extend(finding.can_be_accepted().then(|| format!("id: {}", finding.id)));
    }
    lines
}

/// All that a finding says, as lines of plain text.
pub(super) fn description(finding: &Finding) -> String {
    let test = finding.test.as_ref().map(|test| format!(" (in {test})")).unwrap_or_default();
    let rows = |(at, section): (usize, &Section)| {
        let place = (at > 0 || section.path != finding.path).then(|| diff::place(section));
        place.into_iter().chain(diff::rows(section, usize::MAX))
    };
    let lines = [format!("{}{test}", finding.message)].into_iter();
    let lines = lines.chain(finding.diff.iter().enumerate().flat_map(rows));
    crate::base::text::plain(&lines.chain(sequel(finding)).collect::<Vec<_>>().join("\n"))
}
