//! What the checks, the usual scripts and the workflows run, on each side of a change.

mod matching;

use self::matching::Matching;
use super::Alteration;
use crate::engine::commands::{Context, EntryPoint, Scrutiny, Walker};
use crate::engine::runner::RunnerRegistry;
use crate::engine::settings::{Project, Source, Tree};
use crate::engine::{Change, ChangedFile, Name, Role};
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) alterations: Vec<Alteration>,
    /// Files of settings that were compared together with the options of a run that reads them.
    pub(super) compared: BTreeSet<Source>,
}

pub(super) fn compare(project: &Project, registry: &RunnerRegistry) -> Outcome {
    let change = project.change;
    let mut outcome = Outcome::default();
    if !change.files.iter().any(|file| may_be_reached(change, registry, file)) {
        return outcome;
    }
    let mut compare = |scrutiny, walk: &dyn Fn(&mut Walker)| {
        let [before, after] = Tree::both(change).map(|tree| {
            let mut walker = Walker::new(tree, registry);
            walk(&mut walker);
            walker.runs
        });
        Matching { project, scrutiny, before: &before, after: &after }.compare(&mut outcome);
        before
    };
    // A check that starts a script in every package of a workspace names it among its words.
    let mut scripts = BTreeSet::from(["test".to_owned()]);
    for check in &change.policy.checks {
        let runs = compare(Scrutiny::Everything, &|walker| {
            walker.start(&check.argv, &Context::at(&check.cwd))
        });
        let unfollowed = runs.iter().filter(|run| run.unknown_program.is_some());
        let words = unfollowed.flat_map(|run| run.line.split(' '));
        scripts.extend(words.filter(|word| registry.is_named_for_tests(word)).map(String::from));
    }
    for entry_point in entry_points(change, registry, &scripts) {
        compare(entry_point.scrutiny, &|walker| entry_point.walk(walker));
    }
    outcome
}

/// Those of the changed files. Workflows come last, since they mostly start the others.
fn entry_points(
    change: &Change,
    registry: &RunnerRegistry,
    scripts: &BTreeSet<String>,
) -> Vec<EntryPoint> {
    let of_file = |file| {
        registry.runners().flat_map(move |runner| (runner.entry_points)(change, file, scripts))
    };
    let mut all: Vec<_> = change.with_role(Role::Runner).flat_map(of_file).collect();
    all.sort_by_key(|entry_point| entry_point.scrutiny == Scrutiny::Workflow);
    all
}

/// Whether a check could read this file as a script or as settings, to judge by its path.
fn may_be_reached(change: &Change, registry: &RunnerRegistry, file: &ChangedFile) -> bool {
    let name = Name::of(&file.path);
    let mut clues = registry.dialects().filter_map(|dialect| dialect.files.as_ref()?.clue);
    let mut words = change.policy.checks.iter().flat_map(|check| &check.argv);
    match file.role {
        Role::Runner => true,
        Role::Test | Role::Snapshot => false,
        Role::Support | Role::Source | Role::Other => {
            matches!(name.extension, "" | "sh" | "bash" | "ini" | "cfg" | "toml" | "json" | "opts")
                || registry.is_named_for_tests(name.stem)
                || clues.any(|clue| name.stem.contains(clue))
                || words.any(|word| word.contains(name.whole))
        }
    }
}
