//! Chooses the test files to plant a canary in: for each changed module, the nearest that loads it.
//!
//! Imports are matched by name alone. A wrong guess costs nothing but that module's canary.

use core::ops::RangeInclusive;

use crate::base::path::ProjectPath;
use crate::engine::runner::Modules;
use crate::engine::{ChangeKind, Name, Role, Side, Trees};
use crate::experiments::{Context, TestedCheck};
use crate::prelude::*;

/// No more changed modules than this are traced, and no further than this many imports.
const MAX_MODULES: usize = 64;
const MAX_STEPS: usize = 6;

/// As many as are `wanted`, the best first. Each is in `trees`, and has tests that ran in the working tree.
pub(super) fn choose(
    context: &Context,
    tested: &TestedCheck,
    trees: &dyn Trees,
    linking: Modules,
    wanted: RangeInclusive<usize>,
) -> Vec<ProjectPath> {
    let (change, suite) = (context.change, context.suite);
    let is_there = |path: &&ProjectPath| trees.read(Side::After, path).is_ok();
    let runs = |index| suite.successors(index).iter().any(|&now| tested.tally.ran(now) > 0);
    let old = suite.before.iter().filter(|&(index, _)| runs(index)).map(|(_, test)| &test.path);
    let mut candidates: BTreeSet<_> = old.filter(is_there).collect();
    if candidates.is_empty() {
        let new = tested.tally.that_ran().filter_map(|index| suite.after.get(index));
        candidates.extend(new.map(|test| &test.path).filter(is_there));
    }
    // A short file is a quick one to load.
    let mut candidates: Vec<_> = candidates.into_iter().collect();
    candidates
        .sort_by_cached_key(|path| trees.read(Side::After, path).map_or(0, |bytes| bytes.len()));

    let is_module =
        |path: &ProjectPath| tested.may_run(path) && change.layout.role(path) != Role::Test;
    let changed = change
        .files
        .iter()
        .filter(|file| file.kind != ChangeKind::Deleted && is_module(&file.path));
    let changed: Vec<_> = changed.take(MAX_MODULES).collect();
    let mut chosen = Vec::new();
    if !changed.is_empty() {
        let mut modules = trees.all_files(Side::After);
        modules.retain(is_module);
        let graph = Graph {
            linking,
            tests: read(trees, linking, candidates.iter().copied()),
            modules: read(trees, linking, modules.iter()),
        };
        for test in changed.iter().filter_map(|file| graph.nearest_test(&file.path)) {
            if !chosen.contains(test) {
                chosen.push(test.clone());
            }
        }
        // A file that loads a changed module is likelier than the rest to call it.
        let names = changed.iter().map(|file| module_name(&file.path, linking)).collect();
        let loaders = graph.tests.iter().filter(|(_, words)| !words.is_disjoint(&names));
        let loaders: BTreeSet<_> = loaders.map(|&(path, _)| path).collect();
        candidates.sort_by_key(|path| !loaders.contains(path));
    }
    candidates.retain(|path| !chosen.contains(path));
    chosen
        .extend(candidates.into_iter().take(wanted.start().saturating_sub(chosen.len())).cloned());
    chosen.truncate(*wanted.end());
    chosen
}

/// A file, and the words by which it may name what it loads.
type Importer<'a> = (&'a ProjectPath, BTreeSet<String>);

struct Graph<'a> {
    linking: Modules,
    tests: Vec<Importer<'a>>,
    modules: Vec<Importer<'a>>,
}

impl<'a> Graph<'a> {
    fn nearest_test(&self, module: &'a ProjectPath) -> Option<&'a ProjectPath> {
        if let Some((itself, _)) = self.tests.iter().find(|(path, _)| *path == module) {
            return Some(itself);
        }
        let mut reached = BTreeSet::from([module]);
        for _ in 0..MAX_STEPS {
            let names: BTreeSet<_> =
                reached.iter().map(|path| module_name(path, self.linking)).collect();
            let loads_folders = matches!(self.linking, Modules::Folders);
            let folders: BTreeSet<_> =
                reached.iter().filter(|_| loads_folders).map(|path| path.parent()).collect();
            let loads = |(path, words): &&Importer| {
                !words.is_disjoint(&names) || folders.contains(&path.parent())
            };
            let is_beside = |(path, _): &&Importer| path.parent() == module.parent();
            let mut tests = self.tests.iter().filter(loads);
            if let Some((test, _)) = tests.clone().find(is_beside).or_else(|| tests.next()) {
                return Some(test);
            }
            reached.extend(self.modules.iter().filter(loads).map(|(path, _)| *path));
        }
        None
    }
}

/// What an import calls this file.
fn module_name(path: &ProjectPath, linking: Modules) -> String {
    let stem = Name::of(path).stem;
    let goes_by_folder = match linking {
        Modules::Files(stems) => stems.contains(&stem),
        Modules::Folders => true,
        Modules::Classes => false,
    };
    if goes_by_folder {
        return String::from_utf8_lossy(path.parent().name()).into();
    }
    stem.split('.').next().unwrap_or(stem).into()
}

fn read<'a>(
    trees: &dyn Trees,
    linking: Modules,
    paths: impl Iterator<Item = &'a ProjectPath>,
) -> Vec<Importer<'a>> {
    let importer = |path| {
        let bytes = trees.read(Side::After, path).unwrap_or_default();
        let anywhere = matches!(linking, Modules::Classes);
        let imports = |line: &&str| {
            let starts = ["use ", "pub use ", "mod ", "pub mod ", "\""];
            anywhere
                || ["import", "from ", "require("].iter().any(|sign| line.contains(sign))
                || starts.iter().any(|start| line.trim_start().starts_with(start))
        };
        let text = String::from_utf8_lossy(&bytes);
        let words = text
            .lines()
            .filter(imports)
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
        (path, words.filter(|word| !word.is_empty()).map(String::from).collect())
    };
    paths.map(importer).collect()
}
