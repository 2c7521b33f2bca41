//! The `inputs` of the checks of a workspace's members.

use super::workspace::Workspace;
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::ecosystems::javascript::runners::configuration::EXTENSIONS;
use crate::engine::runner::{Folder, Members, Reading};
use crate::engine::settings::listed;
use crate::prelude::*;

static READING: Reading = Reading {
    reads: |it| listed(EXTENSIONS, it) || listed("json vue svelte astro sh", it),
    is_loaded_above: |name| listed(EXTENSIONS, name.extension) && !name.stem.contains("lint"),
    names: |word| vec![package_of(word)],
    path: |word| word.trim_start_matches("<rootDir>/"),
};

pub(super) fn give<'c>(workspace: &Workspace, checks: impl Iterator<Item = &'c mut Check>) {
    let (root, all) = (&workspace.root, Vec::from_iter(workspace.members()));
    let names =
        all.iter().filter_map(|(it, package)| Some((package.name.clone()?, it.path.clone())));
    let names = Vec::from_iter(names);
    let folders = all.into_iter().map(|(folder, _)| folder.path);
    let mut members = Members::new(root, &READING, folders, names.clone());
    for check in checks {
        if !check.cwd.folders_above().any(|it| has_aliases(&root.open(it), &names)) {
            check.inputs = members.inputs(&check.cwd, &[]).unwrap_or_default();
        }
    }
}

/// Whether TypeScript's settings give code names that are not those of the packages.
fn has_aliases(folder: &Folder, packages: &[(String, ProjectPath)]) -> bool {
    let files = folder.names.iter().filter(|name| name.starts_with("tsconfig"));
    files.filter_map(|name| folder.text(name)).any(|text| {
        let paths = text.split_once("\"paths\"").and_then(|(_, rest)| rest.split('}').next());
        let mut keys = paths.unwrap_or_default().split("\":").filter_map(|it| it.rsplit_once('"'));
        keys.any(|(_, key)| {
            let start = key.trim_end_matches(['*', '/']);
            key.starts_with(|it: char| it.is_alphabetic() || "@~#".contains(it))
                && !(start.len() > 1
                    && packages
                        .iter()
                        .any(|(name, _)| name.starts_with(start) || start.starts_with(name)))
        })
    })
}

/// `@scope/name` or `name`, of a module's specifier.
fn package_of(specifier: &str) -> &str {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.and_then(|(at, _)| specifier.get(..at)).unwrap_or(specifier)
}
