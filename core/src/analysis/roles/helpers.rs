//! Code outside the test folders that judges for the tests.
//!
//! A definition is a helper if it uses the runner, only asserts or is a table of cases, and tests use
//! it while production code does not. So is what only helpers of its file use. Whatever else the
//! file defines stays production code.

use super::baseline::Baseline;
use super::mentions::{self, Mentions};
use super::signs::{
    Sign, Signs, add_used, is_named_for_helpers, names, own_definitions, settle, signs,
};
use crate::analysis::Search;
use crate::analysis::settings::Collected;
use crate::base::path::ProjectPath;
use crate::engine::definitions::{Definition, Outline, is_constructor};
use crate::engine::imports::Resolver;
use crate::engine::language::Language;
use crate::engine::layout::{Use, Uses};
use crate::engine::syntax::{Node, has_word};
use crate::engine::{Change, Role, Side, library};
use crate::prelude::*;

enum Suspect<'a> {
    OnlyForTests(&'a ProjectPath, Use),
    WithSigns(Versions<'a>),
}

pub(super) fn find(baseline: &Baseline, search: Search) -> Uses {
    let change = baseline.change;
    let sources: Vec<_> = baseline.changed(Role::Source).collect();
    let read = change.map(&sources, &|&file| {
        let (path, language) = (&file.path, change.layout.language(&file.path)?);
        let text = library::read(change, Side::Before, path).ok()?;
        match language.is_built_only_for_tests(&Resolver::new(change, Side::Before, path)) {
            true => Some(Suspect::OnlyForTests(path, only_for_tests(language, path, &text))),
            false if may_hold_helpers(language, path, &text, search) => {
                Versions::parse(change, language, path, &text).map(Suspect::WithSigns)
            }
            false => None,
        }
    });
    let mut uses = Uses::new();
    for suspect in read.into_iter().flatten() {
        match suspect {
            Suspect::WithSigns(versions) => versions.classify(baseline, &mut uses),
            Suspect::OnlyForTests(path, used) => {
                let users = mentions::users_of_module(baseline, path, &used.helpers);
                uses.insert(path.clone(), Use { users, ..used });
            }
        }
    }
    uses
}

/// Keeps those of a file's signs that the rest of the project bears out, and says who uses them.
pub(super) fn confirm<'t>(
    baseline: &Baseline,
    language: &'static dyn Language,
    path: &ProjectPath,
    found: &mut Signs<'t>,
    [definitions, inline_tests]: [&[Definition<'t>]; 2],
) -> Mentions {
    let mut mentions = Mentions::find(baseline, language, path, found);
    mentions.add_tests(path, inline_tests, found);
    found.retain(|name, &mut sign| mentions.allow(name, sign));
    settle(found, definitions);
    mentions
}

/// Spares most files a parse.
pub(super) fn may_hold_helpers(
    language: &dyn Language,
    path: &ProjectPath,
    text: &str,
    search: Search,
) -> bool {
    let (keyword, _) = language.conventions().empty_function;
    language.test_kit().clues.iter().any(|clue| text.contains(clue))
        || (search == Search::Everywhere
            && (["assert", "Assert", "expect"].iter().any(|it| text.contains(it))
                || !has_word(text, keyword)
                || is_named_for_helpers(path)))
}

pub(super) fn only_for_tests(
    language: &'static dyn Language,
    path: &ProjectPath,
    text: &str,
) -> Use {
    let tree = language.parse(path, text).unwrap_or(Node::absent());
    let has_tests = language.inline_tests().is_some()
        && tree.descendants().any(|it| language.only_declares_tests(it));
    let definitions = Outline::new(language, &tree).definitions();
    Use {
        helpers: names(definitions.iter().map(|it| it.name)),
        ..Use::as_a(if has_tests { Role::Test } else { Role::Support })
    }
}

/// Both versions of a changed file.
struct Versions<'a> {
    path: &'a ProjectPath,
    language: &'static dyn Language,
    old: Node,
    /// Absent if it is gone or does not parse.
    new: Node,
}

impl<'a> Versions<'a> {
    /// `None` if nothing in the baseline's `text` shows a sign.
    fn parse(
        change: &Change,
        language: &'static dyn Language,
        path: &'a ProjectPath,
        text: &str,
    ) -> Option<Self> {
        let old = language.parse(path, text).ok()?;
        let outline = Outline::new(language, &old);
        if !is_named_for_helpers(path)
            && signs(&outline, &own_definitions(language, &outline).0).is_empty()
        {
            return None;
        }
        let new = library::read(change, Side::After, path).ok();
        let new = new.and_then(|text| language.parse(path, &text).ok()).unwrap_or(Node::absent());
        Some(Self { path, language, old, new })
    }

    fn classify(&self, baseline: &Baseline, uses: &mut Uses) {
        let Self { path, language, .. } = *self;
        let [old, new] = [&self.old, &self.new].map(|tree| Outline::new(language, tree));
        let ((before, inline_tests), (after, _)) =
            (own_definitions(language, &old), own_definitions(language, &new));
        let mut found = signs(&old, &before);
        if is_named_for_helpers(path) {
            before.iter().for_each(|it| _ = found.entry(it.name).or_insert(Sign::OnlyAsserts));
        }
        add_used(&mut found, &before);
        settle(&mut found, &before);
        let is_all = |found: &Signs| {
            let is_production = |it: &Definition| it.has_code() && !is_constructor(it.name);
            language.inline_tests().is_none()
                && before.iter().all(|it| found.contains_key(it.name) || !is_production(it))
        };
        let is_altered = |found: &Signs| {
            let is_helper = |it: &&Definition| found.contains_key(it.name);
            let counts = |it: &&Definition| {
                match it.name.is_empty() || before.iter().any(|old| old.name == it.name) {
                    true => is_all(found) || is_helper(it),
                    // A new definition may hide something that a helper used.
                    false => before.iter().filter(is_helper).any(|old| old.mentions(it.name)),
                }
            };
            let is_lost = |import: &Node| !new.imports().any(|it| it == import);
            let is_needed = |import: &Node| {
                let mut bound = import.target().descendants();
                bound.any(|name| before.iter().filter(is_helper).any(|it| it.mentions(&name.text)))
            };
            !found.is_empty()
                && (!before.iter().filter(counts).eq(after.iter().filter(counts))
                    || old.imports().any(|it| is_lost(it) && is_needed(it)))
        };
        if !is_altered(&found) {
            return;
        }
        let declares_tests = self.old.descendants().any(|it| language.only_declares_tests(it));
        if is_all(&found)
            && declares_tests
            && Collected::by_checks(baseline.change).is_some_and(|it| it.has(path))
        {
            uses.insert(path.clone(), Use::as_a(Role::Test));
            return;
        }

        let mentions = confirm(baseline, language, path, &mut found, [&before, &inline_tests]);
        let is_subject = is_all(&found) && mentions.are_its_own_tests(path);
        if !is_altered(&found) || !found.keys().any(|it| mentions.by_tests(it)) || is_subject {
            return;
        }
        let role = if is_all(&found) { Role::Support } else { Role::Source };
        let fresh: Vec<_> = after
            .iter()
            .filter(|it| {
                found.contains_key(it.name) || before.iter().all(|old| old.name != it.name)
            })
            .copied()
            .collect();
        found.extend(signs(&new, &fresh));
        add_used(&mut found, &fresh);
        let helpers = names(found.keys().copied());
        for (path, used) in mentions.go_betweens {
            uses.entry(path).or_insert(used);
        }
        uses.insert(path.clone(), Use { role, helpers, users: mentions.users });
    }
}
