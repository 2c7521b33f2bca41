//! Shows that each baseline test is preserved, or what became of it.
//!
//! [`selection`] picks the files that a change can affect, and [`library`] parses them. [`reduce`]
//! turns each into the [`model`]'s tests. [`matching`] looks for every baseline assertion among the
//! candidate's.

mod abridge;
mod declared;
mod dependents;
pub(crate) mod hollow;
mod reach;
mod replay;
pub(crate) mod selection;
pub(crate) mod surroundings;
pub(crate) mod unanalysed;
mod unfollowed;

use crate::base::path::ProjectPath;
use crate::engine::library::{Library, Parsed, Unparsed};
use crate::engine::matching::Comparison;
use crate::engine::model::Test;
use crate::engine::reduce::Reduced;
use crate::engine::renames::Renames;
use crate::engine::{Change, Edition, Side, matching, model, reduce};
use crate::prelude::*;
pub(crate) use declared::{Declared, counterparts, declared_tests, tests_in};
pub(crate) use replay::{for_replay, is_replayed};

self_cell::self_cell!(
    /// The tests that a change can affect, and what became of each.
    pub(crate) struct Tests {
        owner: Sides,
        #[covariant]
        dependent: Comparison,
    }
);

impl Tests {
    pub(crate) fn of(change: &Change, edition: Edition) -> Self {
        let changed = selection::changed(change);
        let compare = |parsed| Self::compare(Sides::new(change, changed.clone(), parsed, edition));
        let abridged = abridge::files(change, &changed).map(compare);
        abridged
            .filter(|it| abridge::suffices(it.comparison()))
            .unwrap_or_else(|| compare(Vec::new()))
    }

    /// As [`Self::of`], with no test left out.
    #[cfg(test)]
    pub(crate) fn whole(change: &Change) -> Self {
        Self::compare(Sides::new(change, selection::changed(change), Vec::new(), Edition::LATEST))
    }

    fn compare(sides: Sides) -> Self {
        Self::new(sides, |sides| {
            Comparison::new(&sides.old_tests, &sides.new_tests, sides.before.edition)
        })
    }

    pub(crate) fn edition(&self) -> Edition {
        self.sides().before.edition
    }

    pub(crate) fn sides(&self) -> &Sides {
        self.borrow_owner()
    }

    pub(crate) fn comparison(&self) -> &Comparison<'_> {
        self.borrow_dependent()
    }

    /// The candidate's tests that are new, or that gained a row or an assertion.
    pub(crate) fn new_or_grown(&self) -> impl Iterator<Item = &Test> {
        let Comparison { fates, added } = self.comparison();
        let grown = fates.iter().filter_map(|fate| {
            fate.partners.first().filter(|now| now.assertions.len() > fate.test.assertions.len())
        });
        added.iter().chain(grown).copied()
    }
}

/// The parsed files and the tests of the baseline and the candidate.
pub(crate) struct Sides {
    pub(crate) before: Library,
    pub(crate) after: Library,
    pub(crate) old_tests: Vec<Test>,
    pub(crate) new_tests: Vec<Test>,
    /// The changed files that were parsed, or should have been.
    pub(crate) changed: Vec<ProjectPath>,
    /// Empty if no test needed them to be found again.
    renames: Renames,
    /// The changed files were parsed without the tests that stayed the same.
    is_abridged: bool,
    /// For each side, the names of the definitions that its tests were followed into.
    followed: [BTreeSet<String>; 2],
}

impl Sides {
    /// `abridged` are both versions of some of the `changed` files.
    fn new(
        change: &Change,
        changed: Vec<ProjectPath>,
        abridged: Vec<[Parsed; 2]>,
        edition: Edition,
    ) -> Self {
        let is_abridged = !abridged.is_empty();
        let ([before, after], mut paths) = libraries(change, &changed, abridged, edition);
        // A file that cannot be read is a finding of its own, and says nothing about its tests.
        let is_readable = |path: &ProjectPath| {
            [&before, &after].iter().all(|it| matches!(it.get(path), Ok(_) | Err(Unparsed::Absent)))
        };
        paths.retain(|path| is_readable(path) && selection::holds_tests(change, path));
        paths.sort();
        let renames = Renames::default();
        let [old, new] = [&before, &after].map(|it| reduced(change, it, &renames, &paths));
        let (old_tests, new_tests, followed) = (old.tests, new.tests, [old.followed, new.followed]);
        let mut sides =
            Self { before, after, old_tests, new_tests, changed, renames, is_abridged, followed };
        if !matching::is_all_preserved(&sides.old_tests, &sides.new_tests) {
            sides.widen(change, &paths);
        }
        sides
    }

    /// Looks further for what the files at `paths` lost: under the new names that production code
    /// gave, and in unchanged files that may hold a copy of a test that is gone.
    fn widen(&mut self, change: &Change, paths: &[ProjectPath]) {
        self.renames = Renames::find(change, &self.before);
        if !self.renames.is_empty() {
            self.old_tests = reduced(change, &self.before, &self.renames, paths).tests;
            self.new_tests = reduced(change, &self.after, &self.renames, paths).tests;
        }
        let vanished = matching::vanished(&self.old_tests, &self.new_tests);
        let copies = selection::namesakes(change, paths, &vanished);
        self.after.load(change, Side::After, &copies, &self.before);
        let kept = reduced(change, &self.after, &self.renames, &copies).tests;
        self.old_tests.extend(kept.iter().cloned());
        self.new_tests.extend(kept);
    }
}

fn reduced(
    change: &Change,
    library: &Library,
    renames: &Renames,
    paths: &[ProjectPath],
) -> Reduced {
    let mut all = Reduced::default();
    for file in change.map(paths, &|path| reduce::file(library, renames, path)) {
        all.tests.extend(model::merge_rows(file.tests));
        all.followed.extend(file.followed);
    }
    all
}

/// Parses the `changed` files, the unchanged ones that read them, and what all of these import.
/// Gives the libraries of the two sides, and the paths of the first two groups.
fn libraries(
    change: &Change,
    changed: &[ProjectPath],
    parsed: Vec<[Parsed; 2]>,
    edition: Edition,
) -> ([Library; 2], Vec<ProjectPath>) {
    let (mut before, mut after) = (Library::new(edition), Library::new(edition));
    for [old, new] in parsed {
        before.offer(old);
        after.offer(new);
    }
    before.load(change, Side::Before, changed, &after);
    after.load(change, Side::After, changed, &before);
    let mut paths = dependents::find(change, changed, &before, &after);
    before.load(change, Side::Before, &paths, &after);
    after.load(change, Side::After, &paths, &before);
    paths.extend_from_slice(changed);
    ([before, after], paths)
}
