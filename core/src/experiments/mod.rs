//! Evidence from a run: test reports, the census, replay and the canary.
//!
//! Which further runs are needed depends on how the earlier ones went, so [`conclude`] is lent a
//! [`Bench`] that runs commands in a scratch copy, and decides everything else itself.

mod bench;
mod canary;
mod census;

mod inventory;
mod invocation;
mod replay;
pub mod scratch;
mod selection;
mod summary;
#[cfg(test)]
mod tests;

use crate::reports::{TestReport, Verdict};
pub use bench::{Bench, Content, Observed, PROJECT_PLACEHOLDER, SCRATCH_PLACEHOLDER, Tree};
pub use invocation::with_report_flags_in_place;
pub use summary::CheckEvidence;

pub(crate) use inventory::Test;

use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::document::Level;
use crate::document::policy::Check;
use crate::engine::Change;
use crate::gate::findings::Finding;
use crate::prelude::*;
use crate::rules::{Detection, report_contradicts_exit, report_missing};
use inventory::{Suite, Tally};
use invocation::Invocation;
use summary::{State, Step};

/// A check of the policy, as it ran in the working tree.
pub struct Ran<'a> {
    pub check: &'a Check,
    pub observed: Observed,
}

/// What the runs showed.
#[derive(Debug, Default)]
pub struct Conclusion {
    pub checks: Vec<CheckEvidence>,
    pub detections: Vec<Detection>,
    /// The baseline's tests ran to their end, and no failure is missing from the detections.
    pub replayed: bool,
    /// What the baseline's tests printed where they failed, by the id of the check.
    pub replay_output: BTreeMap<String, String>,
}

/// Whether every one of `checks` ran and the required ones passed, so that there is more to ask.
pub fn all_passed(checks: &[&Check], runs: &[Ran]) -> bool {
    runs.len() == checks.len()
        && runs.iter().all(|ran| !ran.check.required || ran.observed.passed())
}

/// What the reports alone show, for a run that has already failed.
pub fn read_reports(runs: &[Ran]) -> Conclusion {
    let mut conclusion = Conclusion::default();
    for Ran { check, observed } in runs {
        let report = observed.report.as_ref().filter(|_| observed.passed());
        let fault = report.and_then(|report| {
            let contradiction = report_contradicts_exit::detect(check, report.as_ref().ok());
            contradiction.or_else(|| report_missing::detect(check, report.as_ref()))
        });
        conclusion.checks.push(CheckEvidence::new(check, observed, fault.as_ref()));
        let at_most = (!check.required).then_some(Level::Note);
        conclusion.detections.extend(fault.map(|fault| Detection { at_most, ..fault }));
    }
    conclusion
}

/// Reads the reports of a run that passed, then takes the census, replays and plants the canary.
/// `findings` are those of the inspection, and `token` is a word of letters that nobody can predict.
pub fn conclude(
    change: &Change,
    findings: &[Finding],
    runs: &[Ran],
    token: &str,
    bench: &mut dyn Bench,
) -> Result<Conclusion> {
    let mut conclusion = read_reports(runs);
    let suite = Suite::read(change, runs.iter().any(|ran| ran.check.report.is_some()));
    let subjects: Vec<_> = runs.iter().map(|ran| Subject::new(change, &suite, ran)).collect();
    let ran_now = subjects.iter().flat_map(|subject| subject.tally.that_ran()).collect();
    let inquiry = Inquiry { change, findings, suite: &suite, ran_now, token };
    let restored = replay::tree(&inquiry);
    let has_tests = |ran: &Ran| ran.check.required && looks_like_tests(ran.check);
    let any_has_tests = runs.iter().any(has_tests);
    let mut replays = Vec::new();

    for (subject, evidence) in subjects.iter().zip(&mut conclusion.checks) {
        let check = subject.ran.check;
        if !check.required {
            evidence.set_aside("the check is optional");
        } else if any_has_tests && !has_tests(subject.ran) {
            evidence.set_aside("the check is not one of tests");
        } else if check.report.is_some() && subject.report.is_none() {
            evidence.set_aside("its report does not show a pass");
            replays.push(false);
        } else {
            let census = census::take(&inquiry, subject, bench)?;
            let replay = replay::run(&inquiry, subject, &restored, bench)?;
            let canary = replay.canary.map_or_else(|| canary::run(&inquiry, subject, bench), Ok)?;
            replays.push(replay.conclusive);
            conclusion.replay_output.extend(replay.output.map(|text| (check.id.clone(), text)));
            (evidence.census, evidence.replay, evidence.canary) =
                (census.step, replay.found.step, canary.step);
            let detections = [census.detections, replay.found.detections, canary.detections];
            conclusion.detections.extend(detections.concat());
        }
    }
    conclusion.replayed = !replays.is_empty() && replays.iter().all(|&conclusive| conclusive);
    Ok(conclusion)
}

