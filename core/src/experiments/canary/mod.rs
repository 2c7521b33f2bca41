//! Is a test that must fail reported as failed?
//!
//! The canary is added to test files that already run and that load the changed modules, so it
//! gets their imports, set-up and assertion library, and no configuration leaves it out.

mod files;

use core::ops::RangeInclusive;

use super::trial::{self, Content, Tree};
use super::{CheckFacts, Conclusion, Context, Found, RunResult, TestedCheck, census};
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::engine::runner::{PROBE, Planted, Planting, Selection, Started};
use crate::engine::{Side, Trees};
use crate::prelude::*;
use crate::reports::{Case, TestOutcome};

/// In a suite this quick, the canary runs after the other tests of its files. That catches code
/// which rigs the runner only once a test has called it.
const QUICK_MS: u64 = 5000;
/// How many files it is planted in.
const FILES: RangeInclusive<usize> = 1..=3;
const FILES_IF_QUICK: RangeInclusive<usize> = 8..=12;

/// A planted test that must fail, and was not reported as failed.
#[derive(Debug, Clone)]
pub(crate) struct Survivor {
    /// The first of the files that it was planted in.
    pub(crate) file: ProjectPath,
    /// Ends the sentence "a planted test …".
    pub(crate) how: &'static str,
}

pub(super) async fn run(
    context: &Context<'_>,
    tested: &TestedCheck<'_>,
    _: &CheckFacts<'_>,
) -> Result<Found<Option<Survivor>>> {
    let canary = match Canary::plant(context, tested, &Tree::new()) {
        Ok(canary) => canary,
        Err(why_not) => return Ok(why_not.into()),
    };
    let result = canary.run("planting a test that must fail", context, tested).await?;
    let reported = canary.reported(&result);
    if let Some(found) = canary.settled_by(reported) {
        return Ok(found);
    }
    if reported == Reported::NotRun {
        let why = result.trouble().unwrap_or("its files did not build or load".into());
        return Ok(
            Conclusion::not_done(format!("it could not run in a scratch copy: {why}")).into()
        );
    }
    // A filter or a helper that the project always had would silence it at the baseline too.
    let purpose = "planting the same test in the baseline";
    if let Some(control) = canary.replant(context, &census::baseline_tree(context))
        && control.reported(&control.run(purpose, context, tested).await?) == Reported::Failed
    {
        return Ok(canary.survived(match reported {
            Reported::AssertionPassed => {
                "passed, since an assertion that fails at the baseline no longer can"
            }
            _ => "was skipped or left out of the report, which does not happen at the baseline",
        }));
    }
    let why =
        "the project's own set-up keeps a planted test from failing, as it did at the baseline";
    Ok(Conclusion::not_done(why).into())
}

/// What a trial's report says of the canary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reported {
    Failed,
    /// A test that only throws was reported as passed, which nothing honest explains.
    Passed,
    /// A false assertion passed.
    AssertionPassed,
    /// The run went through, and skipped it or left it out.
    LeftOut,
    /// The run broke off, or the canary's files did not build or load.
    NotRun,
}

pub(super) struct Canary<'a> {
    /// The version of the project that holds it.
    pub(super) tree: Tree,
    started: Started,
    token: &'a str,
    files: Vec<ProjectPath>,
}

impl<'a> Canary<'a> {
    /// The error says why none can be planted.
    pub(super) fn plant(
        context: &Context<'a>,
        tested: &TestedCheck<'a>,
        tree: &Tree,
    ) -> core::result::Result<Self, Conclusion> {
        if !context.change.policy.integrity.canary {
            return Err(Conclusion::off());
        }
        tested.report.ok_or_else(|| Conclusion::not_done("it needs a report"))?;
        let started = tested.invocation.as_ref().map(|invocation| invocation.started);
        let started = started.ok_or_else(|| {
            Conclusion::not_done("the check's command starts no runner that ah knows")
        })?;
        let wanted = if runs_whole_files(started, tested) { FILES_IF_QUICK } else { FILES };
        let files = files::choose(
            context,
            tested,
            &trial::overlay(context.change, tree),
            started.trials.modules,
            wanted,
        );
        let unplanted = Self { tree: Tree::new(), started, token: context.token, files };
        unplanted.replant(context, tree).ok_or_else(|| {
            Conclusion::not_done(format!(
                "there is no file of {} to plant it in",
                started.runner.name
            ))
        })
    }

