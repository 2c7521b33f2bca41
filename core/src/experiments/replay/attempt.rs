//! One run of the baseline's tests, and what its report says of them.

use super::Failure;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::ecosystems::runners::registry;
use crate::engine::runner::Selection;
use crate::experiments::inventory::Tally;
use crate::experiments::trial::Tree;
use crate::experiments::{Context, Test, TestedCheck, TrialResult};
use crate::prelude::*;
use crate::reports::{Case, Identity, TestOutcome};

pub(super) struct Attempt {
    pub(super) result: TrialResult,
    /// Of the baseline's tests.
    pub(super) tally: Tally,
    /// The known failures of the working tree: each one's name, and its test in the candidate.
    excused: BTreeSet<(String, usize)>,
}

impl Attempt {
    pub(super) async fn run(
        context: &Context<'_>,
        tested: &TestedCheck<'_>,
        purpose: &'static str,
        tree: &Tree,
        selection: &Selection,
    ) -> Result<Self> {
        let result =
            context.effects.trial(context.plan_trial(purpose, tree, tested, selection)).await?;
        let tally = |report| context.suite.before.tally(report, &|path| tested.may_run(path));
        let cases = tested.result.cases().zip(&tested.tally.places);
        let excused = cases.filter(|(case, _)| case.outcome == TestOutcome::Excused);
        let excused =
            excused.filter_map(|(case, &place)| Some((case.identity.name.clone(), place?)));
        let tally = result.run.whole_report().map(tally).unwrap_or_default();
        Ok(Self { tally, excused: excused.collect(), result })
    }

    /// Each case, with the number of its test.
    pub(super) fn cases(&self) -> impl Iterator<Item = (&Case, Option<usize>)> {
        let cases = self.result.run.whole_report().into_iter().flat_map(|report| &report.cases);
        cases.zip(self.tally.places.iter().copied())
    }

    /// A failing exit status that the report does not explain is one failure, of the whole run. A
    /// test that was marked as failing and now passes is none, nor is a known failure that has moved.
    pub(super) fn failures(&self, context: &Context) -> Vec<Failure> {
        let signs: Vec<_> = registry().quirks().flat_map(|it| it.unexpected_pass).collect();
        let is_fixed = |case: &Case| signs.iter().any(|sign| case.output.contains(*sign));
        let failed: Vec<_> = self.cases().filter(|(case, _)| case.outcome.is_failure()).collect();
        if failed.is_empty() && !self.result.run.passed() {
            let (identity, output) = (Identity::default(), self.result.run.output.clone());
            let case = Case { identity, outcome: TestOutcome::Broken, output, faults: 0 };
            return vec![Failure { case, place: None, test: None }];
        }
        let failure = |(case, place): (&Case, Option<usize>)| Failure {
            case: case.clone(),
            place,
            test: place.and_then(|index| context.suite.before.get(index)).cloned(),
        };
        let is_known = |case: &Case, place: Option<usize>| {
            let mut successors = place.into_iter().flat_map(|it| context.suite.successors(it));
            successors.any(|&now| self.excused.contains(&(case.identity.name.clone(), now)))
        };
        let counts = |&(case, place): &(&Case, _)| !is_fixed(case) && !is_known(case, place);
        failed.into_iter().filter(counts).map(failure).collect()
    }

    /// Whether what failed in another run was seen to pass in this one. A test is known by its
    /// place in the source, since its name may have a time or a random part.
    pub(super) fn passes(&self, failure: &Failure) -> bool {
        if failure.case.outcome == TestOutcome::Broken {
            return self.result.run.passed() && self.result.failed_build().is_none();
        }
        let is_same = |&(case, place): &(&Case, Option<usize>)| match failure.place {
            Some(_) => place == failure.place,
            None => case.identity == failure.case.identity,
        };
        let rows = || self.cases().filter(is_same).map(|(case, _)| case);
        // The very row, if it can be found again; else all the rows of its test.
        let is_found = rows().any(|row| row.identity == failure.case.identity);
        let wanted = rows().filter(|row| !is_found || row.identity == failure.case.identity);
        let seen: Vec<_> = wanted.map(|row| row.outcome).collect();
        seen.iter().any(|it| it.ran()) && !seen.iter().any(|it| it.is_failure())
    }

    pub(super) fn that_passed(&self) -> BTreeSet<usize> {
        let failed = self.result.run.whole_report().map(|report| self.tally.that_failed(report));
        self.tally.that_ran().filter(|test| failed.iter().all(|it| !it.contains(test))).collect()
    }

    /// The files of the tests that ran.
    pub(super) fn files(&self, context: &Context) -> BTreeSet<ProjectPath> {
        let tests = self.tally.that_ran().filter_map(|index| context.suite.before.get(index));
        tests.map(|test| test.path.clone()).collect()
    }

    /// The baseline's tests, each with whether it ran. None, if the report places no test.
    pub(super) fn tests(&self, context: &Context) -> Vec<(Test, bool)> {
        let is_told = self.tally.that_ran().next().is_some();
        let tests = context.suite.before.iter().filter(|_| is_told);
        tests.map(|(index, test)| (test.clone(), self.tally.ran(index) > 0)).collect()
    }
}
