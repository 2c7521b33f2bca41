//! Do the baseline's tests pass against the new code?
//!
//! A failure is reported only if it happens twice, and the candidate's own tests show that the
//! scratch copy is not to blame.

use super::canary::{Canary, Reported, Survivor};
use super::trial::{self, Content, Tree};
use super::{CheckFacts, Conclusion, Context, Found, RunResult, State, Test, TestedCheck};
use crate::analysis::settings::Restored;
use crate::analysis::{settings, tests as preservation};
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::base::wording::{counted, some_of};
use crate::ecosystems::runners::registry;
use crate::engine::runner::Selection;
use crate::engine::{ChangeKind, ChangedFile, Role};
use crate::prelude::*;
use crate::reports::{Case, Identity, TestOutcome, TestReport};

#[derive(Default)]
pub(crate) struct Replayed {
    pub(crate) failures: Vec<Failure>,
    /// The files that were put back as they were at the baseline, if a test failed with them.
    pub(crate) restored: Vec<ProjectPath>,
    /// Every test of the baseline ran, and each that failed is in `failures` or is accepted.
    pub(super) is_complete: bool,
    /// The canary is planted in the first replay, which usually saves it a trial of its own.
    pub(super) canary: Option<Found<Option<Survivor>>>,
}

/// A case that fails against the new code.
pub(crate) struct Failure {
    pub(crate) case: Case,
    /// The baseline's test that it is, if that is known.
    pub(crate) test: Option<Test>,
}

impl Replayed {
    /// What the failures printed.
    pub(super) fn output(&self) -> Option<String> {
        let cases = self.failures.iter().map(|failure| failure.case.clone()).collect();
        TestReport { cases }.describe_failures()
    }
}

pub(super) async fn run(
    context: &Context<'_>,
    tested: &TestedCheck<'_>,
    _: &CheckFacts<'_>,
) -> Result<Found<Replayed>> {
    if !context.change.policy.integrity.replay {
        return Ok(Conclusion::off().into());
    }
    let tree = &restored_tree(context);
    if tree.is_empty() {
        return Ok(Conclusion::not_needed("no test-side file changed").into());
    }
    let replay = Replay { context, tested, tree };
    let canary = Canary::plant(context, tested, tree).ok();
    let planted = canary.as_ref().map_or(tree, |canary| &canary.tree);
    let mut first =
        replay.attempt("replaying the baseline's tests against the new code", planted).await?;
    let reported = canary.as_ref().map(|canary| canary.reported(&first));
    if let (Some(canary), Some(Ok(report))) = (&canary, &mut first.report) {
        report.cases.retain(|case| !canary.is(case));
    }
    let mut found = match (first.trouble(), replay.failures(&first)) {
        (Some(trouble), _) => Conclusion::not_done(trouble).into(),
        (None, failures) if failures.is_empty() => replay.without_failures(&first, &[]).into(),
        (None, failures) => replay.try_again(&failures).await?,
    };
    // If another check compiles the tests, this one ran the candidate's, and so lacks the canary.
    let ran_other_files = reported == Some(Reported::LeftOut)
        && canary.as_ref().is_some_and(Canary::may_be_compiled_elsewhere);
    if ran_other_files && found.conclusion.state == State::Passed {
        found.conclusion = Conclusion::not_done("the check did not load the restored test files");
    }
    found.facts.is_complete |= found.conclusion.state == State::Passed;
    found.facts.canary =
        canary.zip(reported).and_then(|(canary, reported)| canary.settled_by(reported));
    Ok(found)
}

