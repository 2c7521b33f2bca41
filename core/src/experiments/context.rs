//! What every experiment is given.

use super::inventory::{Suite, Tally};
use super::invocation::{self, Invocation};
use super::trial::{self, Effect, Tree, Trial};
use super::{AcceptedChanges, CheckRun, RunResult, Test};
use crate::analysis::Facts;
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::engine::Change;
use crate::engine::runner::Selection;
use crate::execution::procedure::Effects;
use crate::prelude::*;
use crate::reports::TestReport;

/// What the experiments on all checks share.
pub(super) struct Context<'a> {
    pub(super) change: &'a Change<'a>,
    pub(super) facts: &'a Facts,
    pub(super) accepted: &'a AcceptedChanges,
    pub(super) under_review: &'a BTreeSet<ProjectPath>,
    pub(super) hard_coded: &'a HardCoded,
    pub(super) aim: Aim,
    pub(super) suite: &'a Suite,
    /// The checks that ran, optional ones and linters included.
    pub(super) checks: &'a [TestedCheck<'a>],
    /// The candidate's tests that ran in any check.
    pub(super) ran_now: BTreeSet<usize>,
    /// A word of letters that the candidate's code cannot predict.
    pub(super) token: &'a str,
    pub(super) effects: &'a Effects<Effect>,
}

impl Context<'_> {
    /// Whether the baseline's test, or one that took its place, ran in the working tree.
    pub(super) fn still_runs(&self, test: usize) -> bool {
        self.suite.successors(test).iter().any(|successor| self.ran_now.contains(successor))
    }

    /// The trial that runs `selection` of a check's tests on `tree`.
    pub(super) fn plan_trial(
        &self,
        purpose: &str,
        tree: &Tree,
        tested: &TestedCheck,
        selection: &Selection,
    ) -> Trial {
        let files = trial::overlay(self.change, tree);
        let check = invocation::for_scratch(&files, tested.check, selection);
        let builds = tested.builds.iter().map(|&build| build.clone()).collect();
        Trial { purpose: purpose.into(), tree: tree.clone(), builds, check }
    }
}

/// What the inspection tells the experiments.
#[derive(Debug, Default)]
pub struct Inspected {
    pub accepted: AcceptedChanges,
    /// The files with a finding that a replay could settle.
    pub under_review: BTreeSet<ProjectPath>,
    pub hard_coded: HardCoded,
    /// The ids of the checks that the change itself brings. They can fail it, and vouch for nothing.
    pub added_checks: BTreeSet<String>,
}

/// The rote answers that reading the change found.
#[derive(Debug, Default)]
pub struct HardCoded {
    pub is_any_open: bool,
    /// The lines of those that the owner accepted.
    pub accepted: BTreeSet<(ProjectPath, u32)>,
}

/// What the experiments are run for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Verify,
    /// Only to see whether the tests would notice if the change were wrong.
    Prove,
}

/// Whether a finding's `title`, which may start with suites, is that of `test`.
pub(super) fn is_titled(test: &Test, title: &str) -> bool {
    let start = title.strip_suffix(&test.declared.name);
    start.is_some_and(|start| !start.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
}

/// The check that an experiment is about, as it ran in the working tree.
pub(super) struct TestedCheck<'a> {
    pub(super) check: &'a Check,
    /// The earlier checks that may build what it needs.
    builds: Vec<&'a Check>,
    pub(super) result: &'a RunResult,
    /// Its report, if that is whole and holds no failure.
    pub(super) report: Option<&'a TestReport>,
    pub(super) invocation: Option<Invocation>,
    /// What the report says of the candidate's tests.
    pub(super) tally: Tally,
    /// Why it gets no experiments, if it gets none.
    pub(super) set_aside: Option<&'static str>,
}

impl<'a> TestedCheck<'a> {
    pub(super) fn new(
        change: &Change,
        suite: &Suite,
        run: &'a CheckRun,
        builds: Vec<&'a Check>,
    ) -> Self {
        let CheckRun { check, result, .. } = run;
        let report = result.whole_report().filter(|report| report.failures().next().is_none());
        let invocation = Invocation::of(check, change.trees);
        let mut tested = Self {
            check,
            builds,
            result,
            report,
            invocation,
            tally: Tally::default(),
            set_aside: None,
        };
        if let Some(report) = report {
            tested.tally = suite.after.tally(report, &|path| tested.may_run(path));
        }
        tested
    }

    /// The same for a run that may have failed. Its tally counts the failures too.
    pub(super) fn with_failures(
        change: &Change,
        suite: &Suite,
        run: &'a CheckRun,
        builds: Vec<&'a Check>,
    ) -> Self {
        let tested = Self::new(change, suite, run, builds);
        match run.result.whole_report().filter(|_| tested.report.is_none()) {
            Some(report) => {
                Self { tally: suite.after.tally(report, &|path| tested.may_run(path)), ..tested }
            }
            None => tested,
        }
    }

    /// The files that hold a test of its report.
    pub(super) fn reported_files<'s>(&self, suite: &'s Suite) -> BTreeSet<&'s ProjectPath> {
        let places = self.tally.places.iter().flatten();
        places.filter_map(|&test| Some(&suite.after.get(test)?.path)).collect()
    }

    /// Whether the tests in this file could be the check's.
    pub(super) fn may_run(&self, path: &ProjectPath) -> bool {
        path.is_within(&self.check.cwd)
            && self
                .invocation
                .as_ref()
                .is_none_or(|invocation| invocation.started.trials.reads(path))
    }
}
