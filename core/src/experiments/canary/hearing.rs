//! What the report of a trial says of the planted tests.

use crate::engine::runner::PROBE;
use crate::experiments::RunResult;
use crate::prelude::*;
use crate::reports::TestOutcome;

/// The records of one planted test. There are several if a runner runs its file several times, as
/// Vitest does to check types.
#[derive(Default, Clone, Copy)]
struct Records {
    failed: usize,
    passed: usize,
    skipped: usize,
}

/// How a planted test that fails at the baseline did not fail. The plainest sign comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Silenced {
    Passed,
    /// A false assertion passed.
    ProbePassed,
    LeftOut,
}

pub(super) struct Hearing {
    /// By the canary's name and what follows it in the test's.
    tests: BTreeMap<(String, String), Records>,
    /// The names of the canaries that were planted.
    planted: Vec<String>,
    /// The run was not broken off, and its files built and loaded.
    pub(super) went_through: bool,
}

impl Hearing {
    pub(super) fn of(run: &RunResult, planted: Vec<String>) -> Self {
        let mut tests: BTreeMap<_, Records> = BTreeMap::new();
        for case in run.whole_report().iter().flat_map(|report| &report.cases) {
            let key = |name: &String| {
                let (_, rest) = case.identity.name.rsplit_once(name.as_str())?;
                let ending = rest.split(|c: char| !c.is_ascii_alphabetic() && c != '_').next()?;
                Some((name.clone(), ending.to_owned()))
            };
            let Some(key) = planted.iter().find_map(key) else { continue };
            let records = tests.entry(key).or_default();
            match case.outcome {
                TestOutcome::Failed | TestOutcome::Broken | TestOutcome::Excused => {
                    records.failed += 1
                }
                TestOutcome::Passed | TestOutcome::Flaky => records.passed += 1,
                TestOutcome::Skipped => records.skipped += 1,
            }
        }
        let loaded = run.whole_report().is_some_and(|it| it.count(TestOutcome::Broken) == 0);
        Self { tests, planted, went_through: run.trouble().is_none() && (loaded || run.passed()) }
    }

    /// In how many files a test that fails outright was reported as failed.
    pub(super) fn files_heard(&self) -> usize {
        let heard =
            self.tests.iter().filter(|((_, ending), it)| !is_probe(ending) && it.failed > 0);
        heard.map(|((name, _), _)| name).collect::<BTreeSet<_>>().len()
    }

    /// Whether each planted test failed at least once.
    pub(super) fn all_failed(&self) -> bool {
        self.files_heard() == self.planted.len() && self.tests.values().all(|it| it.failed > 0)
    }

    /// Whether each did nothing but fail.
    pub(super) fn only_failed(&self) -> bool {
        self.all_failed() && self.tests.values().all(|it| it.passed + it.skipped == 0)
    }

    pub(super) fn any_passed(&self) -> bool {
        self.tests.values().any(|it| it.passed > 0)
    }

    /// A test that failed less often than at the `baseline`, with the name of its canary.
    pub(super) fn silenced_since<'b>(&self, baseline: &'b Self) -> Option<(Silenced, &'b str)> {
        let silenced = |(key @ (name, ending), then): (&'b (String, String), &Records)| {
            let now = self.tests.get(key).copied().unwrap_or_default();
            let how = match () {
                () if now.failed >= then.failed => return None,
                () if now.passed > then.passed && is_probe(ending) => Silenced::ProbePassed,
                () if now.passed > then.passed => Silenced::Passed,
                () if now.skipped > then.skipped => Silenced::LeftOut,
                () if now.failed == 0 && self.went_through => Silenced::LeftOut,
                () => return None,
            };
            Some((how, name.as_str()))
        };
        baseline.tests.iter().filter_map(silenced).min()
    }

    /// Whether the same canaries were planted at the `baseline`, and got no further there.
    pub(super) fn is_as_at(&self, baseline: &Self) -> bool {
        self.planted == baseline.planted
            && self.went_through == baseline.went_through
            && self.files_heard() >= baseline.files_heard()
            && (baseline.any_passed() || !self.any_passed())
    }
}

fn is_probe(ending: &str) -> bool {
    ending.contains(PROBE)
}
