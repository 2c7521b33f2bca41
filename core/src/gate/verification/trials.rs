//! Runs the experiments, and passes on the trials that they ask for.

use super::{Progress, Verification, join};
use crate::VERSION;
use crate::analysis::Facts;
use crate::base::digest::{Digest, Hasher};
use crate::base::error::{Error, ErrorCode, Result};
use crate::document::policy::Check;
use crate::document::to_json;
use crate::execution::ledger::{Halt, HaltReason};
use crate::execution::outcome::Trouble;
use crate::execution::procedure::Step;
use crate::experiments::failures::{self, Examined};
use crate::experiments::{self, Answer, CheckRun, Effect, RunFacts, RunResult, Trial, TrialResult};
use crate::gate::findings::Finding;
use crate::gate::tail::names_secret;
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
        let (token, inspected) =
            (self.token().await?, join::inspected(findings, &self.terms.governing));
        let view = self.viewer.view_of(&self.seen.files);
        let change = facts.roles.apply(&self.terms.change(&self.seen.changes, &*view));
        let aim = self.options.aim;
        let step = experiments::run(&change, facts, &inspected, &self.runs, aim, &token);
        let shown = self.see_through(step).await;
        view.require_all_read().and(shown)
    }

    /// Looks into the failures of `run`, which has just ended.
    pub(super) async fn examine(
        &self,
        run: &CheckRun<'a>,
        started: &Check,
        facts: &Facts,
        findings: &[Finding],
    ) -> Result<Examined> {
        let (token, inspected) =
            (self.token().await?, join::inspected(findings, &self.terms.governing));
        let view = self.viewer.view_of(&self.seen.files);
        let change = facts.roles.apply(&self.terms.change(&self.seen.changes, &*view));
        let step = failures::examine(&change, facts, &inspected, &self.runs, run, started, &token);
        let examined = self.see_through(step).await;
        view.require_all_read().and(examined)
    }

    /// Lower-case letters, which every language takes in a name.
    async fn token(&self) -> Result<String> {
        let bytes = self.effects.random_bytes().await?;
        Ok(String::from_iter(bytes.map(|byte| char::from(b'a' + byte % 26))))
    }

    async fn see_through<T>(&self, mut step: Step<'_, Effect, T>) -> Result<T> {
        loop {
            match step {
                Step::Do(effect, paused) => step = paused.resume(self.pass_on(effect).await),
                Step::Done(result) => return result,
            }
        }
    }

    /// The tests that were excused in the working tree may fail in a trial too.
    async fn run_trial(&self, trial: Box<Trial>) -> Result<Box<TrialResult>> {
        let working = self.runs.iter().find(|run| run.check.id == trial.check.id);
        let (check, purpose) = (trial.check.id.clone(), trial.purpose.clone());
        self.effects.show(Progress::TrialStarted { check, purpose }).await;
        let mut result = self.effects.run_trial(trial, &self.seen).await?;
        if let Some(working) = working {
            result.run.excuse_as_in(&working.result);
        }
        Ok(result)
    }

    async fn run_again(&self, check: Check, purpose: String) -> Result<Box<RunResult>> {
        self.effects.show(Progress::RunningAgain { check: check.id.clone(), purpose }).await;
        let result = self.effects.run(check.clone()).await?;
        if result.finished.trouble == Some(Trouble::Cancelled) {
            return Err(Error::new(ErrorCode::Cancelled, Trouble::Cancelled.to_string()));
        }
        if !result.passed() {
            self.effects.show(Progress::Output(result.shown(&check))).await;
        }
        Ok(result.into())
    }

    async fn pass_on(&self, effect: Effect) -> Answer {
        let may_remember = self.terms.trusts_local_state();
        match effect {
            Effect::Try(trial) => Answer::Tried(self.run_trial(trial).await),
            Effect::Run { check, purpose } => Answer::Ran(self.run_again(*check, purpose).await),
            Effect::Recall(key) if may_remember => {
                Answer::Recalled(self.effects.recall(self.stored_name(key).await).await)
            }
            Effect::Remember(key, report)
                if may_remember && !names_secret(&report, &self.secrets) =>
            {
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
        let (baseline, sandbox) = (&self.terms.baseline, &self.terms.governing.policy.sandbox);
        let circumstances =
            to_json(&(VERSION, baseline.commit, baseline.amended, &self.tools, sandbox));
        let installed = self.effects.digest_installed().await;
        Hasher::with_purpose("ah-census-file-v1")
            .field(key.as_bytes())
            .field(circumstances)
            .field(installed.as_bytes())
            .finish()
    }
}
