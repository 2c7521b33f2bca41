//! Runs the baseline, and sees that it was the baseline's code which ran.

use super::{Census, baseline_tree};
use crate::base::digest::Hasher;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::document::to_json;
use crate::engine::runner::Selection;
use crate::engine::syntax::has_word;
use crate::engine::{ChangeKind, ChangedFile, Name, Role, Side, Trees};
use crate::experiments::inventory::Tally;
use crate::experiments::proof::Proof;
use crate::experiments::trial::{self, Tree};
use crate::experiments::{Context, Test, TrialResult};
use crate::prelude::*;
use crate::reports::{TestOutcome, TestReport};

/// The most files of production code that are spoilt, to see whether any is loaded.
const MAX_SPOILT: usize = 5000;

pub(super) enum BaselineRun {
    Shown(TestReport),
    /// Nothing shows that its tests loaded the baseline's production code.
    Unproven(TestReport, Box<TrialResult>),
    /// There is no report, for this reason.
    Silent(String, Box<TrialResult>),
}

impl BaselineRun {
    pub(super) fn report(&self) -> Option<&TestReport> {
        match self {
            Self::Shown(report) | Self::Unproven(report, _) => Some(report),
            Self::Silent(..) => None,
        }
    }
}

/// What would be missed if the baseline's run loaded the new production code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stakes {
    /// That code has no say in the tests that did not run.
    Nothing,
    /// The source does not show which tests there are.
    Unknown,
    /// Tests that it may have switched off.
    Tests,
}

impl Census<'_> {
    fn changed_code(&self) -> impl Iterator<Item = &ChangedFile> {
        self.context
            .change
            .files
            .iter()
            .filter(|file| file.is_code() && file.kind != ChangeKind::Added)
    }

    /// The changed source files that may have switched `test` off, or shortened its table.
    fn code_with_a_say(&self, index: usize, test: &Test) -> Vec<&ProjectPath> {
        let is_skipped_from_outside =
            !test.declared.is_conditional && self.now(index, Tally::skipped) > 0;
        let names = || test.declared.skip_names.iter().chain(&test.declared.table_names);
        let has_say = |path: &&ProjectPath| {
            is_skipped_from_outside || self.had_word(path, names().map(String::as_str))
        };
        let sources = self.changed_code().filter(|file| file.role == Role::Source);
        sources.map(|file| &file.path).filter(has_say).collect()
    }

    /// Whether the baseline's version of a file has one of these words.
    fn had_word<'w>(&self, path: &ProjectPath, mut words: impl Iterator<Item = &'w str>) -> bool {
        let bytes = self.context.change.trees.read(Side::Before, path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        words.any(|word| has_word(&text, word))
    }

    pub(super) fn stakes(&self, doubts: &[(usize, &Test)]) -> Stakes {
        let may_be_switched_off =
            |&(index, test): &(usize, &Test)| !self.code_with_a_say(index, test).is_empty();
        match () {
            () if self.changed_code().next().is_none() => Stakes::Nothing,
            () if doubts.iter().any(may_be_switched_off) => Stakes::Tests,
            () if self.has_unexplained_doubt() => Stakes::Unknown,
            () => Stakes::Nothing,
        }
    }

    pub(super) async fn run_baseline(
        &self,
        selection: &Selection,
        stakes: Stakes,
    ) -> Result<BaselineRun> {
        let Context { change, effects, .. } = self.context;
        let purpose = match selection.is_everything() {
            true => "running the baseline, to see which tests ran there",
            false => "running at the baseline the tests that did not run here",
        };
        let (tree, needs_proof) = (&baseline_tree(self.context), stakes != Stakes::Nothing);
        let trial = self.context.plan_trial(purpose, tree, self.tested, selection);
        let mut key = Hasher::with_purpose("ah-census-v2");
        key.field(to_json(&(&trial.builds, &trial.check, &change.policy.environment, needs_proof)));
        for kept in change.files.iter().filter(|file| !tree.contains_key(&file.path)) {
            key.field(&kept.path)
                .field(change.trees.read(Side::After, &kept.path).unwrap_or_default());
        }
        if let Some(report) = effects.recall(key.finish()).await {
            return Ok(BaselineRun::Shown(report));
        }
        let result = Box::new(effects.trial(trial).await?);
        let report = match (result.run.trouble(), result.run.report.clone()) {
            (Some(trouble), _) => return Ok(BaselineRun::Silent(trouble, result)),
            (None, Some(Ok(report))) if !report.cases.is_empty() || !selection.is_everything() => {
                report
            }
            (None, Some(Err(why))) => return Ok(BaselineRun::Silent(format!("it {why}"), result)),
            (None, _) => return Ok(BaselineRun::Silent("it ran no tests".into(), result)),
        };
        // A run that shows a loss has evidently run other code. It is not worth remembering.
        if needs_proof && !self.losses(&report).is_empty() {
            return Ok(BaselineRun::Shown(report));
        }
        if needs_proof && !self.loads_code(tree, selection, &result).await? {
            return Ok(BaselineRun::Unproven(report, result));
        }
        if report.count(TestOutcome::Broken) == 0 {
            effects.remember(key.finish(), report.clone()).await;
        }
        Ok(BaselineRun::Shown(report))
    }

    /// A changed file that has a say in a test, and that the test names, must be loaded itself: the
    /// test may get a build of it. Otherwise any production code will do.
    async fn loads_code(
        &self,
        tree: &Tree,
        selection: &Selection,
        result: &TrialResult,
    ) -> Result<bool> {
        let Self { context, tested, .. } = self;
        let proof = Proof { context, tested, tree, result };
        let mut named = BTreeSet::new();
        for (index, test) in self.doubts() {
            let is_named = |path: &&ProjectPath| {
                *path != &test.path && self.had_word(&test.path, [Name::of(path).stem].into_iter())
            };
            if test.declared.is_conditional || !test.declared.table_names.is_empty() {
                named.extend(self.code_with_a_say(index, test).into_iter().filter(is_named));
            }
        }
        if !named.is_empty() {
            return proof.loads_any(&Vec::from_iter(named), selection).await;
        }
        let all = trial::overlay(context.change, tree).all_files(Side::After);
        let sources = all.iter().filter(|path| context.change.layout.role(path) == Role::Source);
        let files: Vec<_> =
            self.changed_code().map(|file| &file.path).chain(sources).take(MAX_SPOILT).collect();
        proof.loads_any(&files, selection).await
    }
}
