//! What a check's outcome depends on, and the record by which `verify` knows it from before.

mod dependencies;

use serde::{Deserialize, Serialize};

use super::listing::File;
use crate::base::digest::Digest;
use crate::base::path::ProjectPath;
use crate::base::text;
use crate::document::policy::Check;
use crate::ecosystems::toolchains::{is_variables_file, pins_versions};
use crate::engine::settings::Tree;
use crate::engine::{Change, Role, Side};
use crate::execution::inputs::{self, EntryKind};
use crate::execution::outcome::{Finished, Outcome};
use crate::experiments::{RunResult, has_tests};
use crate::prelude::*;
use crate::reports::TestReport;

/// A check's last run in this worktree. It holds no output.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LastRun {
    /// Of all that its outcome is taken to depend on, as the run left it.
    pub(super) conditions: Digest,
    /// Of the baseline and the settings under which the experiments found nothing against it.
    pub(super) examined_under: Option<Digest>,
    outcome: Outcome,
    report: Option<TestReport>,
}

impl LastRun {
    pub(super) fn new(conditions: Digest, result: &RunResult) -> Self {
        let (outcome, report) = (result.finished.outcome.clone(), result.whole_report().cloned());
        Self { conditions, examined_under: None, outcome, report }
    }

    /// `None` if it is dated in the future.
    pub(super) fn age_ms(&self, now_ms: u64) -> Option<u64> {
        now_ms.checked_sub(self.outcome.started_at_ms?)
    }

    pub(super) fn passed(&self) -> bool {
        self.outcome.passed()
    }

    pub(super) fn result(&self) -> RunResult {
        let finished = Finished { outcome: self.outcome.clone(), trouble: None };
        RunResult::new(finished, self.report.clone().map(Ok), String::new())
    }
}

/// The files that a check depends on: its `inputs`, and what would bear on it even if they forgot it.
pub(super) struct Reach<'a> {
    change: &'a Change<'a>,
    check: &'a Check,
    /// The folders that hold the check's own, or one of its inputs.
    above: BTreeSet<ProjectPath>,
    /// What its command and its manifest name, and what its links lead to.
    named: BTreeSet<ProjectPath>,
}

impl<'a> Reach<'a> {
    pub(super) fn new(change: &'a Change<'a>, check: &'a Check, files: &[File]) -> Self {
        let paths = || files.iter().map(File::path);
        let inputs = paths().filter(|path| check.inputs.matches(path)).map(ProjectPath::parent);
        let folders = BTreeSet::from_iter(inputs.chain([check.cwd.clone()]));
        let mut above = BTreeSet::from_iter(folders.iter().flat_map(ProjectPath::folders_above));
        above.extend(folders);
        let words = check.argv.iter().flat_map(|word| word.split([' ', '=']));
        let mut named: BTreeSet<_> = words.filter_map(|word| check.cwd.resolve(word)).collect();
        named.retain(|path| super::listing::find(files, path).is_some_and(|it| it.blob.is_some()));
        if !check.inputs.is_empty() {
            named.extend(dependencies::of(&check.cwd, Tree { change, side: Side::After }, files));
        }

        let mut reach = Self { change, check, above, named };
        let mut links: Vec<_> =
            files.iter().filter(|it| it.entry.kind == EntryKind::Symlink).collect();
        while let Some(at) = links.iter().position(|link| reach.covers(link.path())) {
            let link = links.swap_remove(at).path();
            let target = change.trees.read(Side::After, link).unwrap_or_default();
            let target = text::decode_lossy(&target);
            // An absolute link may lead anywhere in the project.
            let within = if target.starts_with('/') {
                Some(ProjectPath::ROOT)
            } else {
                link.parent().resolve(&*target)
            };
            reach.named.extend(within);
        }
        reach
    }

    pub(super) fn covers(&self, path: &ProjectPath) -> bool {
        let Self { change, check, .. } = self;
        if check.has_input(path)
            || path.is_within("..")
            || self.named.iter().any(|named| path.is_within(named))
        {
            return true;
        }
        let is_above = self.above.contains(&path.parent());
        match change.layout.role(path) {
            Role::Test | Role::Support | Role::Snapshot => self.is_left_to_it(path),
            Role::Runner => is_above || self.is_left_to_it(path),
            Role::Source | Role::Other => {
                is_above && (pins_versions(path) || is_variables_file(path))
            }
        }
    }

    /// Whether a test-side file is in its folder, and no other check of tests claims it.
    fn is_left_to_it(&self, path: &ProjectPath) -> bool {
        let Self { change, check, .. } = self;
        let claims = |other: &Check| {
            other.inputs.matches(path)
                || (other.cwd != check.cwd
                    && other.cwd.is_within(&check.cwd)
                    && path.is_within(&other.cwd))
        };
        let mut others =
            change.policy.checks.iter().filter(|it| has_tests(it) || !has_tests(check));
        path.is_within(&check.cwd) && !others.any(claims)
    }

    pub(super) fn digest(&self, files: &[File]) -> Digest {
        inputs::source_digest(files.iter().filter(|it| self.covers(it.path())).map(|it| &it.entry))
    }
}

impl Check {
    /// Whether a file that git ignores, or that the policy excludes, decides its outcome.
    pub fn reads_unlisted(&self, path: &ProjectPath) -> bool {
        self.inputs.matches(path) || (is_variables_file(path) && self.cwd.is_within(path.parent()))
    }

    /// Whether such a file could be below `folder`.
    pub fn may_read_below(&self, folder: &ProjectPath) -> bool {
        self.inputs.may_reach(folder) || self.cwd.is_within(folder)
    }
}
