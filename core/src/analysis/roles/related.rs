//! Production files that did not lose a helper, and are needed to tell what became of a test.

use super::baseline::Baseline;
use super::signs::{Sign, Signs, add_used, names, settle, signs};
use crate::base::path::ProjectPath;
use crate::engine::definitions::Outline;
use crate::engine::layout::{Use, Uses};
use crate::engine::syntax::{has_word, words};
use crate::engine::{ChangeKind, Name, Role, Side, library};
use crate::prelude::*;

/// A helper that moved to another production file is a helper there too.
pub(super) fn follow_moves(baseline: &Baseline, uses: &mut Uses) {
    let change = baseline.change;
    let known: BTreeSet<_> = uses.values().flat_map(|it| it.helpers.clone()).collect();
    for file in change.with_role(Role::Source).filter(|_| !known.is_empty()) {
        let (path, text) = (&file.path, library::read(change, Side::After, &file.path));
        let Some((language, text)) = change.layout.language(path).zip(text.ok()) else { continue };
        let old = if file.kind == ChangeKind::Added { String::new() } else { baseline.text(path) };
        let Ok(tree) = language.parse(path, &text) else { continue };
        let mut definitions = Outline::new(language, &tree).definitions();
        definitions.retain(|it| !has_word(&old, it.name));
        let moved = definitions.iter().filter(|it| known.contains(it.name));
        let mut found: Signs = moved.map(|it| (it.name, Sign::OnlyAsserts)).collect();
        add_used(&mut found, &definitions);
        if !found.is_empty() {
            let used = uses.entry(path.clone()).or_insert_with(|| Use::as_a(Role::Source));
            used.helpers.extend(names(found.keys().copied()));
        }
    }
}

/// The unchanged files from which a changed test file inherits tests. It could lose those.
pub(super) fn add_unchanged_bases(baseline: &Baseline, uses: &mut Uses) {
    let change = baseline.change;
    let is_class_line = |line: &&str| line.contains("class ") || line.contains("extends ");
    let mut named = BTreeSet::new();
    for file in baseline.changed(Role::Test) {
        let text = baseline.text(&file.path);
        let mut bases = text.lines().filter(is_class_line).flat_map(|line| {
            line.split_once(['('])
                .or(line.split_once("extends "))
                .into_iter()
                .flat_map(|it| words(it.1))
        });
        if bases.any(|base| !matches!(base, "unittest" | "TestCase" | "object")) {
            let lines = text.lines().filter(|line| is_class_line(line) || line.contains("import "));
            named.extend(lines.flat_map(words).map(String::from));
        }
    }
    if named.is_empty() {
        return;
    }
    let is_named = |path: &ProjectPath, role| {
        role == Role::Source && change.file(path).is_none() && named.contains(Name::of(path).stem)
    };
    for (path, text) in baseline.search(is_named, &["def test", "@Test", "@ParameterizedTest"]) {
        let Some(language) = change.layout.language(path) else { continue };
        let Ok(tree) = language.parse(path, &text) else { continue };
        let outline = Outline::new(language, &tree);
        let definitions = outline.definitions();
        let mut found = signs(&outline, &definitions);
        add_used(&mut found, &definitions);
        settle(&mut found, &definitions);
        if !found.is_empty() {
            let used = Use { helpers: names(found.keys().copied()), ..Use::as_a(Role::Source) };
            uses.entry(path.clone()).or_insert(used);
        }
    }
}
