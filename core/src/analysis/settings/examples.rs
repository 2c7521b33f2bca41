//! What became of the examples that the checks run, such as doctests.

use super::baseline_runs::{runner_of, test_runs};
use super::multiset::Multiset;
use crate::base::path::ProjectPath;
use crate::engine::runner::{Example, RunnerRegistry};
use crate::engine::settings::Tree;
use crate::engine::{Change, ChangeKind};
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ExampleFate {
    Skipped,
    ExpectsOtherwise,
    Removed,
    /// It is gone or runs after other steps, and something new may stand for it.
    Rewritten,
}

/// The examples of one file that share a fate.
pub(crate) struct LostExamples {
    pub(crate) path: ProjectPath,
    pub(crate) fate: ExampleFate,
    pub(crate) line: u32,
    pub(crate) before: Vec<String>,
    pub(crate) after: Vec<String>,
}

type Placed<'a> = (&'a ProjectPath, Example);

pub(super) fn lost(change: &Change, registry: &RunnerRegistry) -> Vec<LostExamples> {
    let [mut old, new] = read(change, registry);
    old.retain(|(_, example)| !example.is_skipped);
    let [gone, fresh] = [(&old, &new), (&new, &old)].map(|(own, other)| beyond(own, other));
    let by_input: BTreeMap<_, _> =
        fresh.iter().map(|(path, it)| ((*path, &it.input, &it.set_up), it)).collect();
    let mut all: BTreeMap<_, LostExamples> = BTreeMap::new();
    for (path, example) in gone {
        let heir = by_input.get(&(*path, &example.input, &example.set_up));
        let fate = match heir {
            _ if example.expected.is_empty() => ExampleFate::Rewritten,
            Some(heir) if heir.is_skipped => ExampleFate::Skipped,
            Some(_) => ExampleFate::ExpectsOtherwise,
            None if fresh.iter().all(|(_, it)| it.is_skipped) => ExampleFate::Removed,
            None => ExampleFate::Rewritten,
        };
        let lost = all.entry((*path, fate)).or_insert_with(|| {
            let stand_ins =
                fresh.iter().filter(|it| fate == ExampleFate::Rewritten && it.0 == *path);
            let after = stand_ins.map(|(_, it)| it.written.clone()).collect();
            let line = heir.map_or(example.line, |heir| heir.line);
            LostExamples { path: (*path).clone(), fate, line, before: Vec::new(), after }
        });
        lost.before.push(example.written.clone());
        lost.after
            .extend(heir.filter(|_| fate != ExampleFate::Rewritten).map(|it| it.written.clone()));
    }
    all.into_values().collect()
}

/// Those of `own` that `other` does not have, in whatever file.
fn beyond<'a, 'p>(own: &'a [Placed<'p>], other: &'a [Placed]) -> Vec<&'a Placed<'p>> {
    let key = |it: &'a Example| (&it.input, &it.expected, &it.set_up, it.is_skipped);
    let mut shared: Multiset<_> = other.iter().map(|(_, it)| key(it)).collect();
    own.iter().filter(|(_, it)| !shared.take(&key(it))).collect()
}

/// Each side's examples in the changed files, as far as the baseline's checks would run them.
fn read<'a>(change: &Change<'a>, registry: &RunnerRegistry) -> [Vec<Placed<'a>>; 2] {
    let trees = Tree::both(change);
    let [before, _] = trees;
    let clues: Vec<_> = registry.runners().filter_map(|it| Some(it.examples?.clue)).collect();
    let had_some = change.map(change.files, &|file| {
        let bytes = (file.kind != ChangeKind::Added)
            .then(|| change.trees.read(before.side, &file.path).ok());
        let has = |bytes: &[u8], clue: &str| memchr::memmem::find(bytes, clue.as_bytes()).is_some();
        bytes.flatten().is_some_and(|bytes| clues.iter().any(|clue| has(&bytes, clue)))
    });
    let runs = if had_some.contains(&true) { test_runs(before, registry) } else { Vec::new() };
    let reader = |path: &ProjectPath| {
        runs.iter().find_map(|(folder, settings)| {
            let inside = format!("/{}", String::from_utf8_lossy(path.below(folder)?));
            runner_of(registry, settings)?.examples.filter(|it| (it.are_run)(settings, &inside))
        })
    };
    let files: Vec<_> =
        change.files.iter().filter_map(|it| Some((&it.path, reader(&it.path)?))).collect();
    trees.map(|tree| {
        let mut all = Vec::new();
        for &(path, examples) in &files {
            let text = tree.text(path).filter(|text| text.contains(examples.clue));
            let found = text.iter().flat_map(|text| (examples.read)(path, text));
            all.extend(found.map(|example| (path, example)));
        }
        all
    })
}
