//! `ah accept`.

use std::path::{Path, PathBuf};

use ah_core::analysis::Search;
use ah_core::base::error::Result;
use ah_core::gate::acceptance::Acceptance;
use ah_core::gate::findings::Finding;
use ah_core::gate::pin::AcceptedPaths;
use ah_core::gate::{accepting, review};
use ah_core::hooks::question::Question;
use ah_core::render;

use super::accepting::Clerk;
use super::consent;
use crate::cli::Exit;
use crate::gate::{Gate, pinning};
use crate::project::Project;
use crate::store::Store;
use crate::{clock, terminal};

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

impl Arguments {
    pub(super) fn project(&self, folder: &Path) -> Result<Project> {
        Project::at_base(folder, self.base_ref.as_deref())
    }

    /// What the person is asked when an agent gives this command.
    pub(super) fn question(&self, project: &Project) -> Result<Option<Question>> {
        let gate = Gate::local(project, self.base_ref.as_deref())?;
        let chosen = choose(&gate, &self.ids, self.all)?;
        Ok(Question::about_accepting(&chosen, self.path.as_deref(), &self.reason))
    }
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let project = arguments.project(Path::new("."))?;
    let has_said_yes = consent::require(&project, || arguments.question(&project))?;
    let Arguments { ids, all, path, reason, base_ref, key, yes } = arguments;
    accepting::require_reason(&reason)?;
    let gate = Gate::local(&project, base_ref.as_deref())?;
    let in_advance = path
        .as_deref()
        .map(|pattern| AcceptedPaths::new(pattern, &reason, &gate.terms.governing.policy))
        .transpose()?;
    let chosen = choose(&gate, &ids, all)?;
    let chosen = Vec::from_iter(&chosen);

    terminal::err(render::findings::diagnostics(chosen.iter().copied()));
    let mut clerk = Clerk::new(&gate, key)?;
    if !chosen.is_empty() {
        clerk.look_ahead()?;
    }
    let question = render::review::accept_question(chosen.len(), path.as_deref());
    let is_needless = all && chosen.is_empty();
    if !is_needless && (yes || has_said_yes || terminal::confirm(&question)?) {
        if all {
            clerk.write_set(&chosen, &reason)?;
        }
        for finding in chosen.iter().filter(|_| !all) {
            clerk.write(Acceptance::new(finding, &reason, clock::now_ms()), &[finding])?;
        }
        if let Some(paths) = in_advance {
            pinning::amend(&gate, |pin| pin.accepted_paths.push(paths))?;
            (clerk.done.accepted, clerk.done.path) = (true, path);
        }
    }
    let done = clerk.finish(base_ref.as_deref())?;
    terminal::print(&done, json, render::review::accept);
    Ok(done.is_success(all).into())
}

fn choose(gate: &Gate, ids: &[String], all: bool) -> Result<Vec<Finding>> {
    let known = match all {
        true => gate.status(Search::Everywhere)?.findings,
        false if ids.is_empty() => Vec::new(),
        false => known_findings(gate)?,
    };
    let chosen = if all { review::acceptable(&known) } else { accepting::select(ids, &known)? };
    Ok(chosen.into_iter().cloned().collect())
}

/// Today's findings, and those that only the last run could make.
fn known_findings(gate: &Gate) -> Result<Vec<Finding>> {
    let mut findings = gate.inspect(&gate.observe(&|| Ok(()))?)?.findings;
    findings.extend(gate.view(None).lend(|trees| gate.terms.governing.first_policy(trees))?);
    let receipt = Store::of(&gate.project).receipt().ok().flatten();
    Ok(accepting::candidates(findings, receipt))
}
