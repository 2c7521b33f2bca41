//! What the census and replay need to know about tests in source.

use super::library::{self, Library, Parsed};
use super::matching::Comparison;
use super::model::Test;
use super::renames::Renames;
use super::{Analysis, reduce};
use crate::integrity::syntax::{Kind, Language, Node, TEST_CODE};
use crate::integrity::{Change, Role, Side};
use crate::path::ProjectPath;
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
}

/// The tests of one file, without its doctests. None, if it does not parse.
pub(crate) fn declared_tests(path: &ProjectPath, bytes: &[u8], role: Role) -> Vec<Declared> {
    let Ok(parsed) = Parsed::new(path, library::decode(bytes), role) else { return Vec::new() };
    let tests = reduce::tests(&Library::alone(parsed), &Renames::default(), path);
    let declared = |test: Test| Declared {
        line: test.place.line(),
        source: test.place.excerpt(),
        is_conditional: test.checks.iter().flat_map(|it| &it.guards).any(|it| it.is_skip()),
        suites: test.suites,
        name: test.name,
    };
    tests
        .into_iter()
        .filter(|it| it.kind == super::model::TestKind::Declared)
        .map(declared)
        .collect()
}

/// For each baseline test that a change can affect, by its file and line, the candidate's tests
/// that took it over: itself, or what it was renamed, moved, split or folded into.
pub(crate) fn counterparts(
    change: &Change,
) -> BTreeMap<(ProjectPath, u32), Vec<(ProjectPath, u32)>> {
    let analysis = Analysis::of(change);
    let comparison = Comparison::new(&analysis.old_tests, &analysis.new_tests);
    let position = |test: &Test| (test.place.path().clone(), test.place.line());
    let entries = comparison.fates.iter().map(|fate| {
        let heirs = if fate.partners.is_empty() && fate.losses.is_empty() {
            &fate.holders
        } else {
            &fate.partners
        };
        (position(fate.test), heirs.iter().map(|it| position(it)).collect())
    });
    entries.collect()
}

/// The files whose text for a replay is neither the baseline's nor the candidate's: tests with
/// production's renames applied, and Rust sources with the baseline's inline tests put back.
pub(crate) fn for_replay(change: &Change) -> Vec<(ProjectPath, Vec<u8>)> {
    let Analysis { before, after, changed, renames, .. } = Analysis::of(change);
    let replayed = |path: &ProjectPath| {
        let old = &before.get(path).ok()?.parsed;
        let candidate = library::read(change, Side::After, path).unwrap_or_default();
        let text = if old.role == Role::Source && old.source.language == Language::Rust {
            splice(old, &after.get(path).ok()?.parsed, &renames)?
        } else {
            Some(renames.apply(&old.source.text, &candidate)).filter(|it| *it != old.source.text)?
        };
        Some((path.clone(), text.into_bytes()))
    };
    changed.iter().filter(|it| change.file(it).is_some()).filter_map(replayed).collect()
}

/// The candidate's text with the baseline's test items, if these differ from its own.
fn splice(old: &Parsed, new: &Parsed, renames: &Renames) -> Option<String> {
    fn items(file: &Parsed) -> Vec<&Node> {
        let is_test_code = |item: &&Node| {
            item.kind != Kind::Call
                && item.child(0).children.iter().any(|mark| mark.text == TEST_CODE)
        };
        file.tree.children.iter().filter(is_test_code).collect()
    }
    let (baseline, candidate) = (items(old), items(new));
    if baseline == candidate || baseline.is_empty() {
        return None;
    }
    let (source, mut text, mut from) = (&new.source.text, String::new(), 0);
    // What production code has for its tests' sake, such as a helper module, stays if it is new.
    let is_replaced = |item: &&&Node| {
        item.descendants().any(|it| {
            it.kind == Kind::Function && it.child(0).children.iter().any(|it| it.text == "test")
        }) || baseline
            .iter()
            .any(|old| old == *item || (old.text == item.text && !old.text.is_empty()))
    };
    for item in candidate.iter().filter(is_replaced) {
        text.push_str(source.get(from..item.span.range().start)?);
        from = item.span.range().end;
    }
    text.push_str(source.get(from..)?);
    for item in baseline {
        text.extend(["\n", &renames.apply(item.span.text(&old.source.text), source), "\n"]);
    }
    Some(text)
}
