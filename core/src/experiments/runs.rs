//! What one run of a check left behind, in the working tree or in a trial.

use crate::document::policy::{Check, ReportFormat};
use crate::execution::outcome::{Finished, Status};
use crate::prelude::*;
use crate::reports::{TestReport, Unreadable};

/// A check of the policy, and how its run in the working tree went.
pub struct CheckRun<'a> {
    pub check: &'a Check,
    pub result: RunResult,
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
}

impl RunResult {
    pub(crate) fn passed(&self) -> bool {
        self.finished.outcome.passed()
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

    pub(super) fn whole_report(&self) -> Option<&TestReport> {
        self.report.as_ref()?.as_ref().ok()
    }

    /// `None` unless the command passed, and its report says otherwise.
    pub(super) fn report_fault(&self) -> Option<ReportFault> {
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