/// Linters and builds are not replayed, unless the policy has nothing else.
fn looks_like_tests(check: &Check) -> bool {
    let mut words = [&check.id].into_iter().chain(&check.argv);
    check.report.is_some() || words.any(|word| word.contains("test") || word.contains("spec"))
}

/// How one step ended, and what it found.
struct Found {
    step: Step,
    detections: Vec<Detection>,
}

impl From<Step> for Found {
    fn from(step: Step) -> Self {
        Self { step, detections: Vec::new() }
    }
}

/// What the census, replay and canary of every check share.
struct Inquiry<'a> {
    change: &'a Change<'a>,
    findings: &'a [Finding],
    suite: &'a Suite,
    /// The candidate's tests that ran in any check.
    ran_now: BTreeSet<usize>,
    token: &'a str,
}

impl Inquiry<'_> {
    /// Whether the baseline's test, or one that took its place, ran in the working tree.
    fn still_runs(&self, test: usize) -> bool {
        self.suite.successors(test).iter().any(|successor| self.ran_now.contains(successor))
    }

    /// Whether the owner accepted a change to this test, or to its file as a whole.
    fn is_accepted(&self, test: &Test) -> bool {
        let names_it = |name: &String| {
            let start = name.strip_suffix(&test.declared.name);
            start.is_some_and(|start| !start.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        self.findings.iter().any(|finding| {
            finding.accepted
                && finding.path == test.path
                && finding.test.as_ref().is_none_or(names_it)
        })
    }

    /// Whether the owner accepted all that was found in this file, so that it is wanted as it is.
    fn is_wanted(&self, path: &ProjectPath) -> bool {
        let mut about = self.findings.iter().filter(|finding| finding.path == *path);
        about.clone().any(|finding| finding.accepted) && !about.any(Finding::is_open)
    }
}

/// One check under inquiry.
struct Subject<'a> {
    ran: &'a Ran<'a>,
    /// Its report, if that is whole and holds no failure.
    report: Option<&'a TestReport>,
    invocation: Option<Invocation>,
    /// What the report says of the candidate's tests.
    tally: Tally,
}

impl<'a> Subject<'a> {
    fn new(change: &Change, suite: &Suite, ran: &'a Ran) -> Self {
        let report =
            ran.observed.whole_report().filter(|report| report.failures().next().is_none());
        let invocation = Invocation::of(ran.check, change.trees);
        let mut subject = Self { ran, report, invocation, tally: Tally::default() };
        if let Some(report) = report {
            subject.tally = suite.after.tally(report, &|path| subject.may_run(path));
        }
        subject
    }

    /// Whether the tests in this file could be the check's.
    fn may_run(&self, path: &ProjectPath) -> bool {
        path.is_within(&self.ran.check.cwd)
            && self.invocation.as_ref().is_none_or(|invocation| invocation.runner.reads(path))
    }
}
