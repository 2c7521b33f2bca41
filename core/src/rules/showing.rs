//! Gives each detection the part of the change that it is about.

use core::ops::Range;

use super::Detection;
use crate::analysis::Facts;
use crate::analysis::tests::surroundings::Surroundings;
use crate::base::diff::{Section, TextDiff};
use crate::base::path::ProjectPath;
use crate::engine::matching::Fate;
use crate::engine::{Change, Role, Side};
use crate::experiments::Subject;
use crate::prelude::*;

/// A finding shows changes in no more files than this, beside its own.
const MOST_FILES: usize = 4;
/// Any further findings show only the two texts that they quote.
const MOST_IN_CONTEXT: usize = 2000;
/// Past this, the files that were compared are let go.
const MAX_KEPT_BYTES: usize = 16 << 20;

/// The changed files, each compared when it is first asked for.
pub(super) struct FileDiffs<'a> {
    change: &'a Change<'a>,
    compared: BTreeMap<&'a ProjectPath, TextDiff>,
    size: usize,
}

impl<'a> FileDiffs<'a> {
    pub(super) fn new(change: &'a Change<'a>) -> Self {
        Self { change, compared: BTreeMap::new(), size: 0 }
    }

    /// `None` for a file that did not change.
    fn get(&mut self, path: &ProjectPath) -> Option<&TextDiff> {
        let path = &self.change.file(path)?.path;
        if !self.compared.contains_key(path) {
            if self.size > MAX_KEPT_BYTES {
                (self.compared, self.size) = (BTreeMap::new(), 0);
            }
            let diff = of_file(self.change, path);
            self.size += diff.size();
            self.compared.insert(path, diff);
        }
        self.compared.get(path)
    }

    pub(super) fn within(&mut self, path: &ProjectPath, lines: [&[Range<u32>]; 2]) -> Vec<Section> {
        self.get(path).map(|diff| diff.within(lines)).unwrap_or_default()
    }

    /// The first changes in each of the first few `paths`.
    pub(super) fn starts<'p>(
        &mut self,
        paths: impl Iterator<Item = &'p ProjectPath>,
    ) -> Vec<Section> {
        let start = |path| self.get(path).map(|diff| diff.around(None));
        paths.filter_map(start).take(MOST_FILES).flatten().collect()
    }

    /// The change at a detection's line, over the length of what it quotes.
    fn at_line(&mut self, detection: &Detection) -> Vec<Section> {
        let Detection { path, line: Some(line), before, after, .. } = detection else {
            return Vec::new();
        };
        let lines = |text: &String| *line..line + text.lines().count().max(1) as u32;
        match (before, after) {
            (_, Some(text)) => self.within(path, [&[], &[lines(text)]]),
            (Some(text), None) => self.within(path, [&[lines(text)], &[]]),
            (None, None) => Vec::new(),
        }
    }
}

pub(crate) fn of_file(change: &Change, path: &ProjectPath) -> TextDiff {
    let [old, new] = [Side::Before, Side::After].map(|side| change.trees.read(side, path).ok());
    TextDiff::of_bytes(path, [old.as_deref(), new.as_deref()], [1, 1])
}

/// For the detections of an inspection whose rule has chosen no diff.
pub(super) fn in_change(detections: &mut [Detection], change: &Change, facts: &Facts) {
    let mut files = FileDiffs::new(change);
    let (mut tests, mut last) = (None, None::<TestEdit>);
    let mut shown: Option<&Detection> = None;
    for detection in detections.iter_mut().filter(|it| it.diff.is_empty()).take(MOST_IN_CONTEXT) {
        // One long line may have thousands of findings.
        if let Some(twin) = shown.filter(|it| is_at_same_place(it, detection)) {
            detection.diff.clone_from(&twin.diff);
            continue;
        }
        if let Some(subject) = detection.extent.tests.first() {
            let tests = tests.get_or_insert_with(|| Tests::new(facts));
            last = last.filter(|it| it.subject == *subject);
            last = last.or_else(|| tests.edit_of(subject, &mut files));
            detection.diff = last.iter().flat_map(|it| it.sections(detection)).collect();
        }
        if detection.diff.is_empty() {
            detection.diff = files.at_line(detection);
        }
        // The test reads something in a way that no name shows.
        if detection.diff.is_empty() && !detection.extent.tests.is_empty() {
            let is_helper = |path: &&ProjectPath| change.layout.role(path) != Role::Test;
            let helpers = facts.tests.sides().changed.iter().filter(is_helper);
            let others = helpers.filter(|path| **path != detection.path);
            detection.diff = files.starts([&detection.path].into_iter().chain(others));
        }
        shown = Some(detection);
    }
    as_quoted(detections);
}

/// Whether two detections agree in all that their diffs go by.
fn is_at_same_place(one: &Detection, other: &Detection) -> bool {
    let lengths =
        |it: &Detection| [&it.before, &it.after].map(|it| it.as_ref().map(|it| it.lines().count()));
    (&one.path, one.line, one.extent.tests.first())
        == (&other.path, other.line, other.extent.tests.first())
        && lengths(one) == lengths(other)
}

/// For a detection that has no diff yet: one between the two texts that it quotes.
pub(super) fn as_quoted(detections: &mut [Detection]) {
    for Detection { path, before, after, diff, .. } in detections {
        if diff.is_empty() {
            let texts = [&*before, &*after].map(|text| text.as_deref().unwrap_or_default());
            *diff = TextDiff::new(path, texts, None).around(None);
        }
    }
}

struct Tests<'f> {
    fates: BTreeMap<Subject, &'f Fate<'f>>,
    surroundings: [Surroundings<'f>; 2],
}

/// All that changed in one test, and around it.
struct TestEdit {
    subject: Subject,
    /// Where the test is now.
    path: ProjectPath,
    own: TextDiff,
    around: Vec<Section>,
}

impl<'f> Tests<'f> {
    fn new(facts: &'f Facts) -> Self {
        let fates = facts.tests.comparison().fates.iter();
        Self {
            fates: fates.map(|fate| (Subject::of(fate.test), fate)).collect(),
            surroundings: Surroundings::of_both(facts.tests.sides()),
        }
    }

    fn edit_of(&self, subject: &Subject, files: &mut FileDiffs) -> Option<TestEdit> {
        let fate = self.fates.get(subject)?;
        let (old, new) = (fate.test, fate.partners.first());
        let now = &new.unwrap_or(&old).place;
        let texts = [&old.place.excerpt(), &new.map(|it| it.place.excerpt()).unwrap_or_default()];
        let own = TextDiff::new(
            now.path(),
            texts.map(String::as_str),
            Some([old.place.line(), now.line()]),
        );

        // What a test that is gone relied on bears on no other.
        let [before, after] = &self.surroundings;
        let [was, is] =
            new.map(|new| [before.of(old, after), after.of(new, before)]).unwrap_or_default();
        let paths = BTreeSet::from_iter(was.keys().chain(is.keys()));
        let in_file = |path: &&ProjectPath| {
            let lines = [&was, &is].map(|it| it.get(path).map_or(&[][..], Vec::as_slice));
            Some(files.within(path, lines)).filter(|sections| !sections.is_empty())
        };
        let around = paths.into_iter().filter_map(in_file).take(MOST_FILES + 1).flatten().collect();
        Some(TestEdit { subject: subject.clone(), path: now.path().clone(), own, around })
    }
}

impl TestEdit {
    fn sections(&self, detection: &Detection) -> Vec<Section> {
        let line = detection.line.filter(|_| detection.path == self.path);
        [self.own.around(line), self.around.clone()].concat()
    }
}
