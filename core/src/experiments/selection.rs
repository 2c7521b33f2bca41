//! Which of a check's tests a trial runs.

use super::inventory::fixed_parts;
use super::trial::{Content, Tree};
use super::{Context, Test, TestedCheck};
use crate::analysis::functions::Function;
use crate::analysis::settings::filters_tests;
use crate::base::path::ProjectPath;
use crate::engine::runner::Selection;
use crate::engine::syntax::has_word;
use crate::engine::{Name, Side, library};
use crate::prelude::*;

/// More names than this do not go on a command line.
const MAX_NAMES: usize = 200;

/// A check that takes less is run whole, since most of that is its start.
const QUICK_MS: u64 = 5000;
/// The same for a runner that starts slowly, whatever it is to run.
const QUICK_FOR_SLOW_START_MS: u64 = 60_000;

/// Just `tests`, if they are all known and in files that the check ran and `tree` has.
pub(super) fn only<'t>(
    context: &Context,
    tested: &TestedCheck,
    tree: &Tree,
    tests: impl Iterator<Item = Option<&'t Test>>,
) -> Option<Selection> {
    let (tests, reported) =
        (tests.collect::<Option<Vec<_>>>()?, tested.reported_files(context.suite));
    let files: BTreeSet<_> = tests.iter().map(|test| test.path.clone()).collect();
    let is_there = |path| reported.contains(path) && tree.get(path) != Some(&Content::Absent);
    let can_be_named =
        tests.len() <= MAX_NAMES && tests.iter().all(|it| fixed_parts(&it.declared.name).is_none());
    let names = tests.iter().filter(|_| can_be_named).map(|it| it.declared.name.clone()).collect();
    (!files.is_empty() && files.iter().all(is_there)).then(|| Selection {
        files: files.clone(),
        names,
        ..Selection::default()
    })
}

/// The smallest selection that has those of `tests` which the check would run. It has at least one
/// file that is known to run, so that there is a report.
pub(super) fn if_run(context: &Context, tested: &TestedCheck, tests: &[&Test]) -> Selection {
    if tested.invocation.as_ref().is_none_or(|it| !it.started.runner.selects_cheaply) {
        return Selection::default();
    }
    let reported = tested.reported_files(context.suite);
    let mut selection = Selection::default();
    (selection.files, selection.unsure) =
        tests.iter().map(|test| test.path.clone()).partition(|path| reported.contains(path));
    if selection.files.is_empty() {
        selection.files.extend(reported.first().copied().cloned());
    }
    // Names would take the place of the check's own filter, and bring in what that leaves out.
    if tests.len() <= MAX_NAMES
        && tests.iter().all(|it| fixed_parts(&it.declared.name).is_none())
        && !filters_tests(tested.check, context.change)
    {
        selection.names = tests.iter().map(|test| test.declared.name.clone()).collect();
    }
    selection
}

/// The check's test files that name `function` or its module, or that hold it.
pub(super) fn files_near(
    context: &Context,
    tested: &TestedCheck,
    function: &Function,
) -> BTreeSet<ProjectPath> {
    let module = &function.source().path;
    let names = [function.own_name(), Name::of(module).stem];
    let is_near = |path: &&ProjectPath| {
        let text = library::read(context.change, Side::After, path).unwrap_or_default();
        *path == module
            || Name::of(path).stem.contains(Name::of(module).stem)
            || names.iter().any(|name| has_word(&text, name))
    };
    tested.reported_files(context.suite).into_iter().filter(is_near).cloned().collect()
}

/// Just `files`, where that saves time. Without any, it is the whole check.
pub(super) fn if_quicker(tested: &TestedCheck, files: BTreeSet<ProjectPath>) -> Selection {
    if is_quick(tested) {
        Selection::default()
    } else {
        Selection { files, ..Selection::default() }
    }
}

/// Whether running part of the check would save little.
pub(super) fn is_quick(tested: &TestedCheck) -> bool {
    let starts_fast =
        tested.invocation.as_ref().is_some_and(|it| it.started.runner.selects_cheaply);
    let quick_ms = if starts_fast { QUICK_MS } else { QUICK_FOR_SLOW_START_MS };
    tested.result.finished.outcome.duration_ms < quick_ms
}
