//! Do the baseline's tests pass against the new code?
//!
//! A failure is reported only if it happens twice, and the candidate's own tests show that the
//! trial is not to blame.

mod affected;
mod attempt;
mod control;
mod loaded;
mod plan;

use self::attempt::Attempt;
use super::context::is_titled;
use super::trial::Tree;
use super::{CheckFacts, Conclusion, Context, Found, Test, TestedCheck, selection};
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::base::wording::{counted, some_of};
use crate::engine::Role;
use crate::engine::runner::Selection;
use crate::prelude::*;
use crate::reports::{Case, TestOutcome, TestReport};

#[derive(Default)]
pub(crate) struct Replayed {
    pub(crate) failures: Vec<Failure>,
    /// The files that were put back as they were at the baseline, if a test failed with them.
    pub(crate) restored: Vec<ProjectPath>,
    /// Every test of the baseline that had to run did, and each that failed is in `failures` or is
    /// accepted.
    pub(super) is_complete: bool,
    /// The files under review whose baseline version was seen to be loaded.
    vouched: BTreeSet<ProjectPath>,
    /// The baseline's tests, each with whether it ran. Empty if the report places none.
    tests: Vec<(Test, bool)>,
    /// The numbers of those that ran and did not fail.
    pub(super) that_passed: BTreeSet<usize>,
    /// What the failing tests became fails too when it runs alone.
    needs_company: bool,
}

/// A case that fails against the new code.
pub(crate) struct Failure {
    pub(crate) case: Case,
    /// The number of `test`.
    pub(super) place: Option<usize>,
    /// The baseline's test that it is, if that is known.
    pub(crate) test: Option<Test>,
}

impl Replayed {
    /// What the failures printed.
    pub(super) fn output(&self) -> Option<String> {
        let cases = self.failures.iter().map(|failure| failure.case.clone()).collect();
        TestReport { cases }.describe_failures()
    }

    pub(super) fn vouches_for(&self, path: &ProjectPath, title: Option<&str>) -> bool {
        let titled =
            || self.tests.iter().filter(|(test, _)| title.is_some_and(|it| is_titled(test, it)));
        // A finding in a helper is about a test of another file.
        let is_here = titled().any(|(test, _)| test.path == *path);
        let mut meant = titled().filter(|(test, _)| !is_here || test.path == *path);
        self.vouched.contains(path) && meant.all(|&(_, ran)| ran)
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
    let not_needed = |why| {
        Ok(Found::new(
            Conclusion::not_needed(why),
            Replayed { is_complete: true, ..Replayed::default() },
        ))
    };
    let tree = &plan::restored_tree(context);
    if tree.is_empty() {
        return not_needed(match context.accepted.files.is_empty() {
            true => "no test-side file changed",
            false => "the test-side files that changed are accepted",
        });
    }
    let Some(selection) = affected::tests(context, tested, tree) else {
        return not_needed("the change leaves the baseline's tests as they were");
    };
    let cleaned = &plan::cleaned_tree(context, tested).await;
    let replay = Replay { context, tested, tree, cleaned, selection: &selection };
    let found = replay.run_in_company().await?;
    // The tests may need a file that they write to and cannot make, such as a database.
    match found.inconclusive.is_some() && !cleaned.is_empty() {
        true => Replay { cleaned: &Tree::new(), ..replay }.run_in_company().await,
        false => Ok(found),
    }
}

struct Replay<'a> {
    context: &'a Context<'a>,
    tested: &'a TestedCheck<'a>,
    tree: &'a Tree,
    /// What each of its trials goes without.
    cleaned: &'a Tree,
    selection: &'a Selection,
}

impl<'a> Replay<'a> {
    /// Runs the selected tests, and all of them if those do not work alone.
    async fn run_in_company(&self) -> Result<Found<Replayed>> {
        let found = self.run().await?;
        match found.facts.needs_company && !self.selection.is_everything() {
            true => Replay { selection: &Selection::default(), ..*self }.run().await,
            false => Ok(found),
        }
    }

    async fn run(&self) -> Result<Found<Replayed>> {
        let purpose = "replaying the baseline's tests against the new code";
        let first = self.attempt(purpose, self.tree, self.selection).await?;
        if let Some(trouble) = first.result.run.trouble() {
            return Ok(Found::inconclusive(trouble, &first.result));
        }
        let (accepted, mut failures): (Vec<_>, Vec<_>) =
            first.failures(self.context).into_iter().partition(|it| self.is_accepted(it));
        if failures.is_empty() {
            return self.conclude(&first, accepted.len(), &[]).await;
        }
        let second = self.try_again(&failures).await?;
        if let Some(trouble) = second.result.run.trouble() {
            return Ok(Found::inconclusive(trouble, &second.result));
        }
        let flaky: Vec<_> = failures.extract_if(.., |it| second.passes(it)).collect();
        // What did not load the first time has only the second result.
        let is_new = |it: &Failure| !first.passes(it) && !self.is_accepted(it);
        if failures.is_empty() {
            failures.extend(second.failures(self.context).into_iter().filter(is_new));
        }
        match failures.is_empty() {
            true => self.conclude(&second, accepted.len(), &flaky).await,
            false => self.blame(&first, failures).await,
        }
    }

    async fn attempt(
        &self,
        purpose: &'static str,
        tree: &Tree,
        selection: &Selection,
    ) -> Result<Attempt> {
        Attempt::run(self.context, self.tested, purpose, &self.clean(tree), selection).await
    }

