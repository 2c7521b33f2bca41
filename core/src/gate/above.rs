//! The settings and scripts above a project, in the same checkout, that its checks read.

use alloc::sync::Arc;

use crate::analysis::settings::runs_of_checks;
use crate::base::path::ProjectPath;
use crate::document::policy::{Integrity, Policy};
use crate::ecosystems::runners::registry;
use crate::engine::commands::{Purpose, Run};
use crate::engine::runner::{FileName, RunnerFile};
use crate::engine::settings::{Source, Tree};
use crate::engine::{Change, ChangeKind, ChangedFile, Side, Trees, Unread};
use crate::prelude::*;
use crate::rules::Detection;

/// What `judge` finds in those files. A finding's path must lie in the project, so each is put at
/// the project's root and names its file.
pub(super) fn detect(change: &Change, judge: impl Fn(&Change) -> Vec<Detection>) -> Vec<Detection> {
    let detect = |whole: &Change, project: &ProjectPath| {
        let changed = |path: ProjectPath| {
            let kind = match [Side::Before, Side::After].map(|side| whole.trees.read(side, &path)) {
                [old, new] if old == new => return None,
                [Err(Unread::Absent), _] => ChangeKind::Added,
                [_, Err(Unread::Absent)] => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            Some(ChangedFile { role: whole.layout.role(&path), path, kind })
        };
        let files: Vec<_> =
            read_by_checks(whole, project).into_iter().filter_map(changed).collect();
        let mut found =
            if files.is_empty() { Vec::new() } else { judge(&Change { files: &files, ..*whole }) };
        for detection in &mut found {
            let file = core::mem::take(&mut detection.path).seen_from(project);
            detection.message = format!("in {file}: {}", detection.message);
            // A trial has the rest of the checkout as it is now.
            (detection.line, detection.outlives_replay) = (None, true);
        }
        found
    };
    from_the_top(change, detect).unwrap_or_default()
}

/// Gives `job` the whole checkout, with no file changed, and the project's place in it. `None` if
/// the project is the whole checkout.
pub(super) fn from_the_top<R>(
    change: &Change,
    job: impl FnOnce(&Change, &ProjectPath) -> R,
) -> Option<R> {
    let (project, checkout) = change.trees.checkout()?;
    let mut policy = Policy { integrity: Integrity::default(), ..change.policy.clone() };
    policy.checks.iter_mut().for_each(|check| check.cwd = project.join(&check.cwd));
    let layout = &crate::ecosystems::layout(&policy.integrity);
    let trees = &ForProject { checkout, project, own: change.trees };
    Some(job(&Change { policy: &policy, layout, files: &[], trees }, project))
}

/// The files outside `project` that its checks read, or would if they were there.
pub(super) fn read_by_checks(whole: &Change, project: &ProjectPath) -> BTreeSet<ProjectPath> {
    let mut files = BTreeSet::new();
    for tree in Tree::both(whole) {
        for run in runs_of_checks(tree, &registry()) {
            files.extend(run.files());
            files.extend(looked_for(tree, &run));
        }
    }
    files.retain(|path| !path.is_within(project));
    files
}

/// A runner looks for its settings in each folder above the one where it starts, until it has some.
fn looked_for(tree: Tree, run: &Run) -> Vec<ProjectPath> {
    let (dialect, start, mut files) = (run.options.dialect, &run.context.folder, Vec::new());
    if run.purpose != Purpose::Tests || run.sources().iter().any(|it| it.named.is_some()) {
        return files;
    }
    let is_hook = |path: &ProjectPath| {
        let owner = FileName::of(path).owner(registry().runners());
        owner.is_some_and(|(runner, file)| {
            file == RunnerFile::Hooks && runner.settings == Some(dialect)
        })
    };
    for folder in [start.clone()].into_iter().chain(start.folders_above()) {
        files.extend(tree.change.trees.files_in(tree.side, &folder).into_iter().filter(is_hook));
        let source = Source { dialect, folder, named: None };
        files.extend(source.files());
        if source.ends_search(tree) {
            break;
        }
    }
    files
}

/// A checkout in which only the project's files are listed, so that no other project's tests count.
struct ForProject<'a> {
    checkout: &'a dyn Trees,
    project: &'a ProjectPath,
    own: &'a dyn Trees,
}

impl Trees for ForProject<'_> {
    fn read(&self, side: Side, path: &ProjectPath) -> Result<Arc<[u8]>, Unread> {
        self.checkout.read(side, path)
    }

    fn files_in(&self, side: Side, folder: &ProjectPath) -> Vec<ProjectPath> {
        self.checkout.files_in(side, folder)
    }

    fn all_files(&self, side: Side) -> Vec<ProjectPath> {
        self.own.all_files(side).iter().map(|path| self.project.join(path)).collect()
    }
}
