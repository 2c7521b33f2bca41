//! `ah verify`.

use std::path::PathBuf;

use ah_core::base::error::Result;
use ah_core::execution::ledger::OnFailure;
use ah_core::gate::verification::{Aim, Options};

use crate::cli::Exit;
use crate::driver::verification;
use crate::gate::Gate;
use crate::output::{Format, Output};
use crate::project::Project;
use crate::store::Store;

/// Inspect the change, run the checks, and write a receipt for these exact bytes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah verify")]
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
    /// Run the remaining checks after a required one fails
    #[arg(long)]
    continue_on_failure: bool,
    /// Run only this check, which shows no completion; may be repeated
    #[arg(long, value_name = "CHECK")]
    only: Vec<String>,
    /// Run every check, and reuse no earlier pass
    #[arg(long)]
    fresh: bool,
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let output = Output::new(arguments.format, json)?;
    let project = Project::at_base(&arguments.target, arguments.base_ref.as_deref())?;
    let store = Store::of(&project);
    let lock = store.lock()?;
    store.withdraw_receipt(&lock)?;

    let gate = Gate::local(&project, arguments.base_ref.as_deref())?;
    let on_failure =
        if arguments.continue_on_failure { OnFailure::Continue } else { OnFailure::Stop };
    let options =
        Options { on_failure, only: arguments.only, fresh: arguments.fresh, aim: Aim::Verify };
    let (receipt, seen) = verification::verify(&gate, &options, &output)?;
    if let Some(pin) = &gate.terms.pin {
        store.save_pin(&pin.after(&receipt), &lock)?;
    }
    store.save_receipt(&receipt, &seen.files, &lock)?;
    output.receipt(&receipt, &gate)?;
    Ok(receipt.passed.into())
}
