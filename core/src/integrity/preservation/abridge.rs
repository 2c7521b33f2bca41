//! Spares the parser the tests that did not change, in the common change that touches only tests.
//!
//! Lines cut each file into items, and a test that is the same on both sides gives way to a stub.
//! That is only a guess, which the parse then has to bear out: each stub must be a statement at
//! the top of its file, and all that is not a test must be the same on both sides.

use super::library::{self, Parsed};
use crate::integrity::syntax::{Kind, Language, Node, words};
use crate::integrity::{Change, ChangeKind, Role, Side};
use crate::path::ProjectPath;
use crate::prelude::*;

const STUB: &str = "unchanged__test";
const SCRIPT_TESTS: &[&str] = &["test", "it", "describe"];

/// Both versions of each modified file of `paths`, without the tests that they share. `None` if
/// anything else changed that those tests could read.
pub(super) fn files(change: &Change, paths: &[ProjectPath]) -> Option<Vec<[Parsed; 2]>> {
    let is =
        |path, kind| change.file(path).is_some_and(|it| it.kind == kind && it.role == Role::Test);
    let is_inline = |path| change.layout.role(path) == Role::Source;
    let (modified, others): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| is(path, ChangeKind::Modified));
    if !others.into_iter().all(|path| is(path, ChangeKind::Added) || is_inline(path)) {
        return None;
    }
    change.map(&modified, &|path| file(change, path)).into_iter().collect()
}

fn file(change: &Change, path: &ProjectPath) -> Option<[Parsed; 2]> {
    let language = Language::of(path).filter(|language| *language != Language::Java)?;
    let [before, after] =
        [Side::Before, Side::After].map(|side| library::read(change, side, path).ok());
    let texts = [before?, after?];
    let [old, new] = texts.each_ref().map(|text| items(text));
    let [had, has] =
        [&old, &new].map(|items| items.iter().map(|item| item.0).collect::<BTreeSet<_>>());
    let shared: BTreeMap<_, _> = had
        .intersection(&has)
        .filter_map(|&item| Some((item, test_name(language, item)?)))
        .collect();
    let names: BTreeSet<_> = shared.values().copied().collect();
    let parse = |items: &[(&str, &str)]| {
        let (mut text, mut stubs) = (String::new(), 0);
        for (item, trailer) in items {
            if shared.contains_key(item) {
                text.extend([STUB, ";"].into_iter().chain(item.matches('\n')));
                stubs += 1;
            } else {
                text.push_str(item);
            }
            text.push_str(trailer);
        }
        let mut parsed = Parsed::new(path, text, Role::Test).ok()?;
        let count = parsed.tree.children.len();
        parsed.tree.children.retain(|item| !item.is_named(STUB));
        let shadows = parsed.tree.children.iter().any(|item| names.contains(item.text.as_str()));
        (count - parsed.tree.children.len() == stubs && !shadows).then_some(parsed)
    };
    let is_order_kept = || {
        let [old, new] = [&old, &new]
            .map(|items| items.iter().filter(|it| shared.contains_key(it.0)).map(|it| it.0));
        old.eq(new)
    };
    let pair = [parse(&old)?, parse(&new)?];
    let [old_rest, new_rest] =
        pair.each_ref().map(|it| it.tree.children.iter().filter(|item| !is_test(item)));
    let is_sound =
        old_rest.eq(new_rest) && is_order_kept() && texts.iter().all(|text| !text.contains(STUB));
    is_sound.then_some(pair)
}

/// Cuts a text before each line that starts an item. Each comes with the blank and comment lines
/// after it.
fn items(text: &str) -> Vec<(&str, &str)> {
    let (mut items, mut start, mut end, mut offset) = (Vec::new(), 0, 0, 0);
    let mut is_marked = false;
    let mut cut = |start, end, next| {
        items.push((
            text.get(start..end).unwrap_or_default(),
            text.get(end..next).unwrap_or_default(),
        ))
    };
    for line in text.split_inclusive('\n') {
        let is_mark = line.starts_with('@') || line.starts_with("#[");
        if is_mark || line.starts_with(char::is_alphabetic) {
            if !is_marked {
                cut(start, end, offset);
                start = offset;
            }
            is_marked = is_mark;
        }
        offset += line.len();
        if is_mark || !(line.trim().is_empty() || line.starts_with('#') || line.starts_with("//")) {
            end = offset;
        }
    }
    cut(start, end, offset);
    items
}

/// The name of the function that an item defines, or a stand-in, if the item looks like one test.
fn test_name(language: Language, item: &str) -> Option<&str> {
    let is_closed =
        ["\"\"\"", "'''", "`"].iter().all(|quote| item.matches(quote).count().is_multiple_of(2))
            && item.matches("/*").count() <= item.matches("*/").count();
    let name_after =
        |keyword| item.lines().find_map(|line| words(line.strip_prefix(keyword)?).next());
    let name = match language {
        Language::Python => {
            name_after("def ").filter(|name| name.starts_with("test") && !item.contains("fixture"))
        }
        Language::Go => name_after("func ").filter(|name| name.starts_with("Test")),
        Language::Rust => name_after("fn ").filter(|_| item.starts_with("#[test]")),
        _ => item.split_once('(').map(|(name, _)| name).filter(|name| SCRIPT_TESTS.contains(name)),
    };
    name.filter(|_| is_closed)
}

/// An item that declares tests and does nothing to the others.
fn is_test(item: &Node) -> bool {
    let has_mark = |name| item.child(0).descendants().any(|mark| mark.text == name);
    match item.kind {
        Kind::Function => {
            (item.text.starts_with("test_") || item.text.starts_with("Test") || has_mark("test"))
                && !has_mark("fixture")
        }
        Kind::Call => {
            SCRIPT_TESTS.contains(&item.child(0).text.as_str()) && item.child(0).kind == Kind::Name
        }
        _ => false,
    }
}
