//! What the owner has accepted of a change. An experiment holds that against nobody, and excuses
//! nothing more.

use core::ops::Range;

use super::inventory::Inventory;
use super::trial::Tree;
use super::{Context, Test};
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::{Role, model};
use crate::prelude::*;

/// A test of the baseline that a finding is about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub(crate) path: ProjectPath,
    line: u32,
    /// Its suites and its name.
    title: String,
}

impl Subject {
    pub(crate) fn of(test: &model::Test) -> Self {
        Self { path: test.place.path().clone(), line: test.place.line(), title: test.title() }
    }

    pub(crate) fn declared(test: &Test) -> Self {
        Self { path: test.path.clone(), line: test.declared.line, title: test.title() }
    }

    /// Without its suites.
    pub(crate) fn name(&self) -> &str {
        self.title.rsplit(" > ").next().unwrap_or_default()
    }

    /// The tests that are declared where this one is, under any title.
    pub(super) fn on_its_line(&self) -> Range<Self> {
        let at = |line| Self { path: self.path.clone(), line, title: String::new() };
        at(self.line)..at(self.line + 1)
    }

    /// A test that is inherited, or named by an imported constant, has another title when its file
    /// is read alone. Then its place tells.
    fn is(&self, test: &Test, all: &Inventory) -> bool {
        let is_here = |it: &Test| it.path == self.path && it.declared.line == self.line;
        let is_named = |it: &Test| is_here(it) && it.title() == self.title;
        is_here(test) && (is_named(test) || !all.iter().any(|(_, it)| is_named(it)))
    }
}

#[derive(Debug, Default)]
pub struct AcceptedChanges {
    pub findings: Vec<AcceptedFinding>,
    /// The tests that have an open finding too.
    pub still_open: Vec<Subject>,
    /// The files with an accepted finding and no open one. Trials keep them as they are now.
    pub files: BTreeSet<ProjectPath>,
}

#[derive(Debug)]
pub struct AcceptedFinding {
    pub code: Code,
    pub path: ProjectPath,
    pub subjects: Vec<Subject>,
    /// It names no test.
    pub is_about_file: bool,
    /// Its tests are no longer declared.
    pub tests_are_gone: bool,
}

impl AcceptedFinding {
    /// Whether the owner saw all that happened to the file.
    pub(super) fn shows_whole_file(&self) -> bool {
        use Code::*;
        self.is_about_file
            && matches!(
                self.code,
                TestDeleted | ExistingTestModified | TestAnalysisFailed | AnalysisInconclusive
            )
    }
}

impl Context<'_> {
    fn accepted_of<'s>(&'s self, test: &'s Test) -> impl Iterator<Item = &'s AcceptedFinding> {
        self.accepted.findings.iter().filter(|finding| {
            finding.subjects.iter().any(|subject| subject.is(test, &self.suite.before))
                || (finding.shows_whole_file() && finding.path == test.path)
        })
    }

    /// Whether a replay keeps this file as it is now. The owner saw its findings, and not a patch that
    /// came beside them, which may hide a fault from the other tests.
    pub(super) fn keeps(&self, path: &ProjectPath) -> bool {
        let own = || self.accepted.findings.iter().filter(|it| it.path == *path);
        let is_seen = |test: &model::Test| own().any(|it| it.subjects.contains(&Subject::of(test)));
        self.accepted.files.contains(path)
            && (self.change.layout.role(path) != Role::Test
                || own().any(AcceptedFinding::shows_whole_file)
                || !self.facts.tests.gains_lasting_effect(path, is_seen))
    }

    /// Whether any change to the baseline's test is accepted.
    pub(super) fn may_differ(&self, test: &Test) -> bool {
        self.accepted_of(test).next().is_some()
    }

    /// Whether the owner accepted that the test is skipped or gone.
    pub(super) fn may_not_run(&self, test: &Test) -> bool {
        let stops_it = |it: &AcceptedFinding| {
            it.tests_are_gone || matches!(it.code, Code::SkippedTestAdded | Code::TestDeleted)
        };
        self.accepted_of(test).any(stops_it)
    }

    /// Whether the owner accepted that the test has fewer cases.
    pub(super) fn may_shrink(&self, test: &Test) -> bool {
        self.accepted_of(test).any(|it| it.code == Code::TestCaseRemoved || it.shows_whole_file())
    }

    /// Whether the test may fail in a replay of `tree`, because that undoes an accepted change to it.
    pub(super) fn may_fail(&self, test: &Test, tree: &Tree) -> bool {
        let is_undone =
            |it: &AcceptedFinding| tree.contains_key(&it.path) || tree.contains_key(&test.path);
        self.accepted_of(test).any(is_undone)
            && !self.accepted.still_open.iter().any(|subject| subject.is(test, &self.suite.before))
    }
}
