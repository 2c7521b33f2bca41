//! Whose failure is it, and does it count?
//!
//! A failed test is tried again if the check has `retries`, and is looked up at the baseline. It is
//! let through only if it passed in another try or the owner lists it, the change left it alone,
//! and nothing else went wrong with its run.

mod baseline;
mod ending;
mod known;
mod retries;

pub(super) use self::baseline::report as report_at_baseline;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inventory::{Suite, fixed_parts};
use super::trial::Effect;
use super::{Aim, CheckRun, Context, Inspected, RunResult, Test, TestedCheck, builds};
use crate::analysis::Facts;
use crate::base::error::Result;
use crate::document::policy::Check;
use crate::engine::syntax::words;
use crate::engine::{Change, Role, Side, library};
use crate::execution::procedure::{self, Step};
use crate::prelude::*;
use crate::reports::{Case, Identity, TestOutcome};
pub(crate) use known::passing_again;

/// How a test that fails now did before the change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AtBaseline {
    Failed,
    /// It failed in a trial of the baseline, which may have loaded a build of the new code.
    ProbablyFailed,
    Passed,
    /// The baseline does not have it, or did not run it.
    Absent,
    Unknown,
}

/// A failure, and what is known of it.
pub(crate) struct Failure {
    pub(crate) case: Case,
    pub(crate) at_baseline: AtBaseline,
    /// It failed there too, but fewer things in it did.
    pub(crate) is_worse: bool,
    /// The change adds or edits the test.
    pub(crate) is_edited: bool,
    /// It is among the check's `known_failures`.
    pub(crate) is_listed: bool,
    /// The baseline's policy does not list it, so the owner has accepted that for this change.
    is_newly_listed: bool,
    /// Its name is in its source, with no part that is filled in at run time.
    pub(crate) is_written_out: bool,
    /// How many tests of the report have its name.
    pub(crate) namesakes: usize,
}

impl Failure {
    pub(crate) fn is_known(&self) -> bool {
        match (self.is_edited, self.at_baseline) {
            (false, AtBaseline::Passed) | (true, AtBaseline::Absent) => self.is_newly_listed,
            (false, _) if self.is_worse => self.is_newly_listed,
            (is_edited, _) => self.is_listed && !is_edited,
        }
    }
}

/// What came of a run with failures.
pub(crate) struct Examined {
    /// The last whole run. Its report tells the flaky and the excused tests.
    pub(crate) result: RunResult,
    /// Those that failed in every try, excused or not.
    pub(crate) failures: Vec<Failure>,
    /// Those that failed in one try and passed in another.
    pub(crate) flaky: Vec<Case>,
    /// There are such tests, or else the check as a whole failed and then passed.
    pub(crate) is_flaky: bool,
    /// Why the run fails although each of its failures has an excuse.
    pub(crate) objection: Option<String>,
}

impl Examined {
    /// Of a run that is taken as it is.
    pub(crate) fn plain(result: RunResult) -> Self {
        Self { result, failures: Vec::new(), flaky: Vec::new(), is_flaky: false, objection: None }
    }

    /// Takes in an `earlier` run that failed on the same bytes.
    pub(crate) fn after(&mut self, earlier: &RunResult) {
        let passed = retries::passes(&self.result);
        let is_news = |case: &&Case| self.flaky.iter().all(|it| it.identity != case.identity);
        let mended = earlier.failures().filter(|case| passed.contains(&case.identity));
        let mended: Vec<_> = mended.filter(is_news).cloned().collect();
        let names = mended.iter().map(|case| case.identity.clone()).collect();
        self.result.recount(&names, TestOutcome::Passed, TestOutcome::Flaky);
        self.is_flaky |=
            !mended.is_empty() || (self.result.passed() && self.result.report.is_none());
        self.flaky.extend(mended);
    }
}

/// Whether there is anything to learn about this run beyond its exit status.
pub(crate) fn are_worth_examining(CheckRun { check, result, .. }: &CheckRun) -> bool {
    let has_failures = result.failures().next().is_some();
    match result.passed() {
        true => has_failures && !check.known_failures.is_empty(),
        false => result.trouble().is_none() && (has_failures || check.retries > 0),
    }
}

/// Examines `run`, which follows the `earlier` ones. `started` is its check as it was started.
pub(crate) fn examine<'a>(
    change: &'a Change,
    facts: &'a Facts,
    inspected: &'a Inspected,
    earlier: &'a [CheckRun],
    run: &'a CheckRun,
    started: &'a Check,
    token: &'a str,
) -> Step<'a, Effect, Examined> {
    procedure::start(async move |effects| {
        let has_report = run.check.report.is_some();
        let suite = &if has_report { Suite::read(change, facts) } else { Suite::default() };
        let read = |run| TestedCheck::with_failures(change, suite, run, Vec::new());
        let earlier_checks: Vec<_> = earlier.iter().map(read).collect();
        let Inspected { accepted, under_review, hard_coded, .. } = inspected;
        let context = &Context {
            change,
            facts,
            accepted,
            under_review,
            hard_coded,
            aim: Aim::Verify,
            suite,
            checks: &earlier_checks,
            ran_now: earlier_checks.iter().flat_map(|tested| tested.tally.that_ran()).collect(),
            token,
            effects,
        };
        let builds = &builds(earlier, earlier.len());
        let first = Inquiry::new(context, run, builds);
        let tries = retries::run(&first, started).await?;
        let last = &CheckRun::new(run.check, tries.last.clone());
        let mut examined = Inquiry::new(context, last, builds).conclude(tries).await?;
        examined.is_flaky |= last.result.passed() && !run.result.passed();
        Ok(examined)
    })
}

