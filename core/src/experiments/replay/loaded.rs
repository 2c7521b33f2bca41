//! Which of the files under review a replay can vouch for.

use super::Replay;
use super::attempt::Attempt;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::engine::runner::Selection;
use crate::engine::{ChangeKind, Role};
use crate::experiments::proof::Proof;
use crate::experiments::trial::Content;
use crate::prelude::*;

impl Replay<'_> {
    /// The files under review whose baseline version `attempt` loaded. `differs` says that it went
    /// otherwise than the candidate's tests do, which already shows that it ran the restored ones.
    pub(super) async fn vouched(
        &self,
        attempt: &Attempt,
        differs: bool,
    ) -> Result<BTreeSet<ProjectPath>> {
        let sources: Vec<_> =
            self.context.under_review.iter().map(|path| (path, self.sources(path))).collect();
        let wanted = sources
            .iter()
            .flat_map(|(_, files)| files)
            .filter(|it| self.is_as_before(it))
            .collect();
        let loaded = self.loaded(wanted, attempt, differs).await?;
        let vouched = sources.iter().filter(|(_, files)| files.is_subset(&loaded));
        Ok(vouched.map(|&(path, _)| path.clone()).collect())
    }

    /// The files that a replay must load to speak for the one at `path`.
    fn sources(&self, path: &ProjectPath) -> BTreeSet<ProjectPath> {
        // That tests name a data file does not prove that they read it. If they pass with its old
        // version in place, it does not matter whether they do.
        let layout = self.context.change.layout;
        if let Some(used) = layout.uses().get(path).filter(|_| layout.language(path).is_none())
            && self.tree.contains_key(path)
            && !used.users.is_empty()
            && used.users.iter().all(|user| self.is_as_before(user))
        {
            return used.users.clone();
        }
        let is_new = self.context.change.file(path).is_some_and(|it| it.kind == ChangeKind::Added);
        let origins = is_new.then(|| self.context.facts.tests.origins(path));
        origins.filter(|it| !it.is_empty()).unwrap_or_else(|| [path.clone()].into())
    }

    fn is_as_before(&self, path: &ProjectPath) -> bool {
        self.tree.contains_key(path) || self.context.change.file(path).is_none()
    }

    async fn loaded(
        &self,
        wanted: BTreeSet<&ProjectPath>,
        attempt: &Attempt,
        differs: bool,
    ) -> Result<BTreeSet<ProjectPath>> {
        let Self { context, tested, tree, selection, .. } = self;
        let proof = Proof { context, tested, tree: &self.clean(tree), result: &attempt.result };
        let ran = attempt.files(context);
        let reached = context.facts.tests.with_imports(&ran);
        let (mut loaded, mut others): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|it| reached.contains(it));

        // A build of the candidate's tests would put the same names in the report. One spoilt file
        // tells, for all of them, whether the runner is fed from the trial's files.
        if !loaded.is_empty() && !differs {
            let is_there = |path: &&ProjectPath| tree.get(path) != Some(&Content::Absent);
            let moved = tree.keys().filter(|path| context.change.layout.role(path) == Role::Test);
            let reviewed = loaded.iter().copied().filter(|it| ran.contains(it));
            let sample = Vec::from_iter(reviewed.chain(&ran).chain(moved).find(is_there));
            let alone = Selection {
                files: sample.iter().map(|&it| it.clone()).collect(),
                ..Selection::default()
            };
            if !proof.loads_any(&sample, &alone).await? {
                loaded.clear();
            }
        }

        // A build may read a test file that no runner runs.
        let declares_tests =
            |path: &ProjectPath| context.suite.before.iter().any(|(_, test)| test.path == *path);
        others.retain(|&path| ran.is_empty() || !declares_tests(path));
        let restored: Vec<_> =
            tree.iter().filter(|(_, it)| **it != Content::Absent).map(|(path, _)| path).collect();
        match differs && restored.len() == 1 && others == restored {
            true => loaded.extend(others),
            false => loaded.extend(proof.loaded(others, selection).await?),
        }
        Ok(loaded.into_iter().cloned().collect())
    }
}
