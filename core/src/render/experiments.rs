//! Progress and results of the experiments.

use super::STRONG;
use crate::base::text::plain_line;
use crate::base::wording::some_of;
use crate::experiments::{CheckSummary, Conclusion, State};
use crate::gate::receipt::Receipt;
use crate::prelude::*;

pub fn trial_started(check: &str, purpose: &str) -> String {
    format!("{STRONG}trial{STRONG:#} {check}: {}\n", plain_line(purpose))
}

/// The lines that go below a check's result.
pub(super) fn of_check(receipt: &Receipt, id: &str) -> String {
    let shown = receipt.summaries.iter().filter(|summary| summary.check == id);
    shown.map(|summary| lines(summary, receipt.checks_passed)).collect()
}

/// Equal conclusions share a line. Experiments run only if `checks_passed`, so otherwise they get none.
fn lines(summary: &CheckSummary, checks_passed: bool) -> String {
    // If there is no report, a notice says so already.
    let report = (summary.report.state != State::NotDone).then_some(("report", &summary.report));
    let mut lines: Vec<(String, &Conclusion)> = Vec::new();
    for (name, conclusion) in
        report.into_iter().chain(summary.worth_telling().filter(|_| checks_passed))
    {
        let name = name.replace('_', " ");
        match lines.iter_mut().find(|(_, other)| *other == conclusion) {
            Some((names, _)) => *names += &format!(", {name}"),
            None => lines.push((name, conclusion)),
        }
    }
    let line = |(names, conclusion): &(String, &Conclusion)| {
        let state = match conclusion.state {
            State::Passed | State::Failed | State::Off => "",
            State::NotNeeded => "not needed; ",
            State::NotDone => "none; ",
        };
        format!("  {names}: {state}{}\n", plain_line(&conclusion.detail))
    };
    lines.iter().map(line).collect()
}

/// What the new tests and the mutants showed, a sentence each.
pub(super) fn about_the_tests(receipt: &Receipt) -> impl Iterator<Item = String> {
    receipt.summaries.iter().flat_map(|CheckSummary { check, new_tests, mutants, .. }| {
        let shown = [new_tests, mutants].into_iter();
        let shown = shown.filter(|it| matches!(it.state, State::Passed | State::Failed));
        shown.map(move |it| format!("{check}: {}", it.detail))
    })
}

/// The end of a verdict's line: the questions that no trial could answer.
pub(super) fn not_checked(receipt: &Receipt) -> String {
    let of_check = |summary: &CheckSummary| {
        let names = summary.not_done().collect::<Vec<_>>().join(" and ").replace('_', " ");
        (!names.is_empty()).then(|| format!("the {names} of `{}`", plain_line(&summary.check)))
    };
    let gaps: Vec<_> = receipt.summaries.iter().filter_map(of_check).collect();
    if gaps.is_empty() || !receipt.checks_passed {
        String::new()
    } else {
        format!("; not checked: {}", some_of(&gaps))
    }
}
