//! Tests that move, unchanged, to a file that the checks do not collect.

use super::super::collector::Collector;
use super::super::project::Tree;
use super::super::vocabulary::Tool;
use super::run::{Context, Purpose};
use super::walk::Walker;
use crate::base::path::ProjectPath;
use crate::engine::{Change, ChangeKind, Name, Role};
use crate::prelude::*;
use crate::rules::{Detection, test_discovery_narrowed};

/// Shorter lines, such as `});`, are in every test.
const TELLING_LENGTH: usize = 16;

pub(crate) fn moved_out_of_reach(change: &Change) -> Vec<Detection> {
    let files: Vec<_> = change.with_role(Role::Test).collect();
    if files.len() < 2 || files.iter().all(|file| file.kind == ChangeKind::Added) {
        return Vec::new();
    }
    let [before, after] = Tree::both(change);
    let is = Reach::of(after);
    let present = files.iter().filter(|file| file.kind != ChangeKind::Deleted);
    let (reached, unreached): (Vec<_>, Vec<_>) =
        present.map(|file| &file.path).partition(|path| is.collects(path));
    if unreached.is_empty() {
        return Vec::new();
    }
    let was = Reach::of(before);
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
    let finding = |path| {
        let verdict = test_discovery_narrowed::moved_to_uncollected(is.is_complete);
        Detection::of_file(verdict.code, change.trees, path, verdict.message)
    };
    unreached.into_iter().filter(took_them).map(finding).collect()
}

fn lines(tree: Tree, path: &ProjectPath) -> BTreeSet<String> {
    let text = tree.text(path).unwrap_or_default();
    let is_telling = |line: &&str| line.len() >= TELLING_LENGTH && !line.contains("import ");
    text.lines().map(str::trim).filter(is_telling).map(String::from).collect()
}

/// What the checks' test runs collect.
struct Reach {
    runs: Vec<(ProjectPath, Tool, Collector)>,
    /// Whether every run is one whose settings are known.
    is_complete: bool,
}

impl Reach {
    fn of(tree: Tree) -> Self {
        let mut walker = Walker::new(tree);
        for check in &tree.change.policy.checks {
            walker.start(&check.argv, &Context { folder: check.cwd.clone(), ..Context::default() });
        }
        let mut reach = Self { runs: Vec::new(), is_complete: true };
        for run in walker.runs.iter().filter(|run| run.purpose == Purpose::Tests) {
            let tool = run.options.tool;
            match run.effective(tree).filter(|_| !matches!(tool, Tool::Other | Tool::Tox)) {
                Some(settings) => {
                    // Failsafe, and each of a runner's projects, collect by patterns of their own.
                    let has_more = ["verify", "projects"]
                        .iter()
                        .any(|name| settings.by_name.contains_key(*name));
                    reach.is_complete &= !has_more;
                    reach.runs.push((run.context.folder.clone(), tool, Collector::new(&settings)));
                }
                None => reach.is_complete = false,
            }
        }
        reach
    }

    fn collects(&self, path: &ProjectPath) -> bool {
        self.runs.iter().any(|(folder, tool, collector)| {
            let inside = path.below(folder).filter(|_| tool.runs(Name::of(path).extension));
            inside.is_some_and(|inside| {
                collector.collects(&format!("/{}", String::from_utf8_lossy(inside)))
            })
        })
    }
}
