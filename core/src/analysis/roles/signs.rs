//! Which definitions of a file may be helpers, going by that file alone.

use crate::base::path::ProjectPath;
use crate::engine::definitions::{Definition, Outline};
use crate::engine::language::Language;
use crate::prelude::*;

/// Why a definition may be a helper.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    UsesRunner,
    OnlyAsserts,
    IsTable,
    /// Only others of its file that have a sign use it.
    ServesOthers,
}

pub(super) type Signs<'t> = BTreeMap<&'t str, Sign>;

pub(super) fn names<'n>(names: impl Iterator<Item = &'n str>) -> BTreeSet<String> {
    names.filter(|name| !name.is_empty()).map(String::from).collect()
}

/// Whether the path says that the file serves tests, as `internal/testutil` does. A function there
/// that only tests call is a helper, though it gives a value and asserts nothing.
pub(super) fn is_named_for_helpers(path: &ProjectPath) -> bool {
    let text = path.text().to_lowercase().replace(['_', '-'], "");
    let purposes = ["util", "helper", "kit", "support", "tool", "fixture"];
    let mut rests = text.split('/').filter_map(|name| name.strip_prefix("test"));
    rests.any(|rest| purposes.iter().any(|it| rest.starts_with(it)))
}

/// The definitions that show a sign of their own.
pub(super) fn signs<'t>(outline: &Outline<'t>, definitions: &[Definition<'t>]) -> Signs<'t> {
    let only_data = !definitions.iter().any(Definition::has_code);
    let mut signs = Signs::new();
    loop {
        let checkers: BTreeSet<_> = signs.keys().copied().collect();
        for definition in definitions.iter().filter(|it| !checkers.contains(it.name)) {
            let sign = match () {
                () if outline.uses_runner(definition.node) => Sign::UsesRunner,
                () if outline.only_asserts(definition, &checkers) => Sign::OnlyAsserts,
                () if only_data && definition.is_data() => Sign::IsTable,
                () => continue,
            };
            signs.insert(definition.name, sign);
        }
        if signs.len() == checkers.len() {
            return signs;
        }
    }
}

/// Adds what the definitions in `signs` use, at any remove.
pub(super) fn add_used<'t>(signs: &mut Signs<'t>, definitions: &[Definition<'t>]) {
    let mut pending: Vec<_> = definitions.iter().filter(|it| signs.contains_key(it.name)).collect();
    while let Some(user) = pending.pop() {
        for used in definitions.iter().filter(|it| !it.name.is_empty()) {
            if !signs.contains_key(used.name) && user.mentions(used.name) {
                signs.insert(used.name, Sign::ServesOthers);
                pending.extend(definitions.iter().filter(|it| it.name == used.name));
            }
        }
    }
}

/// Takes out what the production code of the same file uses, and what no helper needs after that.
pub(super) fn settle<'t>(signs: &mut Signs<'t>, definitions: &[Definition<'t>]) {
    loop {
        let production: Vec<_> =
            definitions.iter().filter(|it| it.has_code() && !signs.contains_key(it.name)).collect();
        let mut needed = signs.clone();
        needed.retain(|_, sign| *sign != Sign::ServesOthers);
        add_used(&mut needed, definitions);
        let count = signs.len();
        signs.retain(|name, _| {
            needed.contains_key(name) && !production.iter().any(|it| it.mentions(name))
        });
        if signs.len() == count {
            return;
        }
    }
}

/// A file's definitions, and apart from them the tests that its language lets it hold.
pub(super) fn own_definitions<'t>(
    language: &dyn Language,
    outline: &Outline<'t>,
) -> (Vec<Definition<'t>>, Vec<Definition<'t>>) {
    outline.definitions().into_iter().partition(|it| {
        language.inline_tests().is_none()
            || !it.node.descendants().any(|it| language.only_declares_tests(it))
    })
}