    fn clean(&self, tree: &Tree) -> Tree {
        self.cleaned.clone().into_iter().chain(tree.clone()).collect()
    }

    /// Runs the tests that failed again. If they all pass alone, the others may be why they failed,
    /// so the whole replay is repeated.
    async fn try_again(&self, failures: &[Failure]) -> Result<Attempt> {
        let purpose = "trying again what failed, in case it is flaky";
        let tests = failures.iter().map(|it| it.test.as_ref());
        if let Some(alone) = selection::only(self.context, self.tested, self.tree, tests) {
            let attempt = self.attempt(purpose, self.tree, &alone).await?;
            if !failures.iter().any(|it| attempt.passes(it)) {
                return Ok(attempt);
            }
        }
        self.attempt(purpose, self.tree, self.selection).await
    }

    /// What a run shows in which nothing failed, but for some `accepted` changes. The `flaky` tests
    /// failed in another.
    async fn conclude(
        &self,
        attempt: &Attempt,
        accepted: usize,
        flaky: &[Failure],
    ) -> Result<Found<Replayed>> {
        let ran = attempt.cases().filter(|(case, _)| case.outcome.ran()).count();
        let mut detail = match (self.gap(attempt).await?, &attempt.result.run.report) {
            (Some(_), _) if accepted > 0 => {
                let why =
                    "with the changes that the owner accepted, the other tests do not all run";
                return Ok(Conclusion::not_done(why).into());
            }
            (Some(why), _) => return Ok(Found::inconclusive(why, &attempt.result)),
            _ if accepted > 0 => {
                format!("only {} that the owner accepted failed", counted(accepted, "change"))
            }
            (None, None) => {
                "the baseline's tests pass against the new code, going by the exit status".into()
            }
            (None, Some(_)) => {
                format!("{} of the baseline passed against the new code", counted(ran, "test"))
            }
        };
        let name = |Failure { case, .. }: &Failure| match case.outcome {
            TestOutcome::Broken => "the first run failed".into(),
            _ => case.identity.to_string(),
        };
        if !flaky.is_empty() {
            detail += &format!("; flaky: {}", some_of(&Vec::from_iter(flaky.iter().map(name))));
        }
        let mut replayed = self.completed(attempt, false).await?;
        // A test that failed, accepted or not, says nothing for the helpers and data that it reads.
        if accepted > 0 {
            replayed.vouched.retain(|path| self.context.change.layout.role(path) != Role::Support);
        }
        Ok(Found::new(Conclusion::passed(detail), replayed))
    }

    async fn completed(&self, attempt: &Attempt, differs: bool) -> Result<Replayed> {
        let (vouched, tests) = (self.vouched(attempt, differs).await?, attempt.tests(self.context));
        let that_passed = attempt.that_passed();
        Ok(Replayed { is_complete: true, vouched, tests, that_passed, ..Replayed::default() })
    }

    /// Why `attempt` does not show all that was asked of it.
    async fn gap(&self, attempt: &Attempt) -> Result<Option<String>> {
        Ok(match &attempt.result.run.report {
            _ if attempt.result.failed_build().is_some() => {
                Some("an earlier check fails with the baseline's tests".into())
            }
            None => None,
            Some(Err(unreadable)) => Some(format!("the run {unreadable}")),
            Some(Ok(report)) => match self.missing(attempt).await?.as_slice() {
                [] if report.cases.is_empty() => Some("no test of the baseline ran".into()),
                [] => None,
                names => {
                    Some(format!("these tests of the baseline did not run: {}", some_of(names)))
                }
            },
        })
    }

    /// The baseline's tests that were asked for and live on in this check, but did not run.
    async fn missing(&self, attempt: &Attempt) -> Result<Vec<&'a str>> {
        let (suite, Selection { files, .. }) = (self.context.suite, self.selection);
        let is_missing = |&(index, test): &(usize, &Test)| {
            (files.is_empty() || files.contains(&test.path))
                && suite.successors(index).iter().any(|&now| self.tested.tally.ran(now) > 0)
                && attempt.tally.ran(index) == 0
                && !self.context.may_differ(test)
        };
        let mut missing: Vec<_> = suite.before.iter().filter(is_missing).collect();
        // The change may have lifted a test's skip. If it was the trial that skipped the old test,
        // it skips the new one too.
        let skips_itself = |&(index, test): &(usize, &Test)| {
            test.declared.is_conditional && attempt.tally.skipped(index) > 0
        };
        if !missing.is_empty() && missing.iter().all(skips_itself) {
            let control = self.control(missing.iter().map(|&(index, _)| Some(index))).await?;
            let within = |path: &ProjectPath| self.tested.may_run(path);
            let now = control
                .result
                .run
                .whole_report()
                .map(|it| suite.after.tally(it, &within))
                .unwrap_or_default();
            missing
                .retain(|&(index, _)| suite.successors(index).iter().all(|&it| now.ran(it) == 0));
        }
        Ok(missing.into_iter().map(|(_, test)| test.declared.name.as_str()).collect())
    }

    fn is_accepted(&self, Failure { case, test, .. }: &Failure) -> bool {
        let is_named = |path: &str| {
            case.identity.file == path
                || case.identity.name.starts_with(path)
                || (case.outcome == TestOutcome::Broken && case.output.contains(path))
        };
        match test {
            Some(test) => self.context.may_fail(test, self.tree),
            // A case that ran and cannot be placed may be any test of its file.
            None => self.context.accepted.findings.iter().any(|it| {
                (it.shows_whole_file() || !case.outcome.ran()) && is_named(&it.path.text())
            }),
        }
    }
}
