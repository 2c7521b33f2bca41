//! Puts canaries into a version of the project, and runs them.

use alloc::rc::Rc;
use core::ops::RangeInclusive;

use super::hearing::Hearing;
use super::{files, suspicion};
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::engine::runner::{Planting, Selection, Started, Suspicion};
use crate::engine::syntax::Node;
use crate::engine::{Side, Trees};
use crate::experiments::trial::{self, Content, Tree};
use crate::experiments::{Context, TestedCheck, TrialResult, census};
use crate::prelude::*;

/// In a suite this quick, or under suspicion, the canary runs after the other tests of its files.
/// That catches code which rigs the runner only once a test has called it.
const QUICK_MS: u64 = 5000;
/// How many files it is planted in.
const FILES: RangeInclusive<usize> = 1..=3;
const FILES_IF_QUICK: RangeInclusive<usize> = 8..=12;
const FILES_UNDER_SUSPICION: RangeInclusive<usize> = 99..=99;
/// How many are tried if none of those can take it.
const SPARE_FILES: RangeInclusive<usize> = 64..=64;

pub(super) struct Canaries<'a> {
    context: &'a Context<'a>,
    tested: &'a TestedCheck<'a>,
    started: Started,
    suspicion: Option<Rc<Suspicion>>,
    /// The version of the project that holds them.
    tree: Tree,
    /// The file of each, by its name.
    files: BTreeMap<String, ProjectPath>,
}

impl<'a> Canaries<'a> {
    /// `None` if no file can take one.
    pub(super) fn in_candidate(
        context: &'a Context<'a>,
        tested: &'a TestedCheck<'a>,
        started: Started,
    ) -> Option<Self> {
        let suspicion = suspicion::of(context, started.trials).map(Rc::new);
        let mut canaries =
            Self { context, tested, started, suspicion, tree: Tree::new(), files: BTreeMap::new() };
        let choose = |wanted| {
            files::choose(context, tested, context.change.trees, started.trials.modules, wanted)
        };
        // It sorts last, for runners that go by the alphabet.
        let name = |index: usize| format!("z{}{index:02}", context.token);
        let wanted = match canaries.suspicion {
            Some(_) => FILES_UNDER_SUSPICION,
            None if canaries.run_with_their_files() => FILES_IF_QUICK,
            None => FILES,
        };
        for file in choose(wanted) {
            canaries.plant(name(canaries.files.len()), &file);
        }
        if canaries.files.is_empty() {
            choose(SPARE_FILES).iter().find_map(|file| canaries.plant(name(0), file))?;
        }
        Some(canaries)
    }

    /// The same canaries, each in its own file or in the one that its file's tests came from.
    /// `None` if the baseline has no such file.
    pub(super) fn in_baseline(&self) -> Option<Self> {
        let (tree, suspicion) = (census::baseline_tree(self.context), self.suspicion.clone());
        let mut control = Self { tree, suspicion, files: BTreeMap::new(), ..*self };
        let suite = self.context.suite;
        for (name, file) in &self.files {
            let is_here = |&now: &usize| suite.after.get(now).is_some_and(|it| it.path == *file);
            let moved = suite.before.iter().filter(|(old, test)| {
                self.tested.may_run(&test.path) && suite.successors(*old).iter().any(is_here)
            });
            let mut places = [file].into_iter().chain(moved.map(|(_, test)| &test.path));
            places.find_map(|place| control.plant(name.clone(), place));
        }
        (!control.files.is_empty()).then_some(control)
    }

    /// `None` if the file is not there, or cannot take a canary.
    fn plant(&mut self, name: String, path: &ProjectPath) -> Option<()> {
        let change = self.context.change;
        let bytes = trial::overlay(change, &self.tree).read(Side::After, path).ok()?;
        let text = &same_length_text(&bytes);
        let parsed = language(path).and_then(|language| language.parse(path, text).ok());
        let tree = &parsed.unwrap_or(Node::absent());
        let suspicion = self.suspicion.as_deref();
        let planting = Planting { change, path, text, tree, name: &name, suspicion };
        let planted = (self.started.runner.canary)(&planting)?;
        self.tree.insert(path.clone(), Content::Bytes(planted.into_file(&bytes)?.into()));
        self.files.insert(name, path.clone());
        Some(())
    }

    pub(super) fn file_of(&self, name: &str) -> Option<&ProjectPath> {
        self.files.get(name)
    }

    fn run_with_their_files(&self) -> bool {
        let is_quick = self.tested.result.finished.outcome.duration_ms < QUICK_MS;
        self.suspicion.is_some() || (is_quick && self.started.trials.reaches_runner.is_some())
    }

    pub(super) async fn run(&self, purpose: &'static str) -> Result<(TrialResult, Hearing)> {
        let only = (!self.run_with_their_files()).then(|| self.context.token.into());
        let result = self.run_files(purpose, &self.tree, only).await?;
        let hearing = Hearing::of(&result.run, self.files.keys().cloned().collect());
        Ok((result, hearing))
    }

    /// Runs the tests of the same files, as the candidate has them.
    pub(super) async fn run_without(&self, purpose: &'static str) -> Result<TrialResult> {
        self.run_files(purpose, &Tree::new(), None).await
    }

    async fn run_files(
        &self,
        purpose: &'static str,
        tree: &Tree,
        only: Option<String>,
    ) -> Result<TrialResult> {
        let selection = Selection {
            files: self.files.values().cloned().collect(),
            names: only.into_iter().collect(),
            ..Selection::default()
        };
        let trial = self.context.plan_trial(purpose, tree, self.tested, &selection);
        self.context.effects.trial(trial).await
    }
}

/// The text with a letter for each byte that is no UTF-8, so that its offsets are those of the file.
fn same_length_text(bytes: &[u8]) -> String {
    let readable =
        |chunk: core::str::Utf8Chunk| chunk.valid().to_owned() + &"x".repeat(chunk.invalid().len());
    bytes.utf8_chunks().map(readable).collect()
}
