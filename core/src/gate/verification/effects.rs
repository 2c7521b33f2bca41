//! What `verify` and `ci` need done.

use alloc::rc::Rc;

use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::execution::outcome::Finished;
use crate::execution::procedure::{Ask, Effects, wrong_answer};
use crate::execution::tool::{Fingerprint, Installed};
use crate::experiments::{RunResult, Trial, TrialResult};
use crate::gate::observation::Observation;
use crate::gate::receipt::Revision;
use crate::gate::reuse::LastRun;
use crate::prelude::*;
use crate::reports::TestReport;

/// Enough that the candidate's code cannot guess a word with a letter for each.
pub const RANDOM_BYTES: usize = 14;

pub enum Effect<'a> {
    ReadClock,
    DrawRandomBytes,
    Show(Progress<'a>),

    /// List and hash the working tree.
    Observe,
    /// Read a file of the working tree as a program would: through links, and ignored or not.
    ReadFile {
        path: ProjectPath,
        limit: usize,
    },
    /// List the working tree's files and empty folders that were written from this time on,
    /// ignored or not. Folders that tools keep only to save work are left out.
    ListWritten {
        since_ms: u64,
    },
    /// Find the commit that the working tree is exactly, if there is one.
    FindRevision(Rc<Observation>),

    FindProgram(&'a Check),
    FingerprintProgram(&'a Check),
    /// Take one digest of what the file system says about these tools.
    StampTools(Vec<Fingerprint>),
    /// Read these tools again, and name those that changed.
    CompareTools(Vec<Fingerprint>),
    /// Read the package managers' records, for the project and for these tools.
    RecordInstalled(Vec<Fingerprint>),
    /// Take one digest of the packages, programs and variables that the checks would find.
    DigestInstalled,
    /// The same for one check, with those of its inputs that git ignores.
    DigestSurroundings(&'a Check),

    /// Run a check in the working tree.
    Run(Box<Check>),
    /// Run a trial on another version of the observed working tree, leaving that as it is.
    Try(Box<Trial>, Rc<Observation>),
    /// Look for the report that was remembered under this name.
    Recall(Digest),
    Remember(Digest, TestReport),
    RecallRun(&'a Check),
    /// Keep this as the check's last run, or forget the one that is kept.
    RememberRun(&'a Check, Option<Box<LastRun>>),
}

/// What a person is told while the checks run.
pub enum Progress<'a> {
    Notice(String),
    CheckStarted(&'a Check),
    CheckReused(&'a Check),
    /// What a failed run printed. It comes from the candidate, and is free of terminal codes.
    Output(String),
    CheckFinished(&'a Check, Box<Finished>),
    RunningAgain {
        check: String,
        purpose: String,
    },
    TrialStarted {
        check: String,
        purpose: String,
    },
}

pub enum Answer {
    /// For an effect that gives nothing back.
    Performed,
    /// In milliseconds since the Unix epoch.
    Time(u64),
    RandomBytes(Result<[u8; RANDOM_BYTES]>),
    Observed(Result<Observation>),
    /// `None` if it is missing or cannot be read.
    File(Option<Vec<u8>>),
    Written(Vec<ProjectPath>),
    Revision(Result<Option<Revision>>),
    /// Its path.
    Program(Result<String>),
    Fingerprint(Result<Fingerprint>),
    ToolStamps(Option<Digest>),
    ChangedTools(Vec<String>),
    Records(Vec<Installed>),
    Installed(Digest),
    /// `None` if they could not be read.
    Surroundings(Option<Digest>),
    Ran(Result<Box<RunResult>>),
    Tried(Result<Box<TrialResult>>),
    Recalled(Option<TestReport>),
    LastRun(Option<Box<LastRun>>),
}

impl Ask for Effect<'_> {
    type Answer = Answer;
}

impl<'a> Effects<Effect<'a>> {
    pub(super) async fn now_ms(&self) -> u64 {
        match self.ask(Effect::ReadClock).await {
            Answer::Time(now_ms) => now_ms,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn random_bytes(&self) -> Result<[u8; RANDOM_BYTES]> {
        match self.ask(Effect::DrawRandomBytes).await {
            Answer::RandomBytes(bytes) => bytes,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn show(&self, progress: Progress<'a>) {
        match self.ask(Effect::Show(progress)).await {
            Answer::Performed => {}
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn observe(&self) -> Result<Observation> {
        match self.ask(Effect::Observe).await {
            Answer::Observed(seen) => seen,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn read_file(&self, path: ProjectPath, limit: usize) -> Option<Vec<u8>> {
        match self.ask(Effect::ReadFile { path, limit }).await {
            Answer::File(bytes) => bytes,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn list_written(&self, since_ms: u64) -> Vec<ProjectPath> {
        match self.ask(Effect::ListWritten { since_ms }).await {
            Answer::Written(paths) => paths,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn find_revision(&self, seen: &Rc<Observation>) -> Result<Option<Revision>> {
        match self.ask(Effect::FindRevision(Rc::clone(seen))).await {
            Answer::Revision(revision) => revision,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn find_program(&self, check: &'a Check) -> Result<String> {
        match self.ask(Effect::FindProgram(check)).await {
            Answer::Program(path) => path,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn fingerprint_program(&self, check: &'a Check) -> Result<Fingerprint> {
        match self.ask(Effect::FingerprintProgram(check)).await {
            Answer::Fingerprint(tool) => tool,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn stamp_tools(&self, tools: &[Fingerprint]) -> Option<Digest> {
        match self.ask(Effect::StampTools(tools.to_vec())).await {
            Answer::ToolStamps(stamps) => stamps,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn changed_tools(&self, tools: &[Fingerprint]) -> Vec<String> {
        match self.ask(Effect::CompareTools(tools.to_vec())).await {
            Answer::ChangedTools(paths) => paths,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn record_installed(&self, tools: &[Fingerprint]) -> Vec<Installed> {
        match self.ask(Effect::RecordInstalled(tools.to_vec())).await {
            Answer::Records(records) => records,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn digest_installed(&self) -> Digest {
        match self.ask(Effect::DigestInstalled).await {
            Answer::Installed(digest) => digest,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn digest_surroundings(&self, check: &'a Check) -> Option<Digest> {
        match self.ask(Effect::DigestSurroundings(check)).await {
            Answer::Surroundings(digest) => digest,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn recall_run(&self, check: &'a Check) -> Option<LastRun> {
        match self.ask(Effect::RecallRun(check)).await {
            Answer::LastRun(last) => last.map(|last| *last),
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn remember_run(&self, check: &'a Check, last: Option<LastRun>) {
        match self.ask(Effect::RememberRun(check, last.map(Box::new))).await {
            Answer::Performed => {}
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn run(&self, check: Check) -> Result<RunResult> {
        match self.ask(Effect::Run(check.into())).await {
            Answer::Ran(result) => Ok(*result?),
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn run_trial(
        &self,
        trial: Box<Trial>,
        seen: &Rc<Observation>,
    ) -> Result<Box<TrialResult>> {
        match self.ask(Effect::Try(trial, Rc::clone(seen))).await {
            Answer::Tried(result) => result,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn recall(&self, name: Digest) -> Option<TestReport> {
        match self.ask(Effect::Recall(name)).await {
            Answer::Recalled(report) => report,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn remember(&self, name: Digest, report: TestReport) {
        match self.ask(Effect::Remember(name, report)).await {
            Answer::Performed => {}
            _ => wrong_answer().await,
        }
    }
}