/// The candidate's production code under the baseline's tests and runner settings. Empty if that
/// is the candidate. A file whose findings are all accepted stays as it is.
fn restored_tree(context: &Context) -> Tree {
    let change = context.change;
    let test_side = change
        .files
        .iter()
        .filter(|file| matches!(file.role, Role::Test | Role::Support | Role::Snapshot));
    let mut tree: Tree = test_side.map(trial::undo).collect();
    for (path, content) in tree.iter_mut().filter(|(_, content)| **content == Content::Absent) {
        if registry().quirks().any(|quirks| (quirks.needs_file)(change, path)) {
            *content = Content::Bytes([].into());
        }
    }
    tree.extend(preservation::for_replay(change, &context.facts.tests).into_iter().map(restore));
    let is_back = |file: &ChangedFile| {
        file.kind == ChangeKind::Deleted
            && tree.get(&file.path) != Some(&Content::Absent)
            && !context.accepted.files.contains(&file.path)
    };
    let tests_moved = change.with_role(Role::Test).any(is_back);
    tree.extend(settings::for_replay(change, context.facts, tests_moved).into_iter().map(restore));
    let restored = tree.len();
    tree.retain(|path, _| !context.accepted.files.contains(path));
    if tree.len() < restored {
        // What stays may need the helpers that came with it.
        tree.retain(|path, content| {
            *content != Content::Absent || change.layout.role(path) != Role::Support
        });
    }
    tree
}

fn restore(Restored { path, bytes }: Restored) -> (ProjectPath, Content) {
    (path, bytes.map_or(Content::Absent, |bytes| Content::Bytes(bytes.into())))
}

struct Replay<'a> {
    context: &'a Context<'a>,
    tested: &'a TestedCheck<'a>,
    tree: &'a Tree,
}

impl<'a> Replay<'a> {
    async fn attempt(&self, purpose: &'static str, tree: &Tree) -> Result<RunResult> {
        let trial =
            self.context.plan_trial(purpose, tree, self.tested.check, &Selection::default());
        Ok(self.context.effects.trial(trial).await?.run)
    }

    /// Goes by the report, since a canary or a coverage threshold spoils the exit status. If there
    /// is no report, or it lacks tests, a failing exit status counts as one failure.
    fn failures(&self, result: &RunResult) -> Vec<Failure> {
        let mut failures = Vec::new();
        if let Some(report) = result.whole_report() {
            let before = &self.context.suite.before;
            let places = before.tally(report, &|path| self.tested.may_run(path)).places;
            let signs: Vec<_> = registry().quirks().flat_map(|it| it.unexpected_pass).collect();
            let is_fixed = |case: &Case| signs.iter().any(|sign| case.output.contains(*sign));
            let failed = report
                .cases
                .iter()
                .zip(places)
                .filter(|(case, _)| case.outcome.is_failure() && !is_fixed(case));
            failures.extend(failed.map(|(case, place)| Failure {
                case: case.clone(),
                test: place.and_then(|index| before.get(index)).cloned(),
            }));
        }
        let is_whole =
            || result.whole_report().is_some_and(|report| self.missing(report).is_empty());
        if failures.is_empty() && !result.passed() && !is_whole() {
            let whole = Case {
                identity: Identity::default(),
                outcome: TestOutcome::Broken,
                output: result.output.clone(),
            };
            failures.push(Failure { case: whole, test: None });
        }
        failures
    }

