//! Runs the checks in the working tree, and sees that nothing changes under them.

use alloc::rc::Rc;

use super::{Effect, Progress, Verification};
use crate::base::error::{ErrorCode, Result};
use crate::base::wording::some_of;
use crate::document::MIB;
use crate::document::policy::Check;
use crate::ecosystems::toolchains::script_manifest;
use crate::execution::ledger::{Halt, HaltReason};
use crate::execution::procedure::Effects;
use crate::experiments::{self, CheckRun};
use crate::gate::listing;

/// Refuses before anything runs if a program is not installed. One that is named by a path may yet
/// be built by an earlier check.
pub(super) async fn require_programs<'a>(
    checks: &[&'a Check],
    effects: &Effects<Effect<'a>>,
) -> Result<()> {
    for check in checks.iter().filter(|check| !check.names_a_path()) {
        effects.find_program(check).await?;
    }
    Ok(())
}

impl<'a> Verification<'a, '_> {
    pub(super) async fn run_checks(&mut self) -> Result<()> {
        while let Some(check) = self.ledger.next_check() {
            self.run_check(check).await?;
            if self.ledger.next_check().is_some() {
                self.revalidate().await;
            }
        }
        Ok(())
    }

    /// Whether each of `checks` ran, and the required ones passed.
    pub(super) fn all_passed(&self, checks: &[&Check]) -> bool {
        self.runs.len() == checks.len()
            && self.runs.iter().all(|run| !run.check.required || run.result.passed())
    }

    async fn run_check(&mut self, check: &'a Check) -> Result<()> {
        let effects = self.effects;
        if let Ok(program) = effects.find_program(check).await
            && !self.tools.iter().any(|tool| tool.path == program)
        {
            self.tools.push(effects.fingerprint_program(check).await?);
        }
        effects.show(Progress::CheckStarted(check)).await;
        let manifest = effects.read_file(script_manifest(&check.cwd), MIB).await;
        let launched =
            experiments::with_report_flags_in_place(check, &manifest.unwrap_or_default());
        let result = effects.run(launched).await?;
        if !result.passed() {
            self.show_failure(check.id.clone(), result.shown(check)).await;
        }
        effects.show(Progress::CheckFinished(check, result.finished.clone().into())).await;
        self.ledger.record(check, result.finished.clone());
        self.runs.push(CheckRun { check, result });
        Ok(())
    }

    /// Whether the inputs and the tools are still untouched. If not, the run is halted.
    pub(super) async fn revalidate(&mut self) -> bool {
        let result = self.observe_again().await;
        let is_current = result.is_ok();
        self.ledger.revalidated(result);
        is_current
    }

    async fn observe_again(&mut self) -> core::result::Result<(), Halt> {
        let changed = |what: &str| {
            Halt::new(HaltReason::InputRevalidation, format!("{what} changed while the checks ran"))
        };
        let now = self.effects.observe().await.map_err(|error| match error.code {
            ErrorCode::Cancelled => Halt::new(HaltReason::Cancelled, error.cause()),
            _ => Halt::new(HaltReason::InputRevalidation, error.cause()),
        })?;
        self.changed_inputs = listing::touched(&self.seen.files, &now.files);
        if !self.changed_inputs.is_empty() {
            let halt = changed(&some_of(&self.changed_inputs));
            self.changed_inputs.retain(|path| !path.is_within(".."));
            return Err(halt);
        }
        if let Some(tool) = self.effects.changed_tools(&self.tools).await.first() {
            return Err(changed(tool));
        }
        if now.files != self.seen.files {
            self.has_generated_files |=
                listing::watched_digest(&now.files) != listing::watched_digest(&self.seen.files);
            let seen = Rc::make_mut(&mut self.seen);
            (seen.files, seen.changes) = (now.files, now.changes);
        }
        Ok(())
    }
}
