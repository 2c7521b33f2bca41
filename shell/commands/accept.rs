//! `ah accept`.

use std::path::{Path, PathBuf};

use ah_core::analysis::Search;
use ah_core::base::error::Result;
use ah_core::gate::acceptance::Acceptance;
use ah_core::gate::findings::Finding;
use ah_core::gate::pin::{AcceptedPaths, Pin};
use ah_core::gate::{accepting, review};
use ah_core::render;

use super::accepting::Clerk;
use crate::cli::Exit;
use crate::gate::Gate;
use crate::project::Project;
use crate::store::Store;
use crate::{clock, terminal};

/// Record that a finding is a wanted change
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah accept 3f9c2a71be04 --reason \"the limit is now 30 kg\"")]
pub struct Arguments {
    /// The ids that `ah inspect` or `ah verify` printed
    #[arg(value_name = "ID", required_unless_present_any = ["path", "all"])]
    ids: Vec<String>,
    /// Accept every open finding, in one file
    #[arg(long, conflicts_with_all = ["ids", "path"])]
    all: bool,
    /// Accept in advance whatever is found in these files: locally, for the current pin
    #[arg(long, value_name = "GLOB")]
    path: Option<String>,
    /// Why the change is right
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The ref that the findings were made against
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// Sign with this SSH key; the default is git's SSH signing key, if one is set
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let Arguments { ids, all, path, reason, base_ref, key, yes } = arguments;
    accepting::require_reason(&reason)?;
    let project = Project::at_base(Path::new("."), base_ref.as_deref())?;
    let gate = Gate::local(&project, base_ref.as_deref())?;
    let in_advance = path
        .as_deref()
        .map(|pattern| AcceptedPaths::new(pattern, &reason, &gate.terms.governing.policy))
        .transpose()?;
    let known = match all {
        true => gate.status(Search::Everywhere)?.findings,
        false if ids.is_empty() => Vec::new(),
        false => known_findings(&gate)?,
    };
    let chosen = if all { review::acceptable(&known) } else { accepting::select(&ids, &known)? };

    terminal::err(render::findings::diagnostics(chosen.iter().copied()));
    let mut clerk = Clerk::new(&gate, key)?;
    if !chosen.is_empty() {
        clerk.look_ahead()?;
    }
    let question = render::review::accept_question(chosen.len(), path.as_deref());
    let is_needless = all && chosen.is_empty();
    if !is_needless && (yes || terminal::confirm(&question)?) {
        if all {
            clerk.write_set(&chosen, &reason)?;
        }
        for finding in chosen.iter().filter(|_| !all) {
            clerk.write(Acceptance::new(finding, &reason, clock::now_ms()), &[finding])?;
        }
        if let Some(paths) = in_advance {
            add_to_pin(&gate, paths)?;
            (clerk.done.accepted, clerk.done.path) = (true, path);
        }
    }
    let done = clerk.finish(base_ref.as_deref())?;
    terminal::print(&done, json, render::review::accept);
    Ok((if all { done.open == 0 } else { done.accepted }).into())
}

/// Today's findings, and those that only the last run could make.
fn known_findings(gate: &Gate) -> Result<Vec<Finding>> {
    let mut findings = gate.inspect(&gate.observe(&|| Ok(()))?)?.findings;
    findings.extend(gate.view(None).lend(|trees| gate.terms.governing.first_policy(trees))?);
    let receipt = Store::of(&gate.project).receipt().ok().flatten();
    Ok(accepting::candidates(findings, receipt))
}

/// Where nothing is pinned, today's baseline becomes the pin.
fn add_to_pin(gate: &Gate, paths: AcceptedPaths) -> Result<()> {
    let store = Store::of(&gate.project);
    let lock = store.lock()?;
    let new = || Pin::at(gate.terms.baseline.commit, &gate.repository, clock::now_ms());
    let mut pin = store.pin()?.map_or_else(new, |pin| pin.here(&gate.repository))?;
    pin.accepted_paths.push(paths);
    store.save_pin(&pin, &lock)
}
