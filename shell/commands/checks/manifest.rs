//! `ah checks manifest`.

use ah_core::base::error::{ErrorCode, Result};
use ah_core::base::path::ProjectPath;
use ah_core::completion::evaluation::size_limit;
use ah_core::completion::governance::GovernanceEvidence;
use ah_core::completion::manifest::{GovernanceEntry, Manifest, Reference, RunEntry};
use ah_core::execution::run::Run;

use super::folder::Target;

const IF_MISSING: &str = "give the saved file's path relative to the project's folder";

/// Print a manifest of evidence files and their digests; approves nothing
#[derive(clap::Args)]
#[command(after_help = "Example:
  ah checks manifest --run .agentic/local/run.json > .agentic/local/manifest.json")]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The saved report of `ah checks run`, or an envelope around it, relative to TARGET
    #[arg(long, value_name = "PATH")]
    run: ProjectPath,
    /// Governance evidence, or an envelope around it; may be repeated
    #[arg(long, value_name = "PATH")]
    governance: Vec<ProjectPath>,
    /// A file that claims cite by NAME; may be repeated
    #[arg(long, value_name = "NAME=PATH", value_parser = named_path)]
    reference: Vec<(String, ProjectPath)>,
}

fn named_path(text: &str) -> std::result::Result<(String, ProjectPath), String> {
    let (name, path) = text.split_once('=').ok_or("write a name, `=` and a path")?;
    Ok((name.into(), path.parse()?))
}

pub fn list(arguments: Arguments) -> Result<Manifest> {
    let folder = arguments.target.open()?;
    let run = folder.require(&arguments.run, size_limit::<Run>(), IF_MISSING)?;
    let governance = arguments.governance.into_iter().map(|path| {
        let bytes = folder.require(&path, size_limit::<GovernanceEvidence>(), IF_MISSING)?;
        GovernanceEntry::of(path, &bytes)
    });
    let references = arguments.reference.into_iter().map(|(name, path)| {
        let digest = folder.digest(&path)?;
        let digest = digest.ok_or_else(|| folder.missing(&path, ErrorCode::Io, IF_MISSING))?;
        Ok(Reference { name, path, digest })
    });
    Manifest::new(
        RunEntry::of(arguments.run, &run)?,
        governance.collect::<Result<_>>()?,
        references.collect::<Result<_>>()?,
    )
}
