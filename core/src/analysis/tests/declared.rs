//! What the census needs to know about tests in source.

use super::Tests;
use crate::base::path::ProjectPath;
use crate::engine::library::{Library, Parsed};
use crate::engine::model::{Guard, Test, TestKind};
use crate::engine::renames::Renames;
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::engine::{Change, Edition, Role, Side, library, reduce};
use crate::prelude::*;

/// A test as its file declares it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Declared {
    /// The classes, modules or `describe` blocks around it.
    pub(crate) suites: Vec<String>,
    /// With `${}` for any part that the text does not tell, and `%s` and its like left in.
    pub(crate) name: String,
    pub(crate) line: u32,
    pub(crate) source: String,
    /// It is skipped, or only declared, under some condition or always.
    pub(crate) is_conditional: bool,
    /// How many results its text shows: rows, subtests, or just its own.
    pub(crate) results: usize,
    /// The names from which its other rows come.
    pub(crate) table_names: BTreeSet<String>,
    /// The names that decide whether it is skipped.
    pub(crate) skip_names: BTreeSet<String>,
}

/// The tests of one file, without its doctests. None, if it does not parse.
pub(crate) fn declared_tests(path: &ProjectPath, bytes: &[u8], role: Role) -> Vec<Declared> {
    let parse = |language| Parsed::new(language, path, library::decode(bytes), role).ok();
    let Some(parsed) = crate::ecosystems::language(path).and_then(parse) else { return Vec::new() };
    let tests = reduce::tests(&Library::alone(parsed), &Renames::default(), path);
    let declared = |test: &Test| Declared {
        line: test.place.line(),
        source: test.place.excerpt(),
        is_conditional: skips(test).next().is_some(),
        results: test.results.count,
        table_names: test.results.unknown_tables.iter().flat_map(names).collect(),
        skip_names: skips(test).flat_map(|guard| names(&guard.holds.term)).collect(),
        suites: test.suites.clone(),
        name: test.name.clone(),
    };
    tests.iter().filter(|it| it.kind == TestKind::Declared).map(declared).collect()
}

/// The tests of any file of the candidate, followed into its helpers, and the files that they read.
pub(crate) fn tests_in(change: &Change, path: &ProjectPath) -> (Vec<Test>, Library) {
    let mut library = Library::new(Edition::LATEST);
    library.load(change, Side::After, core::slice::from_ref(path), &Library::new(Edition::LATEST));
    (reduce::tests(&library, &Renames::default(), path), library)
}

fn skips(test: &Test) -> impl Iterator<Item = &Guard> {
    test.assertions.iter().flat_map(|it| &it.guards).filter(|it| it.is_skip())
}

/// The names in an expression, but for built-ins such as `sorted`.
fn names(table: &Term) -> impl Iterator<Item = String> {
    let callees: BTreeSet<_> =
        table.parts().filter(|it| it.kind == Kind::Call).map(|call| call.callee().id).collect();
    let is_builtin = move |name: &Term| name.origin().is_empty() && callees.contains(&name.id);
    let names = table.parts().filter(move |it| it.kind == Kind::Name && !is_builtin(it));
    names.map(|name| name.text.clone())
}

/// For each baseline test that a change can affect, by its file and line, the candidate's tests
/// that took it over: itself, or what it was renamed, moved, split or folded into. A test
/// that stayed the same may have no entry.
pub(crate) fn counterparts(tests: &Tests) -> BTreeMap<(ProjectPath, u32), Vec<(ProjectPath, u32)>> {
    let position = |test: &Test| (test.place.path().clone(), test.place.line());
    let entries = tests.comparison().fates.iter().map(|fate| {
        let heirs = if fate.partners.is_empty() && fate.losses.is_empty() {
            &fate.holders
        } else {
            &fate.partners
        };
        (position(fate.test), heirs.iter().map(|it| position(it)).collect())
    });
    entries.collect()
}
