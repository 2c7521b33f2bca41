//! What the core asks of the shell in order to run tests on another version of the project.

use alloc::sync::Arc;

use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::document::policy::{Check, ReportFormat};
use crate::engine::{Change, ChangeKind, ChangedFile, Overlay, Side, Unread};
use crate::execution::outcome::{Finished, Status};
use crate::prelude::*;
use crate::reports::{TestReport, Unreadable};

/// In the `argv` and `env` of a scratch run, the root of the scratch copy.
pub const SCRATCH_PLACEHOLDER: &str = "{scratch}";
/// Likewise, the root of the working tree.
pub const PROJECT_PLACEHOLDER: &str = "{project}";

pub trait Bench {
    /// Runs `check` in a scratch copy that holds `tree`. `purpose` is shown as progress. A copy
    /// that cannot be made is a command that did not start; the only error is an interruption.
    fn run(&mut self, purpose: &str, tree: &Tree, check: &Check) -> Result<Observed>;

    /// The report that was remembered under `key` for this baseline and these tools.
    fn recall(&self, key: Digest) -> Option<TestReport>;

    fn remember(&mut self, key: Digest, report: &TestReport);
}

/// What one run of a check left to judge.
#[derive(Debug, Clone)]
pub struct Observed {
    pub finished: Finished,
    /// `None` if the check has no report.
    pub report: Option<core::result::Result<TestReport, Unreadable>>,
    /// The end of its output, safe for a terminal.
    pub output: String,
}

impl Observed {
    pub(super) fn passed(&self) -> bool {
        self.finished.outcome.passed()
    }

    /// Why its end says nothing about the tests: it never started, or was stopped.
    pub(super) fn trouble(&self) -> Option<String> {
        let ended = matches!(self.finished.outcome.status, Status::Passed | Status::Failed);
        self.finished.reason().filter(|_| !ended)
    }

    /// Its output, and then the failures of a report whose runner does not print them readably.
    pub fn shown(&self, check: &Check) -> String {
        let failures = self.whole_report().and_then(TestReport::describe_failures);
        let first = self.whole_report().and_then(|report| report.failures().next());
        let was_printed = first.is_some_and(|case| self.output.contains(&case.identity.name));
        match (failures, check.report.as_ref().map(|report| report.format)) {
            (Some(failures), Some(ReportFormat::GoTestJson)) => failures,
            (Some(failures), _) if !was_printed => self.output.clone() + &failures,
            _ => self.output.clone(),
        }
    }

    pub(super) fn whole_report(&self) -> Option<&TestReport> {
        self.report.as_ref()?.as_ref().ok()
    }
}

/// What a file holds in place of the candidate's bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Baseline,
    Bytes(Arc<[u8]>),
    Absent,
}

/// A version of the project, as the files in which it differs from the candidate.
pub type Tree = BTreeMap<ProjectPath, Content>;

pub(super) fn undo(file: &ChangedFile) -> (ProjectPath, Content) {
    let content = if file.kind == ChangeKind::Added { Content::Absent } else { Content::Baseline };
    (file.path.clone(), content)
}

/// For reading `tree` as if it were the candidate.
pub(super) fn overlay<'a>(change: &Change<'a>, tree: &Tree) -> Overlay<'a> {
    let read = |(path, content): (&ProjectPath, &Content)| {
        let bytes = match content {
            Content::Baseline => change.trees.read(Side::Before, path),
            Content::Bytes(bytes) => Ok(bytes.clone()),
            Content::Absent => Err(Unread::Absent),
        };
        (path.clone(), bytes)
    };
    Overlay { under: change.trees, files: tree.iter().map(read).collect() }
}
