//! Runs the experiments, and passes on the trials that they ask for.

use super::{Progress, Verification, join};
use crate::VERSION;
use crate::analysis::Facts;
use crate::base::digest::{Digest, Hasher};
use crate::base::error::{ErrorCode, Result};
use crate::document::to_json;
use crate::execution::ledger::{Halt, HaltReason};
use crate::execution::procedure::Step;
use crate::experiments::{self, Answer, Effect, RunFacts};
use crate::gate::findings::Finding;
use crate::prelude::*;

impl<'a> Verification<'a, '_> {
    /// An interruption halts the run, and leaves what the reports alone show.
    pub(super) async fn experiment(
        &mut self,
        facts: &Facts,
        findings: &[Finding],
    ) -> Result<RunFacts<'a>> {
        match self.run_experiments(facts, findings).await {
            Err(error) if error.code == ErrorCode::Cancelled => {
                self.ledger.halt(Halt::new(HaltReason::Cancelled, error.cause()));
                Ok(RunFacts::of_reports(&self.runs))
            }
            shown => shown,
        }
    }

    async fn run_experiments(&self, facts: &Facts, findings: &[Finding]) -> Result<RunFacts<'a>> {
        // Lower-case letters, which every language takes in a name.
        let letters = self.effects.random_bytes().await?.map(|byte| char::from(b'a' + byte % 26));
        let (token, inspected) = (String::from_iter(letters), join::inspected(findings));
        let view = self.viewer.view_of(&self.seen.files);
        let change = facts.roles.apply(&self.terms.change(&self.seen.changes, &*view));
        let mut step = experiments::run(&change, facts, &inspected, &self.runs, self.aim, &token);
        loop {
            match step {
                Step::Do(effect, paused) => step = paused.resume(self.pass_on(effect).await),
                Step::Done(shown) => return view.require_all_read().and(shown),
            }
        }
    }

    async fn pass_on(&self, effect: Effect) -> Answer {
        let may_remember = self.terms.trusts_local_state();
        match effect {
            Effect::Try(trial) => {
                let (check, purpose) = (trial.check.id.clone(), trial.purpose.clone());
                self.effects.show(Progress::TrialStarted { check, purpose }).await;
                Answer::Tried(self.effects.run_trial(trial, &self.seen).await)
            }
            Effect::Recall(key) if may_remember => {
                Answer::Recalled(self.effects.recall(self.stored_name(key).await).await)
            }
            Effect::Remember(key, report) if may_remember => {
                self.effects.remember(self.stored_name(key).await, report).await;
                Answer::Remembered
            }
            Effect::ListWritten { since_ms } => {
                Answer::Written(self.effects.list_written(since_ms).await)
            }
            Effect::Recall(_) => Answer::Recalled(None),
            Effect::Remember(..) => Answer::Remembered,
        }
    }

    /// A remembered report holds only for this version of `ah`, this baseline, these tools and
    /// what is installed now.
    async fn stored_name(&self, key: Digest) -> Digest {
        let baseline = &self.terms.baseline;
        let circumstances = to_json(&(VERSION, baseline.commit, baseline.amended, &self.tools));
        let installed = self.effects.digest_installed().await;
        Hasher::with_purpose("ah-census-file-v1")
            .field(key.as_bytes())
            .field(circumstances)
            .field(installed.as_bytes())
            .finish()
    }
}
