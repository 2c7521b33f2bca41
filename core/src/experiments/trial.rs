//! What an experiment asks for: a trial, which is a run of a check on another version of the project.

use alloc::sync::Arc;

use super::RunResult;
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::path::{ProjectPath, place};
use crate::document::policy::Check;
use crate::engine::{Change, ChangeKind, ChangedFile, Overlay, Side, Unread};
use crate::execution::procedure::{Ask, Effects, wrong_answer};
use crate::prelude::*;
use crate::reports::TestReport;

/// A run of `check` on the version of the project that is `tree`.
#[derive(Debug, Clone)]
pub struct Trial {
    /// Shown as progress.
    pub purpose: String,
    pub tree: Tree,
    /// Earlier checks that may build what `check` needs. They all run first, however each ends.
    pub builds: Vec<Check>,
    pub check: Check,
}

/// How a trial went.
#[derive(Debug, Clone)]
pub struct TrialResult {
    /// The run of each of its builds.
    pub builds: Vec<RunResult>,
    pub run: RunResult,
    /// What the place of the trial could not have as the working tree has it.
    pub lacks: Vec<String>,
}

impl TrialResult {
    /// Each build passed in the working tree, so a failure comes from the trial's version.
    pub(super) fn failed_build(&self) -> Option<&RunResult> {
        self.builds.iter().find(|build| !build.passed())
    }

    /// Its builds and its run passed, and its report bears that out.
    pub(super) fn all_pass(&self) -> bool {
        self.failed_build().is_none() && self.run.passed() && self.run.report_fault().is_none()
    }
}

pub enum Effect {
    Try(Box<Trial>),
    /// Run a check, or a part of it, in the working tree. `purpose` is shown as progress.
    Run {
        check: Box<Check>,
        purpose: String,
    },
    /// Look for the report that was remembered under this key, for this baseline and these tools.
    Recall(Digest),
    Remember(Digest, TestReport),
    /// List what was written in the working tree from this time on.
    ListWritten {
        since_ms: u64,
    },
}

pub enum Answer {
    /// An error is an interruption, or trouble of our own.
    Tried(Result<Box<TrialResult>>),
    Ran(Result<Box<RunResult>>),
    Recalled(Option<TestReport>),
    Remembered,
    Written(Vec<ProjectPath>),
}

impl Ask for Effect {
    type Answer = Answer;
}

impl Effects<Effect> {
    pub(super) async fn trial(&self, trial: Trial) -> Result<TrialResult> {
        match self.ask(Effect::Try(trial.into())).await {
            Answer::Tried(result) => Ok(*result?),
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn run(&self, check: Check, purpose: String) -> Result<RunResult> {
        match self.ask(Effect::Run { check: check.into(), purpose }).await {
            Answer::Ran(result) => Ok(*result?),
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn recall(&self, key: Digest) -> Option<TestReport> {
        match self.ask(Effect::Recall(key)).await {
            Answer::Recalled(report) => report,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn list_written(&self, since_ms: u64) -> Vec<ProjectPath> {
        match self.ask(Effect::ListWritten { since_ms }).await {
            Answer::Written(paths) => paths,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn remember(&self, key: Digest, report: TestReport) {
        match self.ask(Effect::Remember(key, report)).await {
            Answer::Remembered => {}
            _ => wrong_answer().await,
        }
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

/// The entry of a [`Tree`] that takes the change to `file` back.
pub(super) fn undo(file: &ChangedFile) -> (ProjectPath, Content) {
    let content = if file.kind == ChangeKind::Added { Content::Absent } else { Content::Baseline };
    (file.path.clone(), content)
}

/// The baseline, with `.agentic` as it is now.
pub(super) fn undo_all(change: &Change) -> Tree {
    change.files.iter().filter(|file| !file.path.is_within(place::AGENTIC)).map(undo).collect()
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
