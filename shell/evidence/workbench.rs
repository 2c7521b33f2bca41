//! Runs checks in a scratch copy on the core's behalf, and remembers what ran at the baseline.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ah_core::base::digest::{Digest, Hasher};
use ah_core::base::error::Result;
use ah_core::base::path::place;
use ah_core::document::to_json;
use ah_core::execution::outcome::{Finished, Trouble};
use ah_core::execution::tool::Fingerprint;
use ah_core::experiments::{
    Answer, Effect, PROJECT_PLACEHOLDER, RunResult, SCRATCH_PLACEHOLDER, Tree, Trial,
};
use ah_core::gate::acceptance::Venue;
use ah_core::gate::listing::File;
use ah_core::render;
use ah_core::reports::{MAX_REPORT_BYTES, TestReport};

use super::{Start, filled, observe};
use crate::gate::Gate;
use crate::process::Cancellation;
use crate::scratch::{Area, Scratch};
use crate::{files, terminal};

const CENSUS: &str = "census";
const MAX_REMEMBERED: usize = 32;

pub struct Workbench<'a> {
    gate: &'a Gate,
    listing: &'a [File],
    tools: &'a [Fingerprint],
    start: Start<'a>,
    cancellation: &'a Cancellation,
    /// Made when it is first needed.
    scratch: Option<Scratch>,
}

impl<'a> Workbench<'a> {
    pub fn new(
        gate: &'a Gate,
        listing: &'a [File],
        tools: &'a [Fingerprint],
        start: Start<'a>,
        cancellation: &'a Cancellation,
    ) -> Self {
        Self { gate, listing, tools, start, cancellation, scratch: None }
    }

    /// The root of a copy that holds `tree`.
    fn copy(&mut self, tree: &Tree) -> io::Result<PathBuf> {
        let Gate { project, terms, before, .. } = self.gate;
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None if terms.venue == Venue::Local => {
                Scratch::new(Area::kept_for(&project.root)?, project, self.listing)?
            }
            None => Scratch::new(Area::temporary()?, project, self.listing)?,
        };
        let (scratch, cancellation) = (self.scratch.insert(scratch), self.cancellation);
        scratch.hold(tree, before, &|| cancellation.proceed()).map(|()| scratch.root.clone())
    }

    /// `None` where no local state may be used.
    fn memory(&self, key: Digest) -> Option<PathBuf> {
        let mut name = Hasher::with_purpose("ah-census-file-v1");
        name.field(key.as_bytes()).field(to_json(&(
            ah_core::VERSION,
            self.gate.terms.baseline.commit,
            self.tools,
        )));
        let folder = self.gate.project.root.join(place::LOCAL).join(CENSUS);
        (self.gate.terms.venue == Venue::Local).then(|| folder.join(name.finish().hex()))
    }
}

impl Workbench<'_> {
    pub fn perform(&mut self, effect: Effect) -> Answer {
        match effect {
            Effect::Try(trial) => Answer::Tried(self.run(&trial).map(Box::new)),
            Effect::Recall(key) => Answer::Recalled(self.recall(key)),
            Effect::Remember(key, report) => {
                self.remember(key, &report);
                Answer::Remembered
            }
        }
    }

    fn run(&mut self, trial: &Trial) -> Result<RunResult> {
        terminal::err(render::experiments::trial_started(trial));
        let Trial { tree, check, .. } = trial;
        let project = &self.gate.project.root;
        let observed = self.copy(tree).and_then(|root| {
            // An absolute path into the project would lead the run back to the working tree.
            let check = filled(check, &project.join("").to_string_lossy(), &root.join(""));
            let check =
                filled(&filled(&check, SCRATCH_PLACEHOLDER, &root), PROJECT_PLACEHOLDER, project);
            observe(&check, &root, self.start).map_err(io::Error::other)
        });
        self.cancellation.proceed()?;
        Ok(observed.unwrap_or_else(|cause| RunResult {
            finished: Finished::without_process(Trouble::NotStarted(format!(
                "there is no scratch copy: {cause}"
            ))),
            report: None,
            output: String::new(),
        }))
    }

    fn recall(&self, key: Digest) -> Option<TestReport> {
        serde_json::from_slice(&files::read(&self.memory(key)?, MAX_REPORT_BYTES).ok()??).ok()
    }

    /// What cannot be saved is only run again.
    fn remember(&mut self, key: Digest, report: &TestReport) {
        let (Some(path), Ok(bytes)) = (self.memory(key), serde_json::to_vec(report)) else {
            return;
        };
        let local = self.gate.project.root.join(place::LOCAL);
        if files::write_atomically(&path, &bytes, &local).is_ok() {
            forget_the_oldest(&local.join(CENSUS));
        }
    }
}

fn forget_the_oldest(folder: &Path) {
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut saved: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(dated).collect();
    saved.sort();
    for (_, path) in saved.iter().rev().skip(MAX_REMEMBERED) {
        let _ = fs::remove_file(path);
    }
}
