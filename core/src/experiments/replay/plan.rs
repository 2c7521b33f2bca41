//! Which version of the project a replay gets, and which of its tests it runs.

use crate::analysis::settings::Restored;
use crate::analysis::{settings, tests};
use crate::base::path::ProjectPath;
use crate::ecosystems::runners::registry;
use crate::engine::{ChangeKind, ChangedFile, Role, Side};
use crate::experiments::trial::{self, Content, Tree};
use crate::experiments::{Context, TestedCheck};
use crate::prelude::*;

/// The candidate's production code under the baseline's tests and runner settings. Empty if that
/// is the candidate. A file whose findings are all accepted stays as it is.
pub(super) fn restored_tree(context: &Context) -> Tree {
    let change = context.change;
    let test_side = change
        .files
        .iter()
        .filter(|file| matches!(file.role, Role::Test | Role::Support | Role::Snapshot));
    let mut tree: Tree = test_side.map(trial::undo).collect();
    for (path, content) in tree.iter_mut().filter(|(_, content)| **content == Content::Absent) {
        if let Some(text) = registry().quirks().find_map(|it| (it.placeholder)(change, path)) {
            *content = Content::Bytes(text.as_bytes().into());
        }
    }
    tree.extend(tests::for_replay(change, &context.facts.tests).into_iter().map(restore));
    let is_back = |file: &ChangedFile| {
        file.kind == ChangeKind::Deleted
            && tree.get(&file.path) != Some(&Content::Absent)
            && !context.accepted.files.contains(&file.path)
    };
    let tests_moved = change.with_role(Role::Test).any(is_back);
    tree.extend(settings::for_replay(change, context.facts, tests_moved).into_iter().map(restore));
    let restored = tree.len();
    tree.retain(|path, _| !context.keeps(path));
    if tree.len() < restored {
        // What stays may need the helpers that came with it.
        tree.retain(|path, content| {
            *content != Content::Absent || change.layout.role(path) != Role::Support
        });
    }
    tree
}

/// Takes away what the check wrote as it ran in the working tree, such as a cache or a folder for
/// output. The new tests may have made something there that the new code no longer does.
pub(super) async fn cleaned_tree(context: &Context<'_>, tested: &TestedCheck<'_>) -> Tree {
    let change = context.change;
    let has_new_code = change.files.iter().any(|it| matches!(it.role, Role::Source | Role::Other));
    let started = tested.result.finished.outcome.started_at_ms.filter(|_| has_new_code);
    let Some(since_ms) = started else { return Tree::new() };
    let listed = BTreeSet::from_iter(change.trees.all_files(Side::After));
    let written = context.effects.list_written(since_ms).await.into_iter();
    written.filter(|path| !listed.contains(path)).map(|path| (path, Content::Absent)).collect()
}

fn restore(Restored { path, bytes }: Restored) -> (ProjectPath, Content) {
    (path, bytes.map_or(Content::Absent, |bytes| Content::Bytes(bytes.into())))
}
