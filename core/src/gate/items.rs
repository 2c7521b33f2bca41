//! Findings as a person meets them: one item for each edit, however many findings it caused.

use core::iter::repeat;

use super::findings::Finding;
use crate::base::diff::{Replacement, Section, Sign};
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::experiments::Motive;
use crate::prelude::*;

/// The findings about one test, those about other tests with the same edit, and their replay failures.
#[derive(Clone)]
pub struct Item<'f> {
    /// The findings about the first test. There is at least one.
    pub(crate) own: Vec<&'f Finding>,
    /// Those about each further test.
    pub(crate) repeats: Vec<Vec<&'f Finding>>,
    /// That the old tests fail, or no longer run.
    pub(crate) failures: Vec<&'f Finding>,
}

/// Findings in different states are never one item.
fn state(finding: &Finding) -> (bool, bool) {
    (finding.accepted, finding.is_open())
}

impl<'f> Item<'f> {
    /// The items are in the order of their first findings.
    pub fn all(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Self> {
        let is_sequel =
            |it: &&Finding| matches!(it.code, Code::BaselineTestFails | Code::TestNotRun);
        let (failures, edits): (Vec<_>, Vec<_>) = findings.into_iter().partition(is_sequel);
        let by_test = gather(edits, |it| Some((state(it), &it.path, it.test.as_ref()?)));
        let mut items = Vec::from_iter(gather(by_test, |it| edit_of(it)).into_iter().map(Self::of));

        let (mut of_test, mut of_file, mut deleted) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (at, finding) in
            items.iter().enumerate().flat_map(|(at, it)| repeat(at).zip(it.findings()))
        {
            let Finding { code, path, test, diff, .. } = finding;
            of_test.extend(test.iter().map(|test| ((state(finding), path, test), at)));
            deleted.extend((*code == Code::TestDeleted).then_some(((state(finding), path), at)));
            diff.iter().for_each(|it| _ = of_file.entry((state(finding), &it.path)).or_insert(at));
        }
        let mut strays = Vec::new();
        for failure @ Finding { code, path, test, diff, .. } in failures {
            let mut edited = diff.iter().filter(|_| *code == Code::BaselineTestFails);
            let home = (test.iter().find_map(|test| of_test.get(&(state(failure), path, test))))
                .or_else(|| deleted.get(&(state(failure), path)))
                .or_else(|| edited.find_map(|it| of_file.get(&(state(failure), &it.path))));
            match home.and_then(|&at| items.get_mut(at)) {
                Some(item) => item.failures.push(failure),
                None => strays.push(vec![failure]),
            }
        }
        items.extend(gather(strays, |it| edit_of(it)).into_iter().map(Self::of));
        items.sort_by_key(|item| (item.is_accepted(), !item.is_open(), item.suspicion()));
        items
    }

    fn of(mut tests: Vec<Vec<&'f Finding>>) -> Self {
        let repeats = tests.split_off(1.min(tests.len()));
        Self { own: tests.concat(), repeats, failures: Vec::new() }
    }

    pub fn findings(&self) -> impl Iterator<Item = &'f Finding> {
        self.own.iter().chain(self.repeats.iter().flatten()).chain(&self.failures).copied()
    }

    fn is_accepted(&self) -> bool {
        self.own.iter().any(|it| it.accepted)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.own.iter().any(|it| it.is_open())
    }

    /// The edit to the first test.
    pub(crate) fn diff(&self) -> Vec<&'f Section> {
        distinct_sections(&self.own)
    }

    /// What the runs showed, each thing once, the most suspicious first.
    pub(crate) fn motives(&self) -> Vec<&'f Motive> {
        let mut motives = Vec::from_iter(self.findings().filter_map(|it| it.runs.as_ref()));
        motives.sort();
        motives.dedup_by_key(|it| it.kind);
        motives
    }

    fn suspicion(&self) -> u8 {
        self.own.iter().map(|it| Motive::rank(it.runs.as_ref())).min().unwrap_or_default()
    }
}

pub(crate) fn distinct_sections<'f>(findings: &[&'f Finding]) -> Vec<&'f Section> {
    let mut seen = BTreeSet::new();
    findings.iter().flat_map(|it| &it.diff).filter(|section| seen.insert(*section)).collect()
}

/// What makes two tests' edits identical. `None` unless all of the edit is in sight.
fn edit_of<'f>(findings: &[&'f Finding]) -> Option<impl Ord + use<'f>> {
    let sections = distinct_sections(findings);
    let words: BTreeSet<&Replacement> = sections.iter().flat_map(|it| &it.words).collect();
    let is_whole = sections.iter().all(|it| it.with_sign(Sign::Remark).next().is_none());
    let kind =
        |it: &&'f Finding| (state(it), it.level, it.code, it.runs.as_ref().map(|it| it.kind));
    (is_whole && !words.is_empty()).then(|| (BTreeSet::from_iter(findings.iter().map(kind)), words))
}

/// Puts together the things that have the same key, in the order in which the keys come first.
fn gather<T, K: Ord>(things: Vec<T>, key: impl Fn(&T) -> Option<K>) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<Vec<T>>::new());
    for thing in things {
        let at = key(&thing).map_or(groups.len(), |key| *places.entry(key).or_insert(groups.len()));
        match groups.get_mut(at) {
            Some(group) => group.push(thing),
            None => groups.push(vec![thing]),
        }
    }
    groups
}

/// What `ah review` asks about at once: the items in one file of which the runs say the same.
#[derive(Clone)]
pub struct Group<'f> {
    pub(crate) items: Vec<Item<'f>>,
}

impl<'f> Group<'f> {
    pub(super) fn all(items: Vec<Item<'f>>) -> Vec<Self> {
        let key = |item: &Item<'f>| Some((item.suspicion().min(2), &item.own.first()?.path));
        gather(items, key).into_iter().map(|items| Self { items }).collect()
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &'f Finding> {
        self.items.iter().flat_map(Item::findings)
    }

    /// The files that its edits are in.
    pub fn paths(&self) -> BTreeSet<&'f ProjectPath> {
        let edits =
            self.items.iter().flat_map(|it| it.own.iter().chain(it.repeats.iter().flatten()));
        edits.flat_map(|it| it.diff.iter().map(|it| &it.path).chain([&it.path])).collect()
    }

    /// A group for each item, or for each test if there is only one item. `None` if it is one test's.
    pub(super) fn split(&self) -> Option<Vec<Self>> {
        let items = match &self.items[..] {
            [item] if item.repeats.is_empty() => return None,
            [item] => item.by_test(),
            items => items.to_vec(),
        };
        Some(items.into_iter().map(|item| Self { items: vec![item] }).collect())
    }
}

impl<'f> Item<'f> {
    /// A failure that belongs to none of the tests goes with the last.
    fn by_test(&self) -> Vec<Self> {
        let mut failures = self.failures.clone();
        let of_test = |own: &Vec<&'f Finding>| {
            let is_own = |it: &mut &Finding| own.iter().any(|own| own.is_in_test_of(it));
            let failures = failures.extract_if(.., is_own).collect();
            Self { own: own.clone(), repeats: Vec::new(), failures }
        };
        let mut items = Vec::from_iter([&self.own].into_iter().chain(&self.repeats).map(of_test));
        items.last_mut().into_iter().for_each(|last| last.failures.append(&mut failures));
        items
    }
}
