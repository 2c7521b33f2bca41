//! Tests that move, unchanged, to a file that the checks do not collect.

use super::baseline_runs::runs_of_checks;
use super::collector::Collector;
use super::{Alteration, Impact};
use crate::base::path::ProjectPath;
use crate::engine::commands::Purpose;
use crate::engine::runner::RunnerRegistry;
use crate::engine::settings::{Collects, Tree};
use crate::engine::{Change, ChangeKind, Name, Role};
use crate::prelude::*;

/// Shorter lines, such as `});`, are in every test.
const TELLING_LENGTH: usize = 16;

pub(super) fn alterations(change: &Change, registry: &RunnerRegistry) -> Vec<Alteration> {
    let files: Vec<_> = change.with_role(Role::Test).collect();
    if files.len() < 2 || files.iter().all(|file| file.kind == ChangeKind::Added) {
        return Vec::new();
    }
    let [before, after] = Tree::both(change);
    let is = Reach::of(after, registry);
    let present = files.iter().filter(|file| file.kind != ChangeKind::Deleted);
    let (reached, unreached): (Vec<_>, Vec<_>) =
        present.map(|file| &file.path).partition(|path| is.collects(path));
    if unreached.is_empty() {
        return Vec::new();
    }
    let was = Reach::of(before, registry);
    let ran = files.iter().filter(|file| was.collects(&file.path));
    let mut left: BTreeSet<_> = ran.flat_map(|file| lines(before, &file.path)).collect();
    for line in reached.iter().flat_map(|path| lines(after, path)) {
        left.remove(&line);
    }
    if left.is_empty() {
        return Vec::new();
    }
    let took_them = |path: &&ProjectPath| {
        let had = lines(before, path);
        lines(after, path).difference(&had).filter(|line| left.contains(*line)).nth(1).is_some()
    };
    let moved =
        |path| Alteration::of_file(Impact::TestsMovedOutOfReach, path).certain_if(is.is_complete);
    unreached.into_iter().filter(took_them).map(moved).collect()
}

fn lines(tree: Tree, path: &ProjectPath) -> BTreeSet<String> {
    let text = tree.text(path).unwrap_or_default();
    let is_telling = |line: &&str| line.len() >= TELLING_LENGTH && !line.contains("import ");
    text.lines().map(str::trim).filter(is_telling).map(String::from).collect()
}

/// What the checks' test runs collect.
struct Reach {
    runs: Vec<(ProjectPath, &'static Collects, Collector)>,
    /// Whether every run is one whose settings are known.
    is_complete: bool,
}

impl Reach {
    fn of(tree: Tree, registry: &RunnerRegistry) -> Self {
        let mut reach = Self { runs: Vec::new(), is_complete: true };
        for run in runs_of_checks(tree, registry).iter().filter(|run| run.purpose == Purpose::Tests)
        {
            let collects = &run.options.dialect.collects;
            match run.effective(tree).filter(|_| collects.is_known) {
                Some(settings) => {
                    let has_more =
                        collects.more_under.iter().any(|name| settings.by_name.contains_key(*name));
                    reach.is_complete &= !has_more;
                    reach.runs.push((
                        run.context.folder.clone(),
                        collects,
                        Collector::new(&settings),
                    ));
                }
                None => reach.is_complete = false,
            }
        }
        reach
    }

    fn collects(&self, path: &ProjectPath) -> bool {
        self.runs.iter().any(|(folder, collects, collector)| {
            let inside = path.below(folder).filter(|_| collects.runs(Name::of(path).extension));
            inside.is_some_and(|inside| {
                collector.collects(&format!("/{}", String::from_utf8_lossy(inside)))
            })
        })
    }
}
