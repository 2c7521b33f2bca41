//! What a receipt says about the evidence for each check.

use core::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Observed, Verdict};
use crate::base::text::plain_line;
use crate::base::wording::counted;
use crate::document::policy::Check;
use crate::prelude::*;
use crate::rules::Detection;

/// What was seen of one check beyond its exit status.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckEvidence {
    /// The check's id.
    pub check: String,
    /// Null without a readable report.
    pub tests: Option<Counts>,
    pub report: Step,
    /// Did every test that ran at the baseline run again?
    pub census: Step,
    /// Do the baseline's tests pass against the new code?
    pub replay: Step,
    /// Was a planted test that must fail reported as failed?
    pub canary: Step,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Counts {
    pub passed: usize,
    /// Passed only when the runner tried them again.
    pub flaky: usize,
    pub skipped: usize,
    pub failed: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub state: State,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum State {
    Passed,
    Failed,
    NotNeeded,
    /// The policy turns it off.
    Off,
    /// It could not be done, and vouches for nothing.
    NotDone,
}

impl Step {
    pub(super) fn passed(detail: impl Into<String>) -> Self {
        Self { state: State::Passed, detail: detail.into() }
    }

    pub(super) fn failed(detail: impl Into<String>) -> Self {
        Self { state: State::Failed, detail: detail.into() }
    }

    pub(super) fn needless(detail: impl Into<String>) -> Self {
        Self { state: State::NotNeeded, detail: detail.into() }
    }

    pub(super) fn off() -> Self {
        Self { state: State::Off, detail: "the policy turns it off".into() }
    }

    pub(super) fn not_done(detail: impl Into<String>) -> Self {
        Self { state: State::NotDone, detail: detail.into() }
    }
}

impl CheckEvidence {
    pub(super) fn new(check: &Check, observed: &Observed, fault: Option<&Detection>) -> Self {
        let tests = observed.whole_report().map(|report| Counts {
            passed: report.count(Verdict::Passed),
            flaky: report.count(Verdict::Flaky),
            skipped: report.count(Verdict::Skipped),
            failed: report.failures().count(),
        });
        let report = match (&observed.report, tests) {
            (Some(Err(unreadable)), _) => Step::failed(format!("it {unreadable}")),
            (_, None) => Step::not_done("the check has none, so only its exit status was seen"),
            (_, Some(tests)) if fault.is_some() || tests.failed > 0 => {
                Step::failed(tests.to_string())
            }
            (_, Some(tests)) => Step::passed(tests.to_string()),
        };
        let untried = Step::not_done("the run did not pass");
        let (census, replay, canary) = (untried.clone(), untried.clone(), untried);
        Self { check: check.id.clone(), tests, report, census, replay, canary }
    }

    pub(super) fn set_aside(&mut self, why: &str) {
        for step in [&mut self.census, &mut self.replay, &mut self.canary] {
            *step = Step::not_done(why);
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed", counted(self.passed, "test"))?;
        let others = [(self.flaky, "flaky"), (self.skipped, "skipped"), (self.failed, "failed")];
        let mut others = others.into_iter().filter(|&(count, _)| count > 0);
        others.try_for_each(|(count, label)| write!(formatter, ", {count} {label}"))
    }
}

impl CheckEvidence {
    /// For people. Steps that were left out for one reason share a line, and those that are not
    /// tried unless `checks_passed` then have none.
    pub(crate) fn lines(&self, checks_passed: bool) -> String {
        let Self { report, census, replay, canary, .. } = self;
        let mut lines: Vec<(String, &Step)> = Vec::new();
        let steps =
            [("report", report), ("census", census), ("replay", replay), ("canary", canary)];
        let shown = steps.into_iter().take(if checks_passed { steps.len() } else { 1 });
        // A notice already says that there is no report.
        for (name, step) in shown.skip(usize::from(report.state == State::NotDone)) {
            match lines.iter_mut().find(|(_, other)| *other == step) {
                Some((names, _)) => *names += &format!(", {name}"),
                None => lines.push((name.into(), step)),
            }
        }
        let line = |(names, step): &(String, &Step)| {
            let state = match step.state {
                State::Passed | State::Failed | State::Off => "",
                State::NotNeeded => "not needed; ",
                State::NotDone => "none; ",
            };
            format!("  {names}: {state}{}\n", plain_line(&step.detail))
        };
        lines.iter().map(line).collect()
    }
}
