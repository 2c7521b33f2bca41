//! What the baseline's checks and settings make a runner load.

use super::collector::Collector;
use crate::base::path::ProjectPath;
use crate::ecosystems::runners::registry;
use crate::engine::commands::{Context, Purpose, Run, Walker};
use crate::engine::runner::{Runner, RunnerRegistry};
use crate::engine::settings::{Collects, Meaning, Settings, Tree};
use crate::engine::{Change, ChangedFile, Name, Role, Side};
use crate::prelude::*;

/// The programs that the policy's checks start.
pub(crate) fn runs_of_checks(tree: Tree, registry: &RunnerRegistry) -> Vec<Run> {
    let mut walker = Walker::new(tree, registry);
    for check in &tree.change.policy.checks {
        walker.start(&check.argv, &Context::at(&check.cwd));
    }
    walker.runs
}

/// The folder and the settings of each of their test runs.
pub(super) fn test_runs(tree: Tree, registry: &RunnerRegistry) -> Vec<(ProjectPath, Settings)> {
    let runs = runs_of_checks(tree, registry).into_iter().filter(|it| it.purpose == Purpose::Tests);
    runs.filter_map(|run| Some((run.context.folder.clone(), run.effective(tree)?))).collect()
}

/// The runner that has these settings.
pub(super) fn runner_of(registry: &RunnerRegistry, settings: &Settings) -> Option<&'static Runner> {
    registry.runners().find(|runner| runner.settings == Some(settings.dialect))
}

/// The files from which the checks are told to collect tests, whatever their names.
pub(crate) struct Collected(Vec<(ProjectPath, &'static Collects, Collector)>);

impl Collected {
    /// `None` if they all go by their runners' defaults.
    pub(crate) fn by_checks(change: &Change) -> Option<Self> {
        let runs = test_runs(Tree { change, side: Side::Before }, &registry()).into_iter();
        let told = runs.filter(|(_, settings)| {
            settings.dialect.collects.is_known
                && settings.iter().any(|it| matches!(it.meaning, Meaning::Selects(_)))
        });
        let all: Vec<_> =
            told.map(|(folder, it)| (folder, &it.dialect.collects, Collector::new(&it))).collect();
        (!all.is_empty()).then_some(Self(all))
    }

    pub(crate) fn has(&self, path: &ProjectPath) -> bool {
        self.0.iter().any(|(folder, collects, collector)| {
            let inside = path.below(folder).map(String::from_utf8_lossy);
            collects.runs(Name::of(path).extension)
                && inside.is_some_and(|it| collector.collects(&format!("/{it}")))
        })
    }
}

/// Whether `path` is among the `modules` that settings name.
pub(crate) fn is_among(modules: &BTreeSet<ProjectPath>, path: &ProjectPath) -> bool {
    let text = path.text();
    let bare = text.rsplit_once('.').map_or(&*text, |(bare, _)| bare);
    let index = ["/index", "/__init__"].iter().find_map(|end| bare.strip_suffix(end));
    modules.iter().any(|it| [Some(&*text), Some(bare), index].contains(&Some(&it.text())))
}

/// The modules that the checks' runners are told to load, or that the settings in the folders
/// above `files` name. One may lack its extension.
pub(crate) fn loaded_by_settings(change: &Change, files: &[&ChangedFile]) -> BTreeSet<ProjectPath> {
    let (tree, registry) = (Tree { change, side: Side::Before }, &registry());
    let folders: BTreeSet<_> = files.iter().flat_map(|file| file.path.folders_above()).collect();
    let beside = folders.iter().flat_map(|folder| change.trees.files_in(Side::Before, folder));
    let runner_files = beside.filter(|path| change.layout.role(path) == Role::Runner);
    let sources: BTreeSet<_> = runner_files.flat_map(|path| registry.sources(&path)).collect();
    let read = sources.into_iter().filter_map(|it| Some((it.folder.clone(), it.read(tree).ok()?)));
    let mut loaded = BTreeSet::new();
    for (folder, settings) in test_runs(tree, registry).into_iter().chain(read) {
        let plugs =
            settings.iter().filter(|it| matches!(it.meaning, Meaning::Plugs | Meaning::Replaces));
        for setting in plugs {
            let home = setting.file.as_ref().map_or(folder.clone(), ProjectPath::parent);
            // A value may be an expression with the path in quotes.
            let texts = setting.values.iter().flat_map(|value| value.split(['"', '\'', '`']));
            for text in texts.filter(|text| text.contains(['/', '.'])) {
                let text = text.rsplit(['>', '}']).next().unwrap_or(text).trim_start_matches('/');
                loaded.extend([&folder, &home].into_iter().filter_map(|it| it.resolve(text)));
            }
        }
        let own = registry.runners().filter(|runner| runner.settings == Some(settings.dialect));
        loaded.extend(own.flat_map(|runner| (runner.plugins)(tree, &folder, &settings)));
    }
    loaded
}
