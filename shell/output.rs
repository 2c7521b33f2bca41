//! Prints the result of `inspect`, `verify`, `prove` and `ci` in the chosen format, and progress on the way.

use std::fs::File;
use std::io::Write;

use ah_core::base::digest::{self, Digest};
use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::place;
use ah_core::completion::governance::GovernanceEvidence;
use ah_core::document::Document;
use ah_core::document::policy::Policy;
use ah_core::gate::inspection::Inspection;
use ah_core::gate::observation::Observation;
use ah_core::gate::proof::Proof;
use ah_core::gate::receipt::Receipt;
use ah_core::gate::verification::Progress;
use ah_core::render::governance::{self, ClaimBasis};
use ah_core::render::outline::Outline;
use ah_core::render::{self, github, sarif};
use serde::Serialize;

use crate::gate::Gate;
use crate::{clock, files, random, terminal};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// The same as --json
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations and a job summary, for GitHub Actions
    Github,
    /// Evidence for `ah checks complete`
    Governance,
}

pub struct Output {
    format: Format,
    /// Set where GitHub's runner reads the output for commands.
    fence_token: Option<String>,
}

impl Output {
    pub fn new(format: Option<Format>, json: bool) -> Result<Self> {
        let format = format.unwrap_or(if json { Format::Json } else { Format::Text });
        if json && format != Format::Json {
            return Err(Error::new(
                ErrorCode::Usage,
                "--json and --format ask for different formats",
            )
            .help("give one of them"));
        }
        let on_github = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        let fence_token = (on_github || format == Format::Github).then(random_token).transpose()?;
        Ok(Self { format, fence_token })
    }

    pub fn progress(&self, progress: Progress) {
        terminal::err(match progress {
            Progress::CheckStarted(check) => render::gate::check_started(check),
            Progress::Notice(text) => render::gate::notes(&[text]),
            Progress::CheckReused(check) => render::gate::check_reused(check),
            Progress::RunningAgain { check, purpose } => {
                render::gate::running_again(&check, &purpose)
            }
            Progress::Output(text) => self.fenced(&text),
            Progress::CheckFinished(check, finished) => {
                render::gate::check_finished(check, &finished)
            }
            Progress::TrialStarted { check, purpose } => {
                render::experiments::trial_started(&check, &purpose)
            }
        });
    }

    pub fn inspection(
        &self,
        inspection: &Inspection,
        gate: &Gate,
        seen: &Observation,
    ) -> Result<()> {
        let outline = Outline::of_inspection(inspection, gate.project.prefix());
        self.print(inspection, render::gate::inspection, &outline, || {
            seen.require_inputs(&gate.terms.governing.policy)?;
            let basis = basis(gate, seen.source_digest, clock::now_ms())?;
            Ok(governance::inspection(inspection, &basis))
        })
    }

    pub fn receipt(&self, receipt: &Receipt, gate: &Gate) -> Result<()> {
        let outline = Outline::of_receipt(receipt, gate.project.prefix());
        self.print(receipt, render::gate::receipt, &outline, || {
            let basis = basis(gate, receipt.source_digest, receipt.started_at_ms)?;
            Ok(governance::receipt(receipt, &basis))
        })
    }

    pub fn proof(&self, receipt: &Receipt, gate: &Gate) -> Result<()> {
        let outline = Outline::of_receipt(receipt, gate.project.prefix());
        let text = |_: &Proof| render::gate::receipt(receipt);
        self.print(&Proof::of(receipt), text, &outline, || Err(Proof::is_no_evidence()))
    }

    fn print<T: Serialize>(
        &self,
        result: &T,
        text: impl Fn(&T) -> String,
        outline: &Outline,
        governance: impl FnOnce() -> Result<GovernanceEvidence>,
    ) -> Result<()> {
        match self.format {
            Format::Text => terminal::out(self.fenced(&text(result))),
            Format::Json => terminal::json(result),
            Format::Sarif => terminal::out(sarif::log(outline)),
            Format::Governance => terminal::json(&governance()?),
            Format::Github => {
                terminal::out(github::annotations(outline) + &self.fenced(&text(result)));
                add_job_summary(&github::summary(outline));
            }
        }
        Ok(())
    }

    fn fenced(&self, text: &str) -> String {
        self.fence_token.as_ref().map_or_else(|| text.into(), |token| github::fenced(text, token))
    }
}

fn basis(gate: &Gate, source_digest: Digest, observed_at_ms: u64) -> Result<ClaimBasis<'_>> {
    let file = files::read(&gate.project.root.join(place::POLICY), Policy::MAX_BYTES)?;
    let policy_digest = gate.terms.governing.working_digest(file.as_deref());
    Ok(ClaimBasis {
        policy: &gate.terms.governing.policy,
        policy_digest,
        source_digest,
        observed_at_ms,
    })
}

fn random_token() -> Result<String> {
    Ok(digest::hex(&random::bytes::<16>()?))
}

/// A summary that cannot be written does not change the verdict.
fn add_job_summary(markdown: &str) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return };
    let file = File::options().create(true).append(true).open(&path);
    if let Err(cause) = file.and_then(|mut file| file.write_all(markdown.as_bytes())) {
        terminal::err(format_args!("warning: cannot write the job summary: {cause}\n"));
    }
}
