//! The tests that the source declares, and which of them each case of a report stands for.

use alloc::sync::Arc;

use super::places::{self, Namesakes};
use crate::analysis::tests::Declared;
use crate::analysis::{Facts, tests as preservation};
use crate::base::path::ProjectPath;
use crate::ecosystems::language;
use crate::ecosystems::runners::registry;
use crate::engine::syntax::has_word;
use crate::engine::{Change, Name, Role, Side};
use crate::prelude::*;
use crate::reports::{Identity, TestOutcome, TestReport};

#[derive(Debug, Clone)]
pub(crate) struct Test {
    pub(crate) path: ProjectPath,
    pub(crate) declared: Declared,
}

impl Test {
    /// Its suites and its name, as findings give them.
    pub(crate) fn title(&self) -> String {
        let Declared { suites, name, .. } = &self.declared;
        suites.iter().chain([name]).map(String::as_str).collect::<Vec<_>>().join(" > ")
    }
}

/// The tests on both sides of a change. A test is known by its index on its side.
#[derive(Default)]
pub(super) struct Suite {
    pub(super) before: Inventory,
    pub(super) after: Inventory,
    successors: Vec<Vec<usize>>,
    /// The candidate's tests that took over from none.
    newcomers: Vec<usize>,
}

impl Suite {
    pub(super) fn read(change: &Change, facts: &Facts) -> Self {
        let may_declare = |path: &ProjectPath| match change.layout.role(path) {
            Role::Test => true,
            Role::Other => false,
            _ => language(path).is_some_and(|language| language.inline_tests().is_some()),
        };
        let declared = |side, path: &ProjectPath| -> Vec<Arc<Test>> {
            let Ok(bytes) = change.trees.read(side, path) else { return Vec::new() };
            let test = |declared| Arc::new(Test { path: path.clone(), declared });
            preservation::declared_tests(path, &bytes, change.layout.role(path))
                .into_iter()
                .map(test)
                .collect()
        };
        let mut paths = change.trees.all_files(Side::After);
        paths.retain(may_declare);
        change.make_room_for(Side::After, &paths);
        let after = change.map(&paths, &|path| declared(Side::After, path)).concat();
        let changed: Vec<_> = change.files.iter().filter(|file| may_declare(&file.path)).collect();
        let mut before = change.map(&changed, &|file| declared(Side::Before, &file.path)).concat();
        before.extend(after.iter().filter(|test| change.file(&test.path).is_none()).cloned());
        before.sort_by(|left, right| left.path.cmp(&right.path));

        let mut by_place: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, test) in after.iter().enumerate() {
            by_place.entry((&test.path, test.declared.line)).or_default().push(index);
        }
        let counterparts = preservation::counterparts(&facts.tests);
        let successors = |test: &Arc<Test>| {
            let own = (test.path.clone(), test.declared.line);
            let places = match change.file(&test.path) {
                None => core::slice::from_ref(&own),
                Some(_) => counterparts.get(&own).map_or(&[][..], Vec::as_slice),
            };
            let at = |(path, line): &(ProjectPath, u32)| by_place.get(&(path, *line)).cloned();
            let found = places.iter().filter_map(at).collect::<Vec<_>>().concat();
            if found.is_empty() { namesakes(test, &after) } else { found }
        };
        let successors: Vec<_> = before.iter().map(successors).collect();
        let taken: BTreeSet<_> = successors.iter().flatten().copied().collect();
        let newcomers = (0..after.len()).filter(|index| !taken.contains(index)).collect();
        Self { before: Inventory::new(before), after: Inventory::new(after), successors, newcomers }
    }

    /// The candidate's tests that are, or took over from, this test of the baseline.
    pub(super) fn successors(&self, test: usize) -> &[usize] {
        match self.successors.get(test).map(Vec::as_slice) {
            // The inspection judges a test that is gone from the source. The census only asks that
            // some new test ran, so every new test counts as its successor.
            Some([]) => &self.newcomers,
            found => found.unwrap_or_default(),
        }
    }
}

/// `others` are in order of their paths.
fn namesakes(test: &Test, others: &[Arc<Test>]) -> Vec<usize> {
    let start = others.partition_point(|other| other.path < test.path);
    let in_file =
        others.iter().enumerate().skip(start).take_while(|(_, other)| other.path == test.path);
    let Declared { name, suites, .. } = &test.declared;
    in_file
        .filter(|(_, other)| other.declared.name == *name && other.declared.suites == *suites)
        .map(|(index, _)| index)
        .collect()
}

/// What a report says of the tests of an [`Inventory`].
#[derive(Debug, Default)]
pub(super) struct Tally {
    /// For each case of the report, its test.
    pub(super) places: Vec<Option<usize>>,
    ran: BTreeMap<usize, usize>,
    skipped: BTreeMap<usize, usize>,
}

impl Tally {
    /// How many of the test's cases ran.
    pub(super) fn ran(&self, test: usize) -> usize {
        self.ran.get(&test).copied().unwrap_or(0)
    }

    pub(super) fn skipped(&self, test: usize) -> usize {
        self.skipped.get(&test).copied().unwrap_or(0)
    }

    pub(super) fn that_ran(&self) -> impl Iterator<Item = usize> {
        self.ran.keys().copied()
    }

