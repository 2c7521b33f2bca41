//! Inspects, runs the checks and makes the receipt: all that `verify` and `ci` share.

use std::collections::BTreeMap;

use ah_core::document::policy::Check;
use ah_core::error::{ErrorCode, Result};
use ah_core::execution::ledger::{Halt, HaltReason, Ledger, OnFailure};
use ah_core::execution::outcome::Finished;
use ah_core::execution::tool::Fingerprint;
use ah_core::gate::listing;
use ah_core::gate::receipt::{self, Receipt, Revision, Run};
use ah_core::gate::tail::Tail;
use ah_core::path::ProjectPath;

use super::launcher::{self, Launcher};
use super::{Gate, Observation};
use crate::output::Output;
use crate::process::Cancellation;
use crate::{clock, tools};

pub struct Options<'a> {
    pub on_failure: OnFailure,
    pub only: &'a [String],
    pub output: &'a Output,
}

/// The receipt, and the candidate that it binds.
pub fn verify(gate: &Gate, options: &Options) -> Result<(Receipt, Observation)> {
    let started_at_ms = clock::now_ms();
    let checks = receipt::select_checks(&gate.governing, gate.venue, options.only)?;
    let cancellation = Cancellation::on_signals()?;
    let launcher = Launcher::new(&gate.governing.policy, &cancellation);
    launcher.require_programs(&checks, &gate.project.root)?;
    let seen = gate.observe(&|| cancellation.proceed())?;
    gate.require_inputs(&seen)?;
    let mut inspection = gate.inspect(&seen)?;

    let mut running = Running {
        gate,
        launcher: &launcher,
        cancellation: &cancellation,
        output: options.output,
        seen,
        regenerated: false,
        tools: Vec::new(),
        touched: Vec::new(),
        tails: BTreeMap::new(),
    };
    let mut ledger = Ledger::new(checks, options.on_failure);
    while let Some(check) = ledger.next_check() {
        ledger.record(check, running.run(check)?);
        if ledger.next_check().is_some() {
            ledger.revalidated(running.revalidate());
        }
    }
    let tool_stamps = launcher::tool_stamps(&running.tools);
    ledger.revalidated(running.revalidate());

    let Running { seen, regenerated, tools, touched, tails, .. } = running;
    if regenerated {
        inspection.findings.extend(gate.inspect(&seen)?.findings);
    }
    let run = Run {
        started_at_ms,
        ended_at_ms: clock::now_ms(),
        only: options.only.to_vec(),
        passed_variables: launcher.passed_variables(),
        tools,
        tool_stamps,
        summary: ledger.close(),
        changed_inputs: touched,
        output: tails,
    };
    let receipt = Receipt::new(
        gate.venue,
        &gate.governing,
        inspection,
        gate.binding(&seen),
        revision(gate, &seen)?,
        run,
    );
    Ok((receipt, seen))
}

pub fn revision(gate: &Gate, seen: &Observation) -> Result<Option<Revision>> {
    match gate.repository.head {
        Some(commit) if gate.is_clean(seen)? => {
            Ok(Some(Revision { commit, tree: gate.repository.tree_of(commit)? }))
        }
        _ => Ok(None),
    }
}

struct Running<'a> {
    gate: &'a Gate,
    launcher: &'a Launcher<'a>,
    cancellation: &'a Cancellation,
    output: &'a Output,
    seen: Observation,
    /// A check generated test or runner files, which git ignores; `seen` now has them.
    regenerated: bool,
    tools: Vec<Fingerprint>,
    touched: Vec<ProjectPath>,
    tails: BTreeMap<String, String>,
}

impl Running<'_> {
    fn run(&mut self, check: &Check) -> Result<Finished> {
        if let Ok(program) = self.launcher.program(check, &self.gate.project.root)
            && !self.tools.iter().any(|tool| program == *tool.path)
        {
            self.tools
                .push(tools::Reader::new(&|| self.cancellation.proceed()).fingerprint(&program)?);
        }
        self.output.check_started(check);
        let mut tail = Tail::default();
        let finished =
            self.launcher.run(check, &self.gate.project.root, &mut |_, bytes| tail.push(bytes));
        if !finished.outcome.passed() {
            self.output.check_output(&tail.shown());
            self.tails.insert(check.id.clone(), tail.kept(&self.launcher.secrets()));
        }
        self.output.check_finished(check, &finished);
        Ok(finished)
    }

    fn revalidate(&mut self) -> std::result::Result<(), Halt> {
        let now =
            self.gate.observe(&|| self.cancellation.proceed()).map_err(|error| {
                match error.code {
                    ErrorCode::Cancelled => Halt::new(HaltReason::Cancelled, error.cause()),
                    _ => Halt::new(HaltReason::InputRevalidation, error.cause()),
                }
            })?;
        self.touched = listing::touched(&self.seen.files, &now.files);
        receipt::require_untouched(&self.touched)?;
        if let Some(tool) = launcher::changed_tools(&self.tools).first() {
            return Err(Halt::new(
                HaltReason::InputRevalidation,
                format!("{tool} changed while the checks ran"),
            ));
        }
        if now.files != self.seen.files {
            self.regenerated |=
                listing::watched_digest(&now.files) != listing::watched_digest(&self.seen.files);
            (self.seen.files, self.seen.changes) = (now.files, now.changes);
        }
        Ok(())
    }
}
