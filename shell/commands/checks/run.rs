//! `ah checks run`.

use ah_core::base::digest::Digest;
use ah_core::base::error::Result;

use super::review::ReviewOptions;
use crate::cli::Exit;
use crate::clock;
use crate::driver::checks::Performer;
use crate::process::{Cancellation, Echo};

/// Run the reviewed commands, with your user's rights
#[derive(clap::Args)]
#[command(after_help = "Example:
  ah checks run --approve-review sha256:... --allow-unsandboxed > .agentic/local/run.json")]
pub struct Arguments {
    #[command(flatten)]
    review: ReviewOptions,
    /// The approval_digest of the review that you read in `ah checks prepare`
    #[arg(long, value_name = "DIGEST")]
    approve_review: Digest,
    /// Acknowledge that the commands can reach your files and the network. It never lifts a
    /// policy's `sandbox`
    #[arg(long, required = true)]
    allow_unsandboxed: bool,
    /// Copy the checks' output to stderr
    #[arg(long)]
    show_output: bool,
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let (started_at_ms, cancellation) = (clock::now_ms(), Cancellation::on_signals()?);
    let reviewer = arguments.review.open()?;
    let performer = Performer {
        root: &reviewer.folder().root,
        review: &|| reviewer.review_from(started_at_ms, &|| cancellation.proceed()),
        cancellation: &cancellation,
        show_output: arguments.show_output,
        stderr: Echo::new(),
    };
    let run = performer.run(arguments.approve_review, started_at_ms)?;
    super::print(&run, json);
    Ok(run.checks_passed.into())
}
