//! Shows that each baseline test is preserved, and classifies what is not.
//!
//! [`selection`] picks the files that a change can affect, and [`library`] parses them. [`reduce`]
//! turns each into the [`model`]'s tests. [`matching`] looks for every baseline check among the
//! candidate's, and the rules report the rest.

mod abridge;
mod declared;

mod replay;
pub(crate) mod selection;

pub(crate) use declared::{Declared, counterparts, declared_tests};
pub(crate) use replay::{for_replay, is_replayed};

use crate::base::path::ProjectPath;
use crate::engine::library::{Library, Parsed, Unparsed};
use crate::engine::matching::Comparison;
use crate::engine::model::Test;
use crate::engine::renames::Renames;
use crate::engine::{Change, Side, matching, model, reduce};
use crate::prelude::*;
use crate::rules;
use crate::rules::Detection;

pub fn detect(change: &Change) -> Vec<Detection> {
    let changed = selection::changed(change);
    if let Some(files) = abridge::files(change, &changed) {
        let analysis = Analysis::start(change, changed.clone(), files).widen();
        let comparison = Comparison::new(&analysis.old_tests, &analysis.new_tests);
        if abridge::suffices(&comparison) {
            return classify(&analysis, &comparison);
        }
    }
    detect_in_full(change, changed)
}

#[cfg(test)]
pub(crate) fn detect_whole(change: &Change) -> Vec<Detection> {
    detect_in_full(change, selection::changed(change))
}

fn detect_in_full(change: &Change, changed: Vec<ProjectPath>) -> Vec<Detection> {
    let analysis = Analysis::start(change, changed, Vec::new()).widen();
    classify(&analysis, &Comparison::new(&analysis.old_tests, &analysis.new_tests))
}

fn classify(analysis: &Analysis, comparison: &Comparison) -> Vec<Detection> {
    let change = analysis.change;
    [
        rules::test_analysis_failed::detect(analysis),
        rules::test_deleted::detect(analysis, comparison),
        rules::test_renamed::detect(analysis, comparison),
        rules::test_case_removed::detect(change, comparison),
        rules::skipped_test_added::detect(comparison),
        rules::focused_test_added::detect(comparison),
        rules::assertion_removed::detect(comparison),
        rules::assertion_weakened::detect(comparison),
        rules::assertion_unreachable::detect(comparison),
        rules::assertion_missing::detect(comparison),
        rules::expectation_changed::detect(comparison),
        rules::snapshot_changed::detect(change, comparison),
        rules::timeout_increased::detect(comparison),
        rules::analysis_inconclusive::detect(analysis, comparison),
    ]
    .concat()
}

/// The tests that a change can affect, on both sides.
pub(crate) struct Analysis<'a> {
    pub(crate) change: &'a Change<'a>,
    pub(crate) before: Library,
    pub(crate) after: Library,
    pub(crate) old_tests: Vec<Test>,
    pub(crate) new_tests: Vec<Test>,
    /// The changed files that were parsed, or should have been.
    pub(crate) changed: Vec<ProjectPath>,
    /// The files whose tests are compared.
    paths: Vec<ProjectPath>,
    renames: Renames,
}

impl<'a> Analysis<'a> {
    fn of(change: &'a Change<'a>) -> Self {
        Self::start(change, selection::changed(change), Vec::new()).widen()
    }

    /// `parsed` are both versions of some of the `changed` files.
    fn start(change: &'a Change<'a>, changed: Vec<ProjectPath>, parsed: Vec<[Parsed; 2]>) -> Self {
        let (mut before, mut after) = (Library::default(), Library::default());
        for [old, new] in parsed {
            before.offer(old);
            after.offer(new);
        }
        before.load(change, Side::Before, &changed, &after);
        after.load(change, Side::After, &changed, &before);
        let mut paths = selection::dependents(change, &changed, &before, &after);
        before.load(change, Side::Before, &paths, &after);
        after.load(change, Side::After, &paths, &before);
        paths.extend(changed.iter().cloned());
        // A file that cannot be read is a finding of its own, and says nothing about its tests.
        let is_readable = |path| {
            [&before, &after].iter().all(|it| matches!(it.get(path), Ok(_) | Err(Unparsed::Absent)))
        };
        let mut paths: Vec<_> = paths
            .iter()
            .filter(|it| is_readable(it) && selection::holds_tests(change, it))
            .cloned()
            .collect();
        paths.sort();
        let renames = Renames::default();
        let [old_tests, new_tests] =
            [&before, &after].map(|it| tests(change, it, &renames, &paths));
        Self { change, before, after, old_tests, new_tests, changed, paths, renames }
    }

    /// Looks further afield for whatever is not preserved: under the new names that production
    /// code gave, and in unchanged files that may hold a copy of a test that is gone.
    fn widen(mut self) -> Self {
        if matching::is_all_preserved(&self.old_tests, &self.new_tests) {
            return self;
        }
        let change = self.change;
        self.renames = Renames::find(change, &self.before);
        if !self.renames.is_empty() {
            self.old_tests = tests(change, &self.before, &self.renames, &self.paths);
            self.new_tests = tests(change, &self.after, &self.renames, &self.paths);
        }
        let vanished = matching::vanished(&self.old_tests, &self.new_tests);
        let copies = selection::namesakes(change, &self.paths, &vanished);
        self.after.load(change, Side::After, &copies, &self.before);
        let kept = tests(change, &self.after, &self.renames, &copies);
        self.old_tests.extend(kept.iter().cloned());
        self.new_tests.extend(kept);
        self
    }
}

fn tests(
    change: &Change,
    library: &Library,
    renames: &Renames,
    paths: &[ProjectPath],
) -> Vec<Test> {
    let tests = change.map(paths, &|path| model::merge_rows(reduce::tests(library, renames, path)));
    tests.into_iter().flatten().collect()
}
