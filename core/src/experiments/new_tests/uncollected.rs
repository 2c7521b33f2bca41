//! New tests that no check collects, such as those in a file with the wrong name.
//!
//! Many projects keep tests that the checks leave to others. So a test counts only where those
//! beside it ran, all of them.

use crate::analysis::tests::tests_in;
use crate::base::path::ProjectPath;
use crate::engine::model::{Assertion, Cause, Test, TestKind};
use crate::engine::syntax::has_word;
use crate::engine::{ChangeKind, ChangedFile, Name, Role, Side, library};
use crate::experiments::{Context, TestedCheck, has_tests};
use crate::prelude::*;

pub(super) fn find(context: &Context, tested: &TestedCheck) -> Vec<Test> {
    // A check that did not run, or that has no report, may be the one that collects them.
    let is_told = |it: &TestedCheck| it.report.is_some() || !has_tests(it.check);
    if context.checks.len() < context.change.policy.checks.len()
        || !context.checks.iter().all(is_told)
    {
        return Vec::new();
    }
    let places = context.checks.iter().flat_map(|it| it.tally.places.iter().flatten());
    let reports = Reports { context, tested, reported: places.copied().collect() };
    let added = context.facts.tests.comparison().added.iter().map(|&test| test.clone());
    let astray = context.change.files.iter().filter(|file| reports.is_used_by_nothing(file));
    let astray = astray.flat_map(|file| tests_in(context.change, &file.path).0);
    added.chain(astray).filter(|test| reports.lack(test)).collect()
}

struct Reports<'a> {
    context: &'a Context<'a>,
    tested: &'a TestedCheck<'a>,
    /// The candidate's tests that some check ran or skipped.
    reported: BTreeSet<usize>,
}

impl Reports<'_> {
    /// Whether `file` is new code among the tests, which is not named as a test and is not imported.
    fn is_used_by_nothing(&self, file: &ChangedFile) -> bool {
        let (change, path) = (self.context.change, &file.path);
        let names_it = |other: &ChangedFile| {
            let text = library::read(change, Side::After, &other.path).unwrap_or_default();
            other.path != *path && has_word(&text, Name::of(path).stem)
        };
        (file.kind, file.role) == (ChangeKind::Added, Role::Support)
            && change.layout.language(path).is_some_and(|it| !it.loads_unasked(path))
            && self.is_among_tests_that_ran(path)
            && !change.files.iter().any(names_it)
    }

    fn lack(&self, test: &Test) -> bool {
        let (path, line) = (test.place.path(), test.place.line());
        let mut in_file = self.reported.iter().filter_map(|&it| self.context.suite.after.get(it));
        let mut skips = test.assertions.iter().flat_map(|it| &it.guards).filter(|it| it.is_skip());
        let is_lacking = match test.assertions.iter().all(is_passed_over) {
            true => !in_file.any(|it| it.path == *path && it.declared.line == line),
            // Where the rest of its file ran, the test is likelier to go by another name.
            false => skips.next().is_none() && !in_file.any(|it| it.path == *path),
        };
        test.kind == TestKind::Declared
            && test.assertions.iter().any(Assertion::is_explicit)
            && is_lacking
            && self.is_among_tests_that_ran(path)
            && !self.name(test)
    }

    /// Whether a case has the test's name, as that of a subclass may.
    fn name(&self, test: &Test) -> bool {
        let reports = self.context.checks.iter().filter_map(|it| it.report);
        reports.flat_map(|it| &it.cases).any(|case| case.identity.to_string().contains(&test.name))
    }

    /// Whether the folder of `path` had tests of this check before, and none of those is left out.
    fn is_among_tests_that_ran(&self, path: &ProjectPath) -> bool {
        let suite = self.context.suite;
        let beside = suite.before.iter().filter(|(_, it)| it.path.parent() == path.parent());
        let beside: Vec<_> = beside.map(|(index, _)| suite.successors(index)).collect();
        self.tested.may_run(path)
            && beside.iter().copied().flatten().any(|&it| self.tested.tally.ran(it) > 0)
            && beside.iter().all(|now| now.iter().any(|it| self.reported.contains(it)))
    }
}

fn is_passed_over(assertion: &Assertion) -> bool {
    assertion.guards.iter().any(|it| it.cause == Cause::NotCollected && it.never_holds())
}
