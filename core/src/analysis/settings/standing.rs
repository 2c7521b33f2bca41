//! What the baseline's settings say, whether or not the change touched them.

use crate::base::path::ProjectPath;
use crate::ecosystems::runners::registry;
use crate::engine::commands::{Context, Walker};
use crate::engine::settings::{Meaning, Settings, Tree, number};
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role, Side};
use crate::prelude::*;

/// Whether any file of settings, check, test script or workflow asks for some coverage.
pub(super) fn has_threshold(change: &Change) -> bool {
    of(change, change.trees.all_files(Side::Before)).iter().any(|it| it.threshold().is_some())
}

/// The longest time that the settings give each test in the file at `path`, in the runner's unit.
pub(crate) fn time_limit(change: &Change, path: &ProjectPath) -> Option<f64> {
    let folders = core::iter::successors(Some(path.parent()), |folder| {
        (!folder.is_root()).then(|| folder.parent())
    });
    let files = folders.flat_map(|folder| change.trees.files_in(Side::Before, &folder));
    let all = of(change, files.collect());
    let own = all.iter().filter(|it| {
        it.dialect.collects.is_known && it.dialect.collects.runs(Name::of(path).extension)
    });
    // Other limits are on hooks, or on the whole run.
    let limits = own.flat_map(|it| ["timeout", "testtimeout"].map(|name| it.by_name.get(name)));
    let limits = limits.flatten().filter(|it| matches!(it.meaning, Meaning::Timeout(_)));
    let limits = limits.filter_map(|it| number(it.values.last()?));
    limits.map(|it| if it == 0.0 { f64::INFINITY } else { it }).max_by(f64::total_cmp)
}

/// The settings among `files`, and the options of all that they or the checks start.
fn of(change: &Change, mut files: Vec<ProjectPath>) -> Vec<Settings> {
    let (registry, [before, _]) = (&registry(), Tree::both(change));
    files.retain(|path| change.layout.role(path) == Role::Runner);
    let mut walker = Walker::new(before, registry);
    for check in &change.policy.checks {
        walker.start(&check.argv, &Context::at(&check.cwd));
    }
    let scripts = &BTreeSet::from(["test".to_owned(), "coverage".to_owned()]);
    for path in &files {
        let file =
            &ChangedFile { path: path.clone(), kind: ChangeKind::Modified, role: Role::Runner };
        let starts = registry.runners().flat_map(|it| (it.entry_points)(change, file, scripts));
        starts.for_each(|start| start.walk(&mut walker));
    }
    let sources: BTreeSet<_> = files.iter().flat_map(|path| registry.sources(path)).collect();
    let in_files = sources.iter().filter_map(|source| source.read(before).ok());
    in_files.chain(walker.runs.into_iter().map(|run| run.options)).collect()
}
