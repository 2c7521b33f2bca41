//! `ah prove`.

use std::path::PathBuf;

use ah_core::base::error::Result;
use ah_core::execution::ledger::OnFailure;
use ah_core::gate::proof::Proof;
use ah_core::gate::verification::{Aim, Options};

use crate::cli::Exit;
use crate::driver::verification;
use crate::gate::Gate;
use crate::output::{Format, Output};
use crate::project::Project;
use crate::store::Store;

/// Gut each changed function, and see whether the tests notice
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah prove")]
pub struct Arguments {
    /// The project, or any folder inside it
    #[arg(default_value = ".")]
    target: PathBuf,
    /// Judge against the merge base with this ref, and not against the pin
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// How to print the result
    #[arg(long, value_name = "F")]
    format: Option<Format>,
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let output = Output::new(arguments.format, json)?;
    if arguments.format == Some(Format::Governance) {
        return Err(Proof::is_no_evidence());
    }
    let project = Project::at_base(&arguments.target, arguments.base_ref.as_deref())?;
    // Its trials use the same copy of the project as those of `verify`.
    let _lock = Store::of(&project).lock()?;
    let gate = Gate::local(&project, arguments.base_ref.as_deref())?;
    let options =
        Options { on_failure: OnFailure::Stop, only: Vec::new(), fresh: true, aim: Aim::Prove };
    let (receipt, _) = verification::verify(&gate, &options, &output)?;
    output.proof(&receipt, &gate)?;
    Ok(receipt.passed.into())
}
