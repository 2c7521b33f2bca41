//! Unchanged helpers outside the test folders that a changed test uses. Following them shows what
//! the test asserts through them, and which tests it inherits.

use super::baseline::Baseline;
use super::helpers::{confirm, may_hold_helpers, only_for_tests};
use super::mentions::module_word;
use super::signs::{Sign, add_used, names, own_definitions, settle, signs};
use crate::analysis::Search;
use crate::analysis::tests::selection;
use crate::base::path::ProjectPath;
use crate::engine::definitions::Outline;
use crate::engine::imports::{Resolver, is_imported_by_folder};
use crate::engine::language::Language;
use crate::engine::layout::{Use, Uses};
use crate::engine::syntax::words;
use crate::engine::{Role, Side, library};
use crate::prelude::*;

pub(super) fn add(baseline: &Baseline, uses: &mut Uses) {
    let change = baseline.change;
    let mut tests = selection::changed(change);
    tests.retain(|path| change.trees.read(Side::Before, path).is_ok());
    let both_sides = |path| [Side::Before, Side::After].map(|it| library::read(change, it, path));
    let texts: Vec<_> = tests.iter().flat_map(both_sides).flatten().collect();
    let named: BTreeSet<_> = texts.iter().flat_map(|text| words(text)).collect();
    if named.is_empty() {
        return;
    }
    let is_named = |path: &ProjectPath, language| match is_imported_by_folder(language) {
        true => path.parent().is_root() || named.contains(&*module_word(&path.parent())),
        false => words(&module_word(path)).all(|word| named.contains(word)),
    };
    let sources = baseline.files().iter().filter(|(path, role)| {
        *role == Role::Source && change.file(path).is_none() && !uses.contains_key(path)
    });
    let mut suspects: Vec<_> =
        sources.filter_map(|(path, _)| Some((path, change.layout.language(path)?))).collect();
    suspects.retain(|&(path, language)| is_named(path, language));
    for (path, language) in suspects {
        uses.extend(helpers_in(baseline, language, path, &named).map(|used| (path.clone(), used)));
    }
}

fn helpers_in(
    baseline: &Baseline,
    language: &'static dyn Language,
    path: &ProjectPath,
    named: &BTreeSet<&str>,
) -> Option<Use> {
    let text = baseline.text(path);
    if language.is_built_only_for_tests(&Resolver::new(baseline.change, Side::Before, path)) {
        return Some(only_for_tests(language, path, &text)).filter(|it| it.role == Role::Support);
    }
    if !may_hold_helpers(language, path, &text, Search::Everywhere) {
        return None;
    }
    let tree = language.parse(path, &text).ok()?;
    let outline = Outline::new(language, &tree);
    let (definitions, inline_tests) = own_definitions(language, &outline);
    let mut found = signs(&outline, &definitions);
    found.retain(|_, sign| *sign != Sign::IsTable);
    add_used(&mut found, &definitions);
    settle(&mut found, &definitions);
    found.keys().find(|name| named.contains(*name))?;

    let mentions = confirm(baseline, language, path, &mut found, [&definitions, &inline_tests]);
    let helpers = names(found.keys().copied());
    (!helpers.is_empty() && !mentions.are_its_own_tests(path))
        .then(|| Use { helpers, ..Use::as_a(Role::Source) })
}
