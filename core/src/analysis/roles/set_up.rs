//! Code that the runner's settings name, for it to load.

use super::baseline::Baseline;
use super::mentions::{is_test_of, module_word};
use crate::analysis::Search;
use crate::analysis::settings::{is_among, loaded_by_settings};
use crate::base::path::ProjectPath;
use crate::engine::layout::{Use, Uses};
use crate::engine::runner::loaded_code::is_named_for_setup;
use crate::engine::syntax::has_word;
use crate::engine::{ChangedFile, Role};
use crate::prelude::*;

pub(super) fn find(baseline: &Baseline, search: Search, known: &Uses) -> Uses {
    let is_worth_it =
        |file: &&ChangedFile| search == Search::Everywhere || is_named_for_setup(&file.path);
    let files: Vec<_> = baseline.changed(Role::Source).filter(is_worth_it).collect();
    if files.is_empty() {
        return Uses::new();
    }
    let named = loaded_by_settings(baseline.change, &files);
    let paths = files.iter().map(|file| &file.path);
    let set_up = paths.filter(|path| is_among(&named, path) && !is_product(baseline, path));
    let with_role = |path: &ProjectPath| {
        let used = known.get(path).cloned().unwrap_or(Use::as_a(Role::Support));
        (path.clone(), Use { role: Role::Support, ..used })
    };
    set_up.map(with_role).collect()
}

/// A polyfill that the application loads too, or a plugin that has tests of its own.
fn is_product(baseline: &Baseline, path: &ProjectPath) -> bool {
    let (module, layout) = (module_word(path), baseline.change.layout);
    let Some(language) = layout.language(path) else { return false };
    let is_source =
        |other: &ProjectPath, role| role == Role::Source && other != path && language.owns(other);
    let imports_it = |line: &str| {
        has_word(line, &module) && ["import", "require", "from"].iter().any(|it| has_word(line, it))
    };
    baseline.files().iter().any(|(test, role)| *role == Role::Test && is_test_of(test, path))
        || baseline.search(is_source, &[&module]).iter().any(|(_, it)| it.lines().any(imports_it))
}
