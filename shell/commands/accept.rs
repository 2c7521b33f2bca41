//! `ah accept`.

use std::path::{Path, PathBuf};

use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::document::to_json;
use ah_core::gate::acceptance::{self, Accept, Acceptance};
use ah_core::gate::findings::Finding;
use ah_core::gate::pin::{AcceptedPaths, Pin};
use ah_core::render;

use crate::cli::Exit;
use crate::commands::attest::ssh_keygen;
use crate::gate::Gate;
use crate::project::Project;
use crate::store::Store;
use crate::{clock, files, terminal};

/// Record that a finding is a wanted change
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah accept 3f9c2a71be04 --reason \"the limit is now 30 kg\"")]
pub struct Arguments {
    /// The ids that `ah inspect` or `ah verify` printed
    #[arg(value_name = "ID", required_unless_present = "path")]
    ids: Vec<String>,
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
    let Arguments { ids, path, reason, base_ref, key, yes } = arguments;
    acceptance::require_reason(&reason)?;
    let project = Project::at_base(Path::new("."), base_ref.as_deref())?;
    let gate = Gate::local(&project, base_ref.as_deref())?;
    let in_advance = path
        .as_deref()
        .map(|pattern| AcceptedPaths::new(pattern, &reason, &gate.terms.governing.policy))
        .transpose()?;
    let known = if ids.is_empty() { Vec::new() } else { known_findings(&gate)? };
    let chosen = acceptance::select(&ids, &known)?;

    terminal::err(render::findings::diagnostics(chosen.iter().copied()));
    let mut accept = Accept::default();
    if yes || terminal::confirm(&render::gate::accept_question(chosen.len(), path.as_deref()))? {
        let key = if key.is_some() { key } else { key_of_git(&gate)? };
        for finding in chosen {
            let mut acceptance = Acceptance::new(finding, &reason, clock::now_ms());
            if let Some(key) = &key {
                let statement = acceptance.statement();
                acceptance.signature = Some(ssh_keygen::sign(key, statement.as_bytes())?);
                accept.signed = true;
            }
            accept.files.push(write(&gate, &acceptance, finding)?);
        }
        if let Some(paths) = in_advance {
            add_to_pin(&gate, paths)?;
        }
        (accept.accepted, accept.path) = (true, path);
    }
    terminal::print(&accept, json, render::gate::accept);
    Ok(accept.accepted.into())
}

/// The SSH key that git signs commits with.
fn key_of_git(gate: &Gate) -> Result<Option<PathBuf>> {
    if gate.repository.setting("gpg.format")?.as_deref() != Some("ssh") {
        return Ok(None);
    }
    let expand = |key: String| match (key.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => key.into(),
    };
    Ok(gate.repository.setting("user.signingkey")?.map(expand))
}

fn write(gate: &Gate, acceptance: &Acceptance, finding: &Finding) -> Result<ProjectPath> {
    gate.view(None)
        .lend(|trees| gate.acceptances(trees).require_to_count(acceptance, finding))??;
    let (root, file) = (&gate.project.root, Acceptance::file(finding));
    let staging = files::local_folder(root)?;
    files::write_atomically(&files::locate(root, &file), to_json(acceptance).as_bytes(), &staging)?;
    Ok(file)
}

/// Today's findings, and those that only the last run could make.
fn known_findings(gate: &Gate) -> Result<Vec<Finding>> {
    let mut findings = gate.inspect(&gate.observe(&|| Ok(()))?)?.findings;
    findings.extend(gate.view(None).lend(|trees| gate.terms.governing.first_policy(trees))?);
    let receipt = Store::of(&gate.project).receipt().ok().flatten();
    Ok(acceptance::candidates(findings, receipt))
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