    /// The tests with a failed case in `report`, which this is the tally of.
    pub(super) fn that_failed(&self, report: &TestReport) -> BTreeSet<usize> {
        let cases = report.cases.iter().zip(&self.places);
        cases
            .filter(|(case, _)| case.outcome == TestOutcome::Failed)
            .filter_map(|(_, &it)| it)
            .collect()
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    tests: Vec<Arc<Test>>,
    by_name: BTreeMap<String, Namesakes>,
    /// The tests whose titles are filled in at run time, with the fixed parts of each title.
    templates: Vec<(usize, Vec<String>)>,
}

impl Inventory {
    fn new(tests: Vec<Arc<Test>>) -> Self {
        let mut inventory = Self::default();
        let quirks: Vec<_> = registry().quirks().collect();
        for (index, test) in tests.iter().enumerate() {
            let Declared { name, source, .. } = &test.declared;
            let others = quirks.iter().flat_map(|it| (it.other_titles)(&test.path, name, source));
            for title in others.chain([name.clone()]) {
                inventory.templates.extend(fixed_parts(&title).map(|parts| (index, parts)));
                inventory.by_name.entry(title.trim().into()).or_default().all.push(index);
            }
        }
        for namesakes in inventory.by_name.values_mut() {
            namesakes.index(|index| tests.get(index).map(Arc::as_ref));
        }
        Self { tests, ..inventory }
    }

    pub(super) fn get(&self, test: usize) -> Option<&Test> {
        self.tests.get(test).map(Arc::as_ref)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &Test)> {
        self.tests.iter().map(Arc::as_ref).enumerate()
    }

    /// Gives each case to the test that it fits best, of those in the files that are `within`. Tests
    /// that a report cannot tell apart take turns until each has its rows, so that one case cannot
    /// stand for two of them.
    pub(super) fn tally(
        &self,
        report: &TestReport,
        within: &dyn Fn(&ProjectPath) -> bool,
    ) -> Tally {
        let mut tally = Tally::default();
        for case in &report.cases {
            let fit = |(index, name_fit): (usize, usize)| {
                let test = self.get(index).filter(|test| within(&test.path))?;
                let given = tally.ran(index) + tally.skipped(index);
                Some((
                    places::fit(test, &case.identity),
                    name_fit,
                    given < test.declared.results,
                    core::cmp::Reverse((given, index)),
                ))
            };
            let best =
                |candidates: Vec<(usize, usize)>| candidates.into_iter().filter_map(fit).max();
            let by_name = || {
                let namesakes = self.named(&case.identity)?;
                let among = |tests: &[usize]| best(tests.iter().map(|&it| (it, 0)).collect());
                let (likely, of_others) = namesakes.likely(&case.identity);
                among(&likely).filter(|it| it.0 > of_others).or_else(|| among(&namesakes.all))
            };
            let is_test = case.outcome != TestOutcome::Broken && !stands_for_file(&case.identity);
            let best =
                is_test.then(|| by_name().or_else(|| best(self.filling(&case.identity.name))));
            let place = best.flatten().map(|(.., core::cmp::Reverse((_, index)))| index);
            let counts = if case.outcome.ran() { &mut tally.ran } else { &mut tally.skipped };
            place.inspect(|&index| *counts.entry(index).or_default() += 1);
            tally.places.push(place);
        }
        tally
    }

    /// The tests that bear the case's name, once a runner's additions are taken off.
    fn named(&self, Identity { scope, name, .. }: &Identity) -> Option<&Namesakes> {
        let without_row = name.split(['[', '(', '{', '/']).next().unwrap_or_default();
        let is_word = |text: &&str| !text.contains(' ');
        let spellings = [
            Some(name.trim()),
            Some(without_row).filter(is_word),
            without_row.rsplit('.').next().filter(is_word),
            // rstest and its like make a module of a function, with a test for each row.
            scope.rsplit("::").next().filter(is_word).filter(|_| !name.contains(' ')),
        ];
        let mut spellings = spellings.into_iter().flatten().filter(|text| !text.is_empty());
        spellings.find_map(|spelling| self.by_name.get(spelling))
    }

    /// The templates that could have given `name`, each with how much of it they fix.
    fn filling(&self, name: &str) -> Vec<(usize, usize)> {
        let fits = |parts: &[String]| {
            let (first, others) = parts.split_first()?;
            let (last, middle) = others.split_last()?;
            let inside = name.strip_prefix(first.as_str())?.strip_suffix(last.as_str())?;
            middle.iter().try_fold(inside, |rest, part| Some(rest.split_once(part.as_str())?.1))?;
            Some(parts.iter().map(String::len).sum())
        };
        self.templates.iter().filter_map(|(index, parts)| Some((*index, fits(parts)?))).collect()
    }
}

/// Whether a runner made this case up for a whole file.
pub(super) fn stands_for_file(identity: &Identity) -> bool {
    registry().quirks().any(|quirks| (quirks.stands_for_file)(identity))
}

/// Whether a case that did not build or load is about the test file at `path`.
pub(super) fn is_about(broken: &Identity, path: &ProjectPath) -> bool {
    let known = registry().quirks().find_map(|quirks| (quirks.is_about)(broken, path));
    known.unwrap_or_else(|| has_word(&broken.to_string(), Name::of(path).stem))
}

/// The text around the holes of a title, if it has any: `${row}`, `$row.name` or `%s`. A title
/// that is not known at all is one hole.
pub(super) fn fixed_parts(title: &str) -> Option<Vec<String>> {
    let mut parts = vec![String::new(); if title.is_empty() { 2 } else { 1 }];
    let mut characters = title.trim().chars().peekable();
    while let Some(character) = characters.next() {
        let in_name = |c: &char| c.is_alphanumeric() || "_.#".contains(*c);
        match (character, characters.peek()) {
            ('$', Some('{')) => drop(characters.find(|&c| c == '}')),
            ('$', Some(next)) if in_name(next) => while characters.next_if(in_name).is_some() {},
            ('%', Some(next)) if "psdifjoO#$%".contains(*next) => drop(characters.next()),
            _ => {
                parts.last_mut()?.push(character);
                continue;
            }
        }
        parts.push(String::new());
    }
    (parts.len() > 1).then_some(parts)
}