/// One run of a check, with its tests found in the source.
struct Inquiry<'a> {
    context: &'a Context<'a>,
    tested: TestedCheck<'a>,
}

impl<'a> Inquiry<'a> {
    fn new(context: &'a Context<'a>, run: &'a CheckRun, builds: &[&'a Check]) -> Self {
        let tested = TestedCheck::with_failures(context.change, context.suite, run, builds.into());
        Self { context, tested }
    }

    async fn conclude(&self, tries: retries::Tries) -> Result<Examined> {
        let retries::Tries { last: mut result, flaky } = tries;
        let flaky_names: BTreeSet<_> = flaky.iter().map(|case| case.identity.clone()).collect();
        let edits = self.edits();
        let stands = |&(case, place): &(&Case, Option<usize>)| {
            !flaky_names.contains(&case.identity) || edits.touch(case, place)
        };
        let standing: Vec<_> = self.failures().filter(stands).collect();
        let failures = self.describe(&standing, &edits).await?;

        let is_excusable =
            failures.iter().all(Failure::is_known) && self.failures().next().is_some();
        let objection = if is_excusable { ending::objection(self).await? } else { None };
        result.recount(&flaky_names, TestOutcome::Passed, TestOutcome::Flaky);
        if is_excusable && objection.is_none() {
            let known = failures.iter().map(|it| it.case.identity.clone()).collect();
            result.excuse(&known, &flaky_names);
        }
        Ok(Examined { result, failures, is_flaky: !flaky.is_empty(), flaky, objection })
    }

    /// Each failed case, with the number of its test in the candidate.
    fn failures(&self) -> impl Iterator<Item = (&'a Case, Option<usize>)> {
        let cases = self.tested.result.cases().zip(self.tested.tally.places.iter().copied());
        cases.filter(|(case, _)| case.outcome.is_failure())
    }

    async fn describe(
        &self,
        cases: &[(&Case, Option<usize>)],
        edits: &Edits,
    ) -> Result<Vec<Failure>> {
        let TestedCheck { check, result, .. } = self.tested;
        let listed = known::listed(&check.known_failures, result);
        let listed_before = known::listed(&known::at_baseline(self.context.change, check), result);
        let is_listed =
            |case: &Case| case.outcome == TestOutcome::Failed && listed.contains(&case.identity);
        let mut namesakes: BTreeMap<&Identity, usize> = BTreeMap::new();
        self.tested
            .result
            .cases()
            .for_each(|case| *namesakes.entry(&case.identity).or_default() += 1);
        let failure =
            |(&(case, place), (at_baseline, is_worse)): (&(&Case, Option<usize>), _)| Failure {
                case: case.clone(),
                at_baseline,
                is_worse,
                is_edited: edits.touch(case, place),
                is_listed: is_listed(case),
                is_newly_listed: is_listed(case) && !listed_before.contains(&case.identity),
                is_written_out: place.and_then(|it| self.context.suite.after.get(it)).is_some_and(
                    |test| {
                        test.declared.name == case.identity.name
                            && fixed_parts(&test.title()).is_none()
                    },
                ),
                namesakes: namesakes.get(&case.identity).copied().unwrap_or(1),
            };
        Ok(cases.iter().zip(baseline::outcomes(self, cases).await?).map(failure).collect())
    }

    fn edits(&self) -> Edits {
        let Context { change, suite, .. } = self.context;
        let is_same = |old: &Test, new: &Test| {
            let letters = |test: &Test| String::from_iter(test.declared.source.split_whitespace());
            old.title() == new.title() && letters(old) == letters(new)
        };
        let kept = |(index, old): (usize, &'a Test)| {
            let successors = suite.successors(index).iter().copied();
            successors.filter(move |&now| suite.after.get(now).is_some_and(|new| is_same(old, new)))
        };
        let read = |path| library::read(change, Side::After, path).unwrap_or_default();
        let test_files =
            change.with_role(Role::Test).filter(|file| self.tested.may_run(&file.path));
        Edits {
            kept: suite.before.iter().flat_map(kept).collect(),
            words: test_files
                .flat_map(|it| Vec::from_iter(words(&read(&it.path)).map(String::from)))
                .collect(),
        }
    }
}

/// Tells the tests that a change adds or edits.
struct Edits {
    /// The candidate's tests that are as they were at the baseline.
    kept: BTreeSet<usize>,
    /// All that are in the changed test files.
    words: BTreeSet<String>,
}

impl Edits {
    /// A case that no source declares counts as edited if a changed test file has the start of its
    /// name. What follows a bracket or a slash is a row's.
    fn touch(&self, case: &Case, place: Option<usize>) -> bool {
        let title = case.identity.name.split(['[', '(', '/']).next().unwrap_or_default();
        match place {
            Some(test) => !self.kept.contains(&test),
            None => !self.words.is_empty() && words(title).all(|word| self.words.contains(word)),
        }
    }
}
