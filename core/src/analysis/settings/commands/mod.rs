//! What the checks, the usual scripts and the workflows run, on each side of a change.

mod matching;
mod moved;
pub(super) mod options;
mod programs;
mod recipes;
mod run;
mod shell;
mod start;
mod tasks;
mod walk;
mod workflow;

use super::data::Value;
use super::formats::Source;
use super::project::{Project, Tree};
use super::setting::listed;
use super::vocabulary::Tool;
use crate::base::path::ProjectPath;
use crate::ecosystems::runner_files::RunnerFile;
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role};
use crate::prelude::*;
use crate::rules::Detection;
use matching::{Matching, Scrutiny};
pub(super) use moved::moved_out_of_reach;
use programs::is_named_for_tests;
use recipes::Recipes;
use run::{Context, Run};
use walk::Walker;

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) detections: Vec<Detection>,
    /// Configuration that was judged together with the options of a run that reads it.
    pub(super) judged: BTreeSet<Source>,
}

pub(super) fn judge(project: &Project) -> Outcome {
    let change = project.change;
    let mut outcome = Outcome::default();
    if !change.files.iter().any(|file| may_be_reached(change, file)) {
        return outcome;
    }
    let mut compare = |scrutiny, entry: &dyn Fn(&mut Walker)| {
        let [before, after] = Tree::both(change).map(|tree| {
            let mut walker = Walker::new(tree);
            entry(&mut walker);
            walker.runs
        });
        Matching { project, scrutiny, before: &before, after: &after }.judge(&mut outcome);
        before
    };
    let at = |folder: &ProjectPath| Context { folder: folder.clone(), ..Context::default() };

    // A check that starts a script in every package of a workspace names it among its words.
    let mut scripts = BTreeSet::from(["test".to_owned()]);
    for check in &change.policy.checks {
        let runs = compare(Scrutiny::Check, &|walker| walker.start(&check.argv, &at(&check.cwd)));
        let unfollowed = runs.iter().filter(|run: &&Run| run.options.tool == Tool::Other);
        let words = unfollowed.flat_map(|run| run.line.split(' '));
        scripts.extend(words.filter(|word| is_named_for_tests(word)).map(String::from));
    }
    let is_manifest = |file: &&ChangedFile| file.path.name() == b"package.json";
    let manifests = change.with_role(Role::Runner).filter(is_manifest).count();
    let mut workflow_folders = BTreeSet::new();
    for file in change.with_role(Role::Runner) {
        let folder = file.path.parent();
        let [had, has] = Tree::both(change).map(|tree| entry_points(tree, &file.path, &scripts));
        let is_package = file.kind == ChangeKind::Modified && is_manifest(&file);
        // A workspace's tools pass over a package that lacks the script, while make would fail.
        // Where several packages changed, though, another may have taken over its tests.
        let must_stay = is_package && manifests == 1;
        for line in had.iter().filter(|line| must_stay || has.contains(*line)) {
            let scrutiny = if is_package { Scrutiny::Check } else { Scrutiny::Recipe };
            compare(scrutiny, &|walker| walker.script(line, &at(&folder)));
        }
        if listed("tox.ini tox.toml pyproject.toml", Name::of(&file.path).whole) {
            compare(Scrutiny::Recipe, &|walker| walker.tox(&folder));
        }
        if RunnerFile::of(&file.path) == Some(RunnerFile::Workflow) {
            workflow_folders.insert(folder);
        }
    }
    for folder in &workflow_folders {
        compare(Scrutiny::Workflow, &|walker| {
            for path in change.trees.files_in(walker.tree.side, folder) {
                if let Some(Ok(workflow)) =
                    walker.tree.text(&path).map(|text| Value::from_yaml(&text))
                {
                    walker.workflow(&path, &workflow);
                }
            }
        });
    }
    outcome
}

/// Whether a check could read this file as a script or as configuration, to judge by its path.
fn may_be_reached(change: &Change, file: &ChangedFile) -> bool {
    let name = Name::of(&file.path);
    let mut words = change.policy.checks.iter().flat_map(|check| &check.argv);
    match file.role {
        Role::Runner => true,
        Role::Test | Role::Snapshot => false,
        Role::Support | Role::Source | Role::Other => {
            matches!(name.extension, "" | "sh" | "bash" | "ini" | "cfg" | "toml" | "json" | "opts")
                || is_named_for_tests(name.stem)
                || ["jest", "vitest", "mocha"].iter().any(|tool| name.stem.contains(tool))
                || words.any(|word| word.contains(name.whole))
        }
    }
}

/// The commands by which people run tests through this file, whatever the policy's checks are.
fn entry_points(tree: Tree, path: &ProjectPath, scripts: &BTreeSet<String>) -> BTreeSet<String> {
    let program = match RunnerFile::of(path) {
        Some(RunnerFile::PackageJson) => {
            let manifest = tree.text(path).and_then(|text| Value::from_json(&text).ok());
            let has = |name: &&String| {
                manifest.as_ref().is_some_and(|m| m.at("scripts").get(name).is_some())
            };
            return scripts.iter().filter(has).map(|name| format!("npm run {name}")).collect();
        }
        Some(RunnerFile::Makefile) if Name::of(path).extension.is_empty() => "make",
        Some(RunnerFile::Justfile) => "just",
        _ => return BTreeSet::new(),
    };
    let targets = Recipes::read(tree, path).unwrap_or_default().targets.into_keys();
    let usual = targets
        .filter(|name| listed("test tests check ci unit test-all test-unit unit-test", name));
    usual.map(|name| format!("{program} {name}")).collect()
}
