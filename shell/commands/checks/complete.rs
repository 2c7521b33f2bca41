//! `ah checks complete`.

use std::path::PathBuf;

use ah_core::base::digest::Digest;
use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::ProjectPath;
use ah_core::completion::evaluation::{Admitted, Current, Files, Trust, size_limit};
use ah_core::completion::governance::GovernanceEvidence;
use ah_core::completion::manifest::Manifest;
use ah_core::document::Document;
use ah_core::execution::run::Run;

use super::folder::Folder;
use super::review::ReviewOptions;
use crate::cli::Exit;
use crate::clock;
use crate::commands::attest;

/// Judge saved evidence against the project as it is now; runs nothing
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("trust").required(true),
    after_help = "Example:
  ah checks complete --evidence .agentic/local/manifest.json --approve-evidence sha256:..."
)]
pub struct Arguments {
    #[command(flatten)]
    review: ReviewOptions,
    /// The manifest, relative to TARGET
    #[arg(long, value_name = "PATH")]
    evidence: ProjectPath,
    /// The SHA-256 of the manifest that you read
    #[arg(long, value_name = "DIGEST", group = "trust")]
    approve_evidence: Option<Digest>,
    /// Trust envelopes signed by the keys in this allowed_signers file
    #[arg(long, value_name = "FILE", group = "trust")]
    signers: Option<PathBuf>,
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let trust = match (arguments.approve_evidence, arguments.signers) {
        (Some(digest), _) => Trust::Approval(digest),
        (None, Some(file)) => Trust::Signers(attest::read_signers(&file)?),
        (None, None) => return Err(Error::new(ErrorCode::Usage, "give `--approve-evidence`")),
    };
    let reviewer = arguments.review.open()?;
    let help = "save the output of `ah checks manifest` there";
    let manifest = reviewer.folder().require(&arguments.evidence, Manifest::MAX_BYTES, help)?;
    let admitted = Admitted::new(&arguments.evidence, &manifest, trust)?;

    let review = || reviewer.review_from(clock::now_ms(), &|| Ok(()));
    let before = review()?;
    let files = read_listed(reviewer.folder(), admitted.manifest())?;
    let current = Current { before, after: review(), now_ms: clock::now_ms() };
    let completion = admitted.evaluate(&files, &current)?;
    super::print(&completion, json);
    Ok(completion.completion_verified.into())
}

fn read_listed(folder: &Folder, manifest: &Manifest) -> Result<Files> {
    let mut files = Files::default();
    let reports = manifest.governance.iter();
    let reports = reports.map(|report| (&report.path, size_limit::<GovernanceEvidence>()));
    for (path, limit) in reports.chain([(&manifest.run.path, size_limit::<Run>())]) {
        files.documents.extend(folder.read(path, limit)?.map(|bytes| (path.clone(), bytes)));
    }
    for path in manifest.references.iter().map(|reference| &reference.path) {
        files.references.extend(folder.digest(path)?.map(|digest| (path.clone(), digest)));
    }
    Ok(files)
}
