//! What one run of a check left behind, in the working tree or in a trial.

use crate::document::policy::{Check, ReportFormat};
use crate::execution::outcome::{Finished, Status};
use crate::prelude::*;
use crate::reports::{Case, Identity, TestOutcome, TestReport, Unreadable};

/// A check of the policy, and how its run in the working tree went.
pub struct CheckRun<'a> {
    pub check: &'a Check,
    pub result: RunResult,
    /// It is an earlier pass, of which the experiments have nothing new to ask.
    pub is_settled: bool,
}

impl<'a> CheckRun<'a> {
    pub fn new(check: &'a Check, result: RunResult) -> Self {
        Self { check, result, is_settled: false }
    }
}

/// Why a report does not bear out an exit status of 0.
#[derive(Debug)]
pub(crate) enum ReportFault {
    /// The names of the tests that failed.
    Failures(Vec<String>),
    NoTestRan,
    Unreadable(Unreadable),
}

/// How a command ended, with its report and its output.
#[derive(Debug, Clone)]
pub struct RunResult {
    pub finished: Finished,
    /// `None` if the check has no report.
    pub report: Option<Result<TestReport, Unreadable>>,
    /// The end of its output, safe for a terminal.
    pub output: String,
    /// It failed, but only by tests that the policy excuses.
    is_excused: bool,
}

impl RunResult {
    pub fn new(
        finished: Finished,
        report: Option<Result<TestReport, Unreadable>>,
        output: String,
    ) -> Self {
        Self { finished, report, output, is_excused: false }
    }

    pub(crate) fn passed(&self) -> bool {
        self.finished.outcome.passed() || self.is_excused
    }

    pub(crate) fn cases(&self) -> impl Iterator<Item = &Case> {
        self.whole_report().into_iter().flat_map(|report| &report.cases)
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Case> {
        self.cases().filter(|case| case.outcome.is_failure())
    }

    /// Gives another outcome to the tests of these `names` that have the outcome `from`.
    pub(super) fn recount(
        &mut self,
        names: &BTreeSet<Identity>,
        from: TestOutcome,
        to: TestOutcome,
    ) {
        let cases = self.report.iter_mut().flatten().flat_map(|report| &mut report.cases);
        for case in cases.filter(|case| case.outcome == from && names.contains(&case.identity)) {
            case.outcome = to;
        }
    }

    /// Takes back the failures of these tests. The run has then passed if they were all it had.
    pub(super) fn excuse(&mut self, known: &BTreeSet<Identity>, flaky: &BTreeSet<Identity>) {
        let had_failures = self.failures().next().is_some();
        self.recount(known, TestOutcome::Failed, TestOutcome::Excused);
        self.recount(flaky, TestOutcome::Failed, TestOutcome::Flaky);
        self.is_excused = had_failures
            && self.failures().next().is_none()
            && self.finished.outcome.failed_by_itself();
    }

    /// Lets the tests fail in this trial that were known failures in the `working` tree. One that
    /// passed there gets no excuse, since a replay must show whether its test side was bent.
    pub(crate) fn excuse_as_in(&mut self, working: &Self) {
        let known = working.cases().filter(|case| case.outcome == TestOutcome::Excused);
        self.excuse(&known.map(|case| case.identity.clone()).collect(), &BTreeSet::new());
    }

    /// If it never started or was stopped, why. Such a run says nothing about the tests.
    pub(super) fn trouble(&self) -> Option<String> {
        let ended = matches!(self.finished.outcome.status, Status::Passed | Status::Failed);
        self.finished.reason().filter(|_| !ended)
    }

    /// What to show of a failed run: its output, with the report's failures if the runner did not
    /// print them readably.
    pub fn shown(&self, check: &Check) -> String {
        let failures = self.whole_report().and_then(TestReport::describe_failures);
        let first = self.whole_report().and_then(|report| report.failures().next());
        let was_printed = first.is_some_and(|case| self.output.contains(&case.identity.name));
        match (failures, check.report.as_ref().map(|report| report.format)) {
            (Some(failures), Some(ReportFormat::GoTestJson)) => failures,
            (Some(failures), _) if !was_printed => self.output.clone() + &failures,
            _ => self.output.clone(),
        }
    }

    pub(crate) fn whole_report(&self) -> Option<&TestReport> {
        self.report.as_ref()?.as_ref().ok()
    }

    /// `None` unless the command passed, and its report says otherwise.
    pub(crate) fn report_fault(&self) -> Option<ReportFault> {
        let report = match self.report.as_ref().filter(|_| self.passed())? {
            Ok(report) => report,
            Err(unreadable) => return Some(ReportFault::Unreadable(unreadable.clone())),
        };
        let failed: Vec<_> = report.failures().map(|case| case.identity.to_string()).collect();
        if !failed.is_empty() {
            return Some(ReportFault::Failures(failed));
        }
        let any_ran = report.cases.iter().any(|case| case.outcome.ran());
        (!any_ran).then_some(ReportFault::NoTestRan)
    }
}
