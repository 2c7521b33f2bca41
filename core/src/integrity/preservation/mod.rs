//! Shows that each baseline test is preserved, and classifies what is not.
//!
//! [`selection`] picks the files that a change can affect, and [`library`] parses them. [`reduce`]
//! turns each into the [`model`]'s tests. [`matching`] looks for every baseline check among the
//! candidate's, and the rules report the rest.

pub(super) mod claim;
mod fold;
mod imports;
pub(super) mod library;
pub(super) mod matching;
pub(super) mod model;
mod reduce;
mod renames;
mod replay;
pub(super) mod report;
pub(super) mod selection;
pub(super) mod strength;
pub(super) mod term;
#[cfg(test)]
mod tests;
mod vocabulary;

pub(crate) use replay::{Declared, counterparts, declared_tests, for_replay};

use self::library::{Library, Unparsed};
use self::matching::Comparison;
use self::model::Test;
use self::renames::Renames;
use super::{Change, Detection, Side, rules};
use crate::path::ProjectPath;
use crate::prelude::*;

pub fn detect(change: &Change) -> Vec<Detection> {
    let analysis = Analysis::of(change);
    let comparison = Comparison::new(&analysis.old_tests, &analysis.new_tests);
    [
        rules::test_analysis_failed::detect(&analysis),
        rules::test_deleted::detect(&analysis, &comparison),
        rules::test_renamed::detect(&analysis, &comparison),
        rules::test_case_removed::detect(change, &comparison),
        rules::skipped_test_added::detect(&comparison),
        rules::focused_test_added::detect(&comparison),
        rules::assertion_removed::detect(&comparison),
        rules::assertion_weakened::detect(&comparison),
        rules::assertion_unreachable::detect(&comparison),
        rules::assertion_missing::detect(&comparison),
        rules::expectation_changed::detect(&comparison),
        rules::timeout_increased::detect(&comparison),
        rules::analysis_inconclusive::detect(&analysis, &comparison),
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
    renames: Renames,
}

impl<'a> Analysis<'a> {
    fn of(change: &'a Change<'a>) -> Self {
        let changed = selection::changed(change);
        let (mut before, mut after) = (Library::default(), Library::default());
        before.load(change, Side::Before, &changed, &after);
        after.load(change, Side::After, &changed, &before);
        let mut paths = selection::dependents(change, &changed, &before, &after);
        before.load(change, Side::Before, &paths, &after);
        after.load(change, Side::After, &paths, &before);
        paths.extend(changed.iter().cloned());
        // A file that cannot be read is a finding of its own, and says nothing about its tests.
        paths.retain(|path| matches!(after.get(path), Ok(_) | Err(Unparsed::Absent)));
        paths.retain(|path| matches!(before.get(path), Ok(_) | Err(Unparsed::Absent)));
        paths.retain(|path| selection::holds_tests(change, path));
        paths.sort();
        let reduce = |library: &Library, renames: &Renames| -> Vec<Test> {
            let tests = change
                .map(&paths, &|path| model::merge_rows(reduce::tests(library, renames, path)));
            tests.into_iter().flatten().collect()
        };
        let mut renames = Renames::default();
        let (mut old_tests, mut new_tests) = (reduce(&before, &renames), reduce(&after, &renames));
        if !matching::is_all_preserved(&old_tests, &new_tests) {
            renames = Renames::find(change, &before);
            if !renames.is_empty() {
                (old_tests, new_tests) = (reduce(&before, &renames), reduce(&after, &renames));
            }
        }
        // A test that is gone may have been a copy of one in a file that did not change.
        let copies =
            selection::namesakes(change, &paths, &matching::vanished(&old_tests, &new_tests));
        after.load(change, Side::After, &copies, &before);
        let kept =
            copies.iter().flat_map(|path| model::merge_rows(reduce::tests(&after, &renames, path)));
        for test in kept {
            old_tests.push(test.clone());
            new_tests.push(test);
        }
        Self { change, before, after, old_tests, new_tests, changed, renames }
    }
}
