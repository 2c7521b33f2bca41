//! Runs the baseline, and sees that it was the baseline's code which ran.

use super::{Census, baseline_tree};
use crate::base::digest::Hasher;
use crate::base::error::Result;
use crate::base::path::place;
use crate::document::to_json;
use crate::engine::runner::Selection;
use crate::engine::syntax::has_word;
use crate::engine::{ChangeKind, ChangedFile, Role, Side, Trees};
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
        let is_code = |file: &&ChangedFile| {
            matches!(file.role, Role::Source | Role::Other)
                && file.kind != ChangeKind::Added
                && !file.path.is_within(place::AGENTIC)
        };
        self.context.change.files.iter().filter(is_code)
    }

    pub(super) fn stakes(&self, doubts: &[(usize, &Test)]) -> Stakes {
        let sources = self.changed_code().filter(|file| file.role == Role::Source);
        let read =
            |file: &ChangedFile| self.context.change.trees.read(Side::Before, &file.path).ok();
        let texts: Vec<_> =
            sources.filter_map(read).map(|it| String::from_utf8_lossy(&it).into_owned()).collect();
        let may_be_switched_off = |&(index, test): &(usize, &Test)| {
            let mut names = test.declared.skip_names.iter().chain(&test.declared.table_names);
            let is_skipped_from_outside =
                !test.declared.is_conditional && self.now(index, Tally::skipped) > 0;
            is_skipped_from_outside
                || names.any(|name| texts.iter().any(|text| has_word(text, name)))
        };
        match () {
            () if self.changed_code().next().is_none() => Stakes::Nothing,
            () if !texts.is_empty() && doubts.iter().any(may_be_switched_off) => Stakes::Tests,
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

    /// The tests need not load the very files that changed, so all of the production code is spoilt.
    async fn loads_code(
        &self,
        tree: &Tree,
        selection: &Selection,
        result: &TrialResult,
    ) -> Result<bool> {
        let Self { context, tested, .. } = self;
        let all = trial::overlay(context.change, tree).all_files(Side::After);
        let sources = all.iter().filter(|path| context.change.layout.role(path) == Role::Source);
        let files: Vec<_> =
            self.changed_code().map(|file| &file.path).chain(sources).take(MAX_SPOILT).collect();
        Proof { context, tested, tree, result }.loads_any(&files, selection).await
    }
}
