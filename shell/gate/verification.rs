//! Inspects, runs the checks and makes the receipt: all that `verify` and `ci` share.

use std::collections::BTreeMap;

use ah_core::analysis::Facts;
use ah_core::base::error::{ErrorCode, Result};
use ah_core::base::path::ProjectPath;
use ah_core::document::MIB;
use ah_core::document::policy::Check;
use ah_core::execution::ledger::{Halt, HaltReason, Ledger, OnFailure};
use ah_core::execution::outcome::Finished;
use ah_core::execution::tool::Fingerprint;
use ah_core::experiments;
use ah_core::experiments::{CheckRun, CheckSummary, RunFacts};
use ah_core::gate::findings::Finding;
use ah_core::gate::receipt::{self, Receipt, Revision, Run};
use ah_core::gate::tail::Tail;
use ah_core::gate::{listing, replay};

use super::launcher::{self, Launcher};
use super::{Gate, Observation};
use crate::evidence::{self, Workbench};
use crate::output::Output;
use crate::process::Cancellation;
use crate::{clock, files, tools};

pub struct Options<'a> {
    pub on_failure: OnFailure,
    pub only: &'a [String],
    pub output: &'a Output,
}

/// The receipt, and the candidate that it binds.
pub fn verify(gate: &Gate, options: &Options) -> Result<(Receipt, Observation)> {
    let started_at_ms = clock::now_ms();
    let checks = receipt::select_checks(&gate.terms.governing, gate.terms.venue, options.only)?;
    let cancellation = Cancellation::on_signals()?;
    let launcher = Launcher::new(&gate.terms.governing.policy, &cancellation);
    launcher.require_programs(&checks, &gate.project.root)?;
    let seen = gate.observe(&|| cancellation.proceed())?;
    gate.require_inputs(&seen)?;
    let (mut inspection, mut facts) = gate.inspect_keeping_facts(&seen)?;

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
        runs: Vec::new(),
    };
    let mut ledger = Ledger::new(checks.iter().copied(), options.on_failure);
    while let Some(check) = ledger.next_check() {
        ledger.record(check, running.run(check)?);
        if ledger.next_check().is_some() {
            ledger.revalidated(running.revalidate());
        }
    }
    let tool_stamps = launcher::tool_stamps(&running.tools);
    let revalidation = running.revalidate();
    let passed = revalidation.is_ok()
        && running.runs.len() == checks.len()
        && running
            .runs
            .iter()
            .all(|run| !run.check.required || run.result.finished.outcome.passed());
    ledger.revalidated(revalidation);

    if running.regenerated {
        let again;
        (again, facts) = gate.inspect_keeping_facts(&running.seen)?;
        inspection.findings.extend(again.findings);
    }
    let summaries = running.weigh(&facts, &mut ledger, &mut inspection.findings, passed)?;

    let Running { seen, tools, touched, tails, .. } = running;
    let run = Run {
        started_at_ms,
        ended_at_ms: clock::now_ms(),
        only: options.only.to_vec(),
        passed_variables: launcher.passed_variables(),
        tools,
        tool_stamps,
        summary: ledger.close(),
        summaries,
        changed_inputs: touched,
        output: tails,
    };
    let receipt = Receipt::new(
        gate.terms.venue,
        &gate.terms.governing,
        inspection,
        gate.terms.binding(&seen),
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
    runs: Vec<CheckRun<'a>>,
}

impl<'a> Running<'a> {
    fn run(&mut self, check: &'a Check) -> Result<Finished> {
        if let Ok(program) = self.launcher.program(check, &self.gate.project.root)
            && !self.tools.iter().any(|tool| program == *tool.path)
        {
            self.tools
                .push(tools::Reader::new(&|| self.cancellation.proceed()).fingerprint(&program)?);
        }
        self.output.check_started(check);
        let root = &self.gate.project.root;
        let manifest = files::read(&files::locate(root, &check.cwd).join("package.json"), MIB);
        let launched = experiments::with_report_flags_in_place(
            check,
            &manifest.ok().flatten().unwrap_or_default(),
        );
        let observed = evidence::observe(&launched, root, &|check, root, sink| {
            self.launcher.run(check, root, sink)
        })?;
        let finished = observed.finished.clone();
        if !finished.outcome.passed() {
            self.show(check.id.clone(), &observed.shown(check));
        }
        self.output.check_finished(check, &finished);
        self.runs.push(CheckRun { check, result: observed });
        Ok(finished)
    }

    /// Prints the output of a failure, and keeps its end for the receipt.
    fn show(&mut self, label: String, output: &str) {
        let mut tail = Tail::default();
        tail.push(output.as_bytes());
        self.output.check_output(output);
        self.tails.insert(label, tail.kept(&self.launcher.secrets()));
    }

    /// Adds to `findings` what the reports show and, if the checks passed, the census, replay and canary.
    fn weigh(
        &mut self,
        facts: &Facts,
        ledger: &mut Ledger,
        findings: &mut Vec<Finding>,
        passed: bool,
    ) -> Result<Vec<CheckSummary>> {
        let gate = self.gate;
        let concluded = if passed {
            self.conclude(facts, findings)
        } else {
            Ok(RunFacts::of_reports(&self.runs))
        };
        let runs = match concluded {
            Err(error) if error.code == ErrorCode::Cancelled => {
                ledger.halt(Halt::new(HaltReason::Cancelled, error.cause()));
                RunFacts::of_reports(&self.runs)
            }
            concluded => concluded?,
        };
        for (id, output) in runs.replay_output() {
            self.show(format!("{id} (replay)"), &output);
        }
        let secrets = self.launcher.secrets();
        gate.view(Some(&self.seen)).lend(|trees| {
            replay::join(
                findings,
                &gate.terms.change(&self.seen.changes, trees),
                &runs,
                &secrets,
                &gate.terms.governing,
                &gate.acceptances(trees),
            );
        })?;
        if passed {
            ledger.revalidated(self.revalidate());
        }
        Ok(runs.checks.into_iter().map(|facts| facts.summary).collect())
    }

    fn conclude(&self, facts: &Facts, findings: &[Finding]) -> Result<RunFacts<'a>> {
        let Self { gate, seen, launcher, .. } = self;
        let start: evidence::Start = &|check, root, sink| launcher.run(check, root, sink);
        let mut bench = Workbench::new(gate, &seen.files, &self.tools, start, self.cancellation);
        let token = evidence::unpredictable_word()?;
        gate.view(Some(seen)).lend(|trees| {
            let (change, accepted) =
                (gate.terms.change(&seen.changes, trees), replay::accepted_changes(findings));
            crate::driver::drive(
                experiments::run(&change, facts, &accepted, &self.runs, &token),
                |effect| bench.perform(effect),
            )
        })?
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
