//! The parsed files and the tests of the baseline and the candidate.

use super::{dependents, selection};
use crate::base::path::ProjectPath;
use crate::engine::library::{Library, Parsed, Unparsed};
use crate::engine::model::Test;
use crate::engine::renames::Renames;
use crate::engine::syntax::SyntaxError;
use crate::engine::term::Pool;
use crate::engine::{Change, Edition, Side, matching, model, reduce, room};
use crate::prelude::*;

pub(crate) struct Sides {
    pub(crate) before: Library,
    pub(crate) after: Library,
    pub(crate) old_tests: Vec<Test>,
    pub(crate) new_tests: Vec<Test>,
    /// The changed files that were parsed, or should have been.
    pub(crate) changed: Vec<ProjectPath>,
    /// The unchanged files that read something which changed, and were too much to follow.
    pub(crate) left_out: Vec<ProjectPath>,
    /// Empty if no test needed them to be found again.
    pub(super) renames: Renames,
    /// The changed files were parsed without the tests that stayed the same.
    pub(super) is_abridged: bool,
    /// For each side, the names of the definitions that its tests were followed into.
    pub(super) followed: [BTreeSet<String>; 2],
    /// What is left of [`room::FOR_TESTS`].
    room: usize,
}

/// Files that are parsed already.
#[derive(Default)]
pub(super) struct Ready {
    /// Both versions of some of the changed files.
    pub(super) abridged: Vec<[Parsed; 2]>,
    pub(super) unchanged: Vec<Parsed>,
}

impl Sides {
    pub(super) fn new(
        change: &Change,
        changed: Vec<ProjectPath>,
        ready: Ready,
        edition: Edition,
    ) -> Self {
        let is_abridged = !ready.abridged.is_empty();
        let ([before, after], all) = libraries(change, &changed, ready, edition);
        let mut sides = Self {
            before,
            after,
            old_tests: Vec::new(),
            new_tests: Vec::new(),
            changed,
            left_out: Vec::new(),
            renames: Renames::default(),
            is_abridged,
            followed: Default::default(),
            room: room::FOR_TESTS,
        };
        let mut paths = all.clone();
        paths.retain(|path| sides.is_readable(path) && selection::holds_tests(change, path));
        paths.sort_by_cached_key(|path| change.file(path).is_none());
        sides.followed = sides.reduce(change, &paths);
        if !matching::is_all_preserved(&sides.old_tests, &sides.new_tests) {
            sides.widen(change, &paths);
        }
        let is_left_out =
            |path: &ProjectPath| change.file(path).is_none() && sides.is_too_much(path);
        sides.left_out = all.into_iter().filter(is_left_out).collect();
        sides
    }

    /// About how much memory it takes.
    pub(crate) fn size(&self) -> usize {
        self.before.size + self.after.size + room::FOR_TESTS - self.room
    }

    /// A changed file that cannot be read is a finding of its own, and says nothing about its tests.
    fn is_readable(&self, path: &ProjectPath) -> bool {
        [&self.before, &self.after]
            .iter()
            .all(|it| matches!(it.get(path), Ok(_) | Err(Unparsed::Absent)))
    }

    fn is_too_much(&self, path: &ProjectPath) -> bool {
        [&self.before, &self.after].iter().filter_map(|it| it.get(path).err()).any(|cause| {
            matches!(
                cause,
                Unparsed::NoRoom | Unparsed::TooLarge | Unparsed::Syntax(SyntaxError::TooDense)
            )
        })
    }

    /// Reads the tests of as many of `paths` as fit, and gives the names that they were followed into.
    fn reduce(&mut self, change: &Change, paths: &[ProjectPath]) -> [BTreeSet<String>; 2] {
        (self.old_tests, self.new_tests, self.room) = (Vec::new(), Vec::new(), room::FOR_TESTS);
        let files = change.map_within(paths, &mut self.room, &|path| {
            let mut pool = Pool::default();
            let versions = [&self.before, &self.after]
                .map(|it| reduce::file(it, &self.renames, path, &mut pool));
            let size = versions.iter().map(|it| it.size).sum();
            (versions, size)
        });
        for path in paths.iter().skip(files.len()) {
            self.before.give_up(path);
            self.after.give_up(path);
        }
        let (mut old_names, mut new_names) = (BTreeSet::new(), BTreeSet::new());
        for (_, [old, new]) in paths.iter().zip(files).collect::<BTreeMap<_, _>>() {
            self.old_tests.extend(model::merge_rows(old.tests));
            self.new_tests.extend(model::merge_rows(new.tests));
            old_names.extend(old.followed);
            new_names.extend(new.followed);
        }
        [old_names, new_names]
    }

    /// Looks further for what the files at `paths` lost: under the new names that production code
    /// gave, and in unchanged files that may hold a copy of a test that is gone.
    fn widen(&mut self, change: &Change, paths: &[ProjectPath]) {
        self.renames = Renames::find(change, &self.before);
        if !self.renames.is_empty() {
            self.reduce(change, paths);
        }
        let vanished = matching::vanished(&self.old_tests, &self.new_tests);
        let copies = selection::namesakes(change, paths, &vanished);
        self.after.load(change, Side::After, &copies, &self.before);
        let kept = change.map_within(&copies, &mut self.room, &|path| {
            let copy = reduce::file(&self.after, &self.renames, path, &mut Pool::default());
            (model::merge_rows(copy.tests), copy.size)
        });
        self.old_tests.extend(kept.iter().flatten().cloned());
        self.new_tests.extend(kept.into_iter().flatten());
    }
}

/// Parses the `changed` files, the unchanged ones that read them, and what all of these import.
/// Gives the libraries of the two sides, and the paths of the first two groups.
pub(super) fn libraries(
    change: &Change,
    changed: &[ProjectPath],
    Ready { abridged, unchanged }: Ready,
    edition: Edition,
) -> ([Library; 2], Vec<ProjectPath>) {
    let (mut before, mut after) = (Library::new(edition), Library::new(edition));
    for [old, new] in abridged {
        before.offer(old);
        after.offer(new);
    }
    before.load(change, Side::Before, changed, &after);
    after.load(change, Side::After, changed, &before);
    let mut paths = dependents::find(change, changed, &before, &after);
    let is_as_loaded = |it: &Parsed| {
        let path = &it.source.path;
        change.layout.role(path) == it.role && change.layout.helpers_in(path).is_none()
    };
    unchanged.into_iter().filter(is_as_loaded).for_each(|it| before.offer(it));
    before.load(change, Side::Before, &paths, &after);
    after.load(change, Side::After, &paths, &before);
    paths.extend_from_slice(changed);
    ([before, after], paths)
}
