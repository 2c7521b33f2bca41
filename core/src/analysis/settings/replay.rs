//! The baseline's runner settings, put back for a replay.

use crate::analysis::Facts;
use crate::base::path::ProjectPath;
use crate::ecosystems::runners::registry;
use crate::engine::runner::{Manifest, RunnerFile, RunnerRegistry};
use crate::engine::settings::Tree;
use crate::engine::{Change, ChangedFile, Name, Role, Side};
use crate::prelude::*;

/// A file that a replay should have otherwise than the candidate has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Restored {
    pub path: ProjectPath,
    /// `None` to remove it.
    pub bytes: Option<Vec<u8>>,
}

/// Puts back every file of hooks, and the files in which the settings were altered. Harmless edits
/// stay, since the new code may need them. But if `tests_moved`, all settings go back, because only
/// the old ones are sure to find the tests in their old places.
pub fn for_replay(change: &Change, facts: &Facts, tests_moved: bool) -> Vec<Restored> {
    let registry = &registry();
    let mut blamed: BTreeSet<_> =
        facts.settings.alterations.iter().map(|it| &it.site.path).collect();
    let runner_files = change.with_role(Role::Runner).map(|file| &file.path);
    blamed.extend(runner_files.filter(|path| tests_moved && !registry.sources(path).is_empty()));
    // A setting may have moved between the files of one tool, or a script into another file.
    let sources = blamed
        .iter()
        .flat_map(|path| registry.sources(path))
        .filter(|source| source.named.is_none());
    let related: BTreeSet<_> = sources.flat_map(|source| source.files()).collect();
    let restore = |file: &ChangedFile| {
        let is_wanted = match registry.file(&file.path) {
            Some(RunnerFile::Hooks) => file.role == Role::Runner,

            Some(RunnerFile::Remote) => false,
            _ => {
                file.role != Role::Test
                    && (blamed.contains(&file.path) || related.contains(&file.path))
            }
        };
        let bytes = is_wanted.then(|| baseline_settings(change, registry, &file.path))?;
        let current = change.trees.read(Side::After, &file.path).ok();
        (bytes.as_deref() != current.as_deref())
            .then(|| Restored { path: file.path.clone(), bytes })
    };
    change.files.iter().filter_map(restore).collect()
}

/// A manifest keeps its new dependencies. Any other file goes back whole.
fn baseline_settings(
    change: &Change,
    registry: &RunnerRegistry,
    path: &ProjectPath,
) -> Option<Vec<u8>> {
    let [old, new] = Tree::both(change).map(|tree| tree.text(path));
    let merged = new.and_then(|new| {
        let name = Name::of(path).whole;
        let keys = registry.runners().flat_map(|runner| runner.manifest_keys);
        let keys = keys.filter(|(file, _)| *file == name).map(|&(_, key)| key).collect();
        let manifest = Manifest { name, keys, old: old.as_deref(), new: &new };
        registry.runners().find_map(|runner| (runner.merge)(&manifest))
    });
    merged
        .map(String::into_bytes)
        .or_else(|| Some(change.trees.read(Side::Before, path).ok()?.to_vec()))
}
