//! Runs mutants, within a budget of time.

use crate::analysis::functions::Function;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::engine::runner::Selection;
use crate::experiments::proof::Proof;
use crate::experiments::trial::{Content, Tree};
use crate::experiments::{Context, TestedCheck, TrialResult, selection};
use crate::prelude::*;
use crate::reports::TestOutcome;

/// All trials together get this long, or as long as that many runs of the checks if that is more.
const BUDGET_MS: u64 = 10 * 60 * 1000;
const BUDGET_RUNS: u64 = 10;

/// A mutant hangs if it takes this many times as long as the code itself, and this much more.
const HANG_FACTOR: u64 = 3;
const HANG_MARGIN_MS: u64 = 15_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Caught,
    Survived,
    Unbuilt,
    Hung,
    /// The tests fail in a trial of the code as it is.
    Unknown,
}

/// The tests of some files, on the code as it is.
struct Control {
    check: String,
    files: BTreeSet<ProjectPath>,
    result: TrialResult,
}

pub(super) struct Bench<'a> {
    context: &'a Context<'a>,
    /// Has the files to be mutated, unchanged. A trial of it builds as much as one of a mutant.
    sound: Tree,
    controls: Vec<Control>,
    left_ms: u64,
}

impl<'a> Bench<'a> {
    pub(super) fn new(context: &'a Context<'a>, functions: &[Function]) -> Self {
        let file = |it: &Function| (it.source().path.clone(), content(&it.source().text));
        let checks = context.checks.iter().map(|it| it.result.finished.outcome.duration_ms);
        let left_ms = BUDGET_MS.max(BUDGET_RUNS * checks.sum::<u64>());
        Self { context, sound: functions.iter().map(file).collect(), controls: Vec::new(), left_ms }
    }

    pub(super) fn has_time(&self) -> bool {
        self.left_ms > 0
    }

    /// The checks that could notice a change to `function`.
    pub(super) fn checks(&self, function: &Function) -> Vec<&'a TestedCheck<'a>> {
        let may_notice =
            |it: &&TestedCheck| it.set_aside.is_none() && it.may_run(&function.source().path);
        self.context.checks.iter().filter(may_notice).collect()
    }

    /// The trial in which a whole check failed on the code as it is.
    pub(super) fn failed_control(&self) -> Option<&TrialResult> {
        let whole = self.controls.iter().filter(|it| it.files.is_empty());
        whole.map(|it| &it.result).find(|result| !result.all_pass())
    }

    /// Runs the tests with `text` in place of the file of `function`. Those near it go first, and
    /// it survives only if every check then passes whole.
    pub(super) async fn run(
        &mut self,
        function: &Function<'_>,
        text: &str,
        purpose: &str,
    ) -> Result<Fate> {
        let mut tree = self.sound.clone();
        tree.insert(function.source().path.clone(), content(text));
        let mut fate = Fate::Survived;
        for tested in self.checks(function) {
            let near = selection::files_near(self.context, tested, function);
            let near = Some(selection::if_quicker(tested, near)).filter(|it| !it.is_everything());
            for selection in near.into_iter().chain([Selection::default()]) {
                match self.attempt(tested, &tree, &selection, purpose).await? {
                    Fate::Survived => {}
                    Fate::Unknown if selection.is_everything() => fate = Fate::Unknown,
                    // These tests may need the others.
                    Fate::Unknown => {}
                    noticed => return Ok(noticed),
                }
            }
        }
        Ok(fate)
    }

    /// Whether the trials of any check load the file of `function`.
    pub(super) async fn loads(&self, function: &Function<'_>) -> Result<bool> {
        for tested in self.checks(function) {
            let Some(result) = self.control(tested, &Selection::default()) else { continue };
            let proof = Proof { context: self.context, tested, tree: &self.sound, result };
            if proof.loads_any(&[&function.source().path], &Selection::default()).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn attempt(
        &mut self,
        tested: &TestedCheck<'_>,
        tree: &Tree,
        selection: &Selection,
        purpose: &str,
    ) -> Result<Fate> {
        let context = self.context;
        if self.control(tested, selection).is_none() {
            let purpose = "running the tests on the code as it is, to compare the mutants with";
            let trial = context.plan_trial(purpose, &self.sound, tested, selection);
            let result = self.spend(context.effects.trial(trial).await?);
            let (check, files) = (tested.check.id.clone(), selection.files.clone());
            self.controls.push(Control { check, files, result });
        }
        let Some(control) = self.control(tested, selection).filter(|it| it.all_pass()) else {
            return Ok(Fate::Unknown);
        };
        let mut trial = context.plan_trial(purpose, tree, tested, selection);
        let limit = HANG_FACTOR * control.run.finished.outcome.duration_ms + HANG_MARGIN_MS;
        trial.check.timeout_ms = trial.check.timeout_ms.min(limit);
        Ok(fate(&self.spend(context.effects.trial(trial).await?)))
    }

    fn control(&self, tested: &TestedCheck, selection: &Selection) -> Option<&TrialResult> {
        let is_it = |it: &&Control| it.check == tested.check.id && it.files == selection.files;
        self.controls.iter().find(is_it).map(|it| &it.result)
    }

    fn spend(&mut self, result: TrialResult) -> TrialResult {
        let runs = result.builds.iter().chain([&result.run]);
        let spent = runs.map(|run| run.finished.outcome.duration_ms).sum();
        self.left_ms = self.left_ms.saturating_sub(spent);
        result
    }
}

fn content(text: &str) -> Content {
    Content::Bytes(text.as_bytes().into())
}

fn fate(result: &TrialResult) -> Fate {
    let run = &result.run;
    match () {
        () if result.failed_build().is_some() => Fate::Unbuilt,
        () if run.trouble().is_some() => Fate::Hung,
        () if result.all_pass() => Fate::Survived,
        () if run.report.is_none() => Fate::Caught,
        () if run.whole_report().is_some_and(|it| it.count(TestOutcome::Failed) > 0) => {
            Fate::Caught
        }
        () => Fate::Unbuilt,
    }
}