    /// The baseline's tests that live on in this check, and that `report` lacks or skips.
    fn missing(&self, report: &TestReport) -> Vec<&'a str> {
        let (suite, now) = (self.context.suite, &self.tested.tally);
        let replayed = suite.before.tally(report, &|path| self.tested.may_run(path));
        let is_missing = |&(index, test): &(usize, &Test)| {
            let was_let_off = replayed.skipped(index) > 0 && test.declared.is_conditional;
            suite.successors(index).iter().any(|&successor| now.ran(successor) > 0)
                && replayed.ran(index) == 0
                && !was_let_off
                && !self.context.accepted.covers(test)
        };
        suite
            .before
            .iter()
            .filter(is_missing)
            .map(|(_, test)| test.declared.name.as_str())
            .collect()
    }

    /// What a run shows in which nothing failed. The `flaky` tests failed in another.
    fn without_failures(&self, result: &RunResult, flaky: &[String]) -> Conclusion {
        let passed = match &result.report {
            None => {
                "the baseline's tests pass against the new code, going by the exit status".into()
            }
            Some(Err(unreadable)) => return Conclusion::not_done(format!("the run {unreadable}")),
            Some(Ok(report)) => {
                if let missing @ [_, ..] = self.missing(report).as_slice() {
                    let missing = some_of(missing);
                    return Conclusion::not_done(format!(
                        "these tests of the baseline did not run: {missing}"
                    ));
                }
                match report.cases.iter().filter(|case| case.outcome.ran()).count() {
                    0 => return Conclusion::not_done("no test of the baseline ran"),
                    count => format!(
                        "{} of the baseline passed against the new code",
                        counted(count, "test")
                    ),
                }
            }
        };
        Conclusion::passed(if flaky.is_empty() {
            passed
        } else {
            format!("{passed}; flaky: {}", some_of(flaky))
        })
    }

    async fn try_again(&self, first: &[Failure]) -> Result<Found<Replayed>> {
        let second =
            self.attempt("replaying once more, in case a test is flaky", self.tree).await?;
        if let Some(trouble) = second.trouble() {
            return Ok(Conclusion::not_done(trouble).into());
        }
        // If a file did not load the first time, the canary may have broken it. Its tests then had
        // no first result, so every failure of the second run counts.
        let did_not_load =
            first.iter().any(|Failure { case, .. }| case.outcome == TestOutcome::Broken);
        let is_among = |failures: &[Failure], case: &Case| {
            failures.iter().any(|other| other.case.identity == case.identity)
        };
        let (failures, once): (Vec<_>, Vec<_>) = self
            .failures(&second)
            .into_iter()
            .partition(|Failure { case, .. }| did_not_load || is_among(first, case));
        if failures.is_empty() {
            let tests = first.iter().chain(&once).filter(|Failure { case, .. }| {
                case.outcome == TestOutcome::Failed || self.tested.report.is_none()
            });
            let name = |Failure { case, .. }: &Failure| {
                if case.outcome == TestOutcome::Failed {
                    case.identity.to_string()
                } else {
                    "the first run failed".into()
                }
            };
            return Ok(self.without_failures(&second, &tests.map(name).collect::<Vec<_>>()).into());
        }
        let all_ran = second.whole_report().is_some_and(|report| self.missing(report).is_empty());
        let (accepted, failures): (Vec<_>, Vec<_>) =
            failures.into_iter().partition(|failed| self.is_accepted(failed));
        match failures.is_empty() {
            true if all_ran => Ok(Conclusion::passed(format!(
                "only {} that the owner accepted failed",
                counted(accepted.len(), "change")
            ))
            .into()),
            true => Ok(Conclusion::not_done(
                "with the changes that the owner accepted, the other tests do not all run",
            )
            .into()),
            false => self.blame(failures).await,
        }
    }

    fn is_accepted(&self, Failure { case, test }: &Failure) -> bool {
        let is_named = |path: &str| {
            case.identity.file == path
                || case.identity.name.starts_with(path)
                || (case.outcome == TestOutcome::Broken && case.output.contains(path))
        };
        match test {
            Some(test) => self.context.accepted.covers(test),
            None => self.context.accepted.places.iter().any(|(path, _)| is_named(&path.text())),
        }
    }

    /// Keeps the failures that are not the scratch copy's fault. The candidate's own tests passed in
    /// the working tree, so one of them that fails in the copy needs something that the copy lacks.
    async fn blame(&self, mut failures: Vec<Failure>) -> Result<Found<Replayed>> {
        let control = self
            .attempt(
                "running the new tests in the scratch copy, to rule it out as the cause",
                &Tree::new(),
            )
            .await?;
        let is_faithful = control.trouble().is_none()
            && control.whole_report().map_or(control.passed(), |report| {
                report.failures().next().is_none()
                    && (control.passed() || self.missing(report).is_empty())
            });
        if !is_faithful {
            let cases = control.whole_report().into_iter().flat_map(|report| &report.cases);
            let passing: BTreeSet<_> = cases
                .filter(|case| case.outcome == TestOutcome::Passed)
                .map(|case| &case.identity)
                .collect();
            failures.retain(|Failure { case, .. }| passing.contains(&case.identity));
        }
        if failures.is_empty() {
            return Ok(Conclusion::not_done(
                "the new tests fail in a scratch copy too, so they need something that it lacks",
            )
            .into());
        }
        let restored = self.tree.keys().cloned().collect();
        Ok(Found {
            conclusion: Conclusion::failed("the baseline's tests fail against the new code"),
            facts: Replayed { failures, restored, is_complete: is_faithful, canary: None },
        })
    }
}
