//! `ah inspect`.

use std::path::PathBuf;

use ah_core::base::error::Result;

use crate::cli::Exit;
use crate::gate::{Gate, abandon};
use crate::output::{Format, Output};
use crate::project::Project;

/// Look for weakened tests and bent settings, without running anything
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah inspect --base-ref origin/main")]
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
    let base_ref = arguments.base_ref.as_deref();
    let gate = Gate::local(&Project::at_base(&arguments.target, base_ref)?, base_ref)?;
    let seen = gate.observe(&|| Ok(()))?;
    let inspection = gate.inspect(&seen)?;
    output.inspection(&inspection, &gate, &seen)?;
    abandon(seen);
    Ok(inspection.passed.into())
}
