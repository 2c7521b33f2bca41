//! Runs trials in a scratch copy of the project.

use std::io;
use std::path::PathBuf;

use ah_core::base::error::Result;
use ah_core::execution::outcome::{Finished, Trouble};
use ah_core::experiments::{PROJECT_PLACEHOLDER, RunResult, SCRATCH_PLACEHOLDER, Tree, Trial};
use ah_core::gate::listing::File;

use crate::gate::Gate;
use crate::launch::{Launcher, filled};
use crate::process::Cancellation;
use crate::scratch::{Area, Scratch};

pub struct Trials<'a> {
    gate: &'a Gate,
    launcher: &'a Launcher<'a>,
    cancellation: &'a Cancellation,
    /// Made for the first trial, and used for the rest.
    scratch: Option<Scratch>,
}

impl<'a> Trials<'a> {
    pub fn new(gate: &'a Gate, launcher: &'a Launcher, cancellation: &'a Cancellation) -> Self {
        Self { gate, launcher, cancellation, scratch: None }
    }

    /// `listing` is the candidate's. A copy that cannot be made is a command that did not start, so
    /// the only error is an interruption.
    pub fn run(&mut self, trial: &Trial, listing: &[File]) -> Result<RunResult> {
        let project = &self.gate.project.root;
        let result = self.copy(&trial.tree, listing).and_then(|root| {
            // An absolute path into the project would lead the run back to the working tree.
            let check = filled(&trial.check, &project.join("").to_string_lossy(), &root.join(""));
            let check = filled(&check, SCRATCH_PLACEHOLDER, &root);
            let check = filled(&check, PROJECT_PLACEHOLDER, project);
            self.launcher.run(&check, &root).map_err(io::Error::other)
        });
        self.cancellation.proceed()?;
        Ok(result.unwrap_or_else(|cause| {
            let trouble = Trouble::NotStarted(format!("there is no scratch copy: {cause}"));
            RunResult {
                finished: Finished::without_process(trouble),
                report: None,
                output: String::new(),
            }
        }))
    }

    /// The root of a copy that holds `tree`.
    fn copy(&mut self, tree: &Tree, listing: &[File]) -> io::Result<PathBuf> {
        let Gate { project, terms, before, .. } = self.gate;
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None if terms.trusts_local_state() => {
                Scratch::new(Area::kept_for(&project.root)?, project, listing)?
            }
            None => Scratch::new(Area::temporary()?, project, listing)?,
        };
        let (scratch, cancellation) = (self.scratch.insert(scratch), self.cancellation);
        scratch.hold(tree, before, &|| cancellation.proceed()).map(|()| scratch.root.clone())
    }
}