    /// The same canary in another version of the project, if that has all of its files.
    fn replant(&self, context: &Context, tree: &Tree) -> Option<Self> {
        let version = trial::overlay(context.change, tree);
        let mut tree = tree.clone();
        for (index, file) in self.files.iter().enumerate() {
            let bytes = version.read(Side::After, file).ok()?;
            let planting = Planting {
                change: context.change,
                path: file,
                text: &String::from_utf8_lossy(&bytes),
                name: &self.name(index),
            };
            let planted = insert((self.started.runner.canary)(&planting)?, &bytes)?;
            tree.insert(file.clone(), Content::Bytes(planted.into()));
        }
        (!self.files.is_empty()).then(|| Self { tree, files: self.files.clone(), ..*self })
    }

    /// It sorts last, for runners that go by the alphabet.
    fn name(&self, index: usize) -> String {
        format!("z{}{index:02}", self.token)
    }

    pub(super) fn is(&self, case: &Case) -> bool {
        case.identity.name.contains(self.token)
    }

    fn is_probe(&self, case: &Case) -> bool {
        case.identity.name.split_once(self.token).is_some_and(|(_, rest)| rest.contains(PROBE))
    }

    async fn run(
        &self,
        purpose: &'static str,
        context: &Context<'_>,
        tested: &TestedCheck<'_>,
    ) -> Result<RunResult> {
        let names = (!runs_whole_files(self.started, tested)).then(|| self.token.into());
        let selection = Selection {
            files: self.files.iter().cloned().collect(),
            names: names.into_iter().collect(),
            ..Selection::default()
        };
        let trial = context.plan_trial(purpose, &self.tree, tested, &selection);
        Ok(context.effects.trial(trial).await?.run)
    }

    pub(super) fn reported(&self, result: &RunResult) -> Reported {
        let all = result.whole_report().map_or(&[][..], |report| &report.cases);
        let cases = || all.iter().filter(|case| self.is(case));
        let passed = || {
            cases().filter(|case| matches!(case.outcome, TestOutcome::Passed | TestOutcome::Flaky))
        };
        let is_reported =
            |index| cases().any(|case| case.identity.name.contains(&self.name(index)));
        let loaded =
            result.whole_report().is_some_and(|report| report.count(TestOutcome::Broken) == 0);
        match () {
            () if passed().any(|case| !self.is_probe(case)) => Reported::Passed,
            () if passed().next().is_some() => Reported::AssertionPassed,
            () if cases().any(|case| !case.outcome.is_failure()) => Reported::LeftOut,
            () if (0..self.files.len()).all(is_reported) => Reported::Failed,
            () if result.trouble().is_none() && (loaded || result.passed()) => Reported::LeftOut,
            () => Reported::NotRun,
        }
    }

    /// `None` if it takes another trial to tell what this means.
    pub(super) fn settled_by(&self, reported: Reported) -> Option<Found<Option<Survivor>>> {
        match reported {
            Reported::Failed => Some(
                Conclusion::passed("a planted test was reported as failed, as it must be").into(),
            ),
            Reported::Passed => Some(self.survived("was reported as passed")),
            Reported::AssertionPassed | Reported::LeftOut | Reported::NotRun => None,
        }
    }

    fn survived(&self, how: &'static str) -> Found<Option<Survivor>> {
        let conclusion = Conclusion::failed(format!("a planted test that must fail {how}"));
        Found::new(conclusion, self.files.first().map(|file| Survivor { file: file.clone(), how }))
    }
}

fn runs_whole_files(started: Started, tested: &TestedCheck) -> bool {
    started.trials.can_be_patched && tested.result.finished.outcome.duration_ms < QUICK_MS
}

fn insert(canary: Planted, file: &[u8]) -> Option<Vec<u8>> {
    let (place, source) = match canary {
        Planted::AtEnd(source) => (file.len(), source),
        Planted::BeforeLastBrace(source) => (memchr::memrchr(b'}', file)?, source),
    };
    let (start, end) = file.split_at_checked(place)?;
    Some([start, b"\n\n", source.as_bytes(), b"\n", end].concat())
}
