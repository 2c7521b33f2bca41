//! `ah start`.

use std::path::PathBuf;

use ah_core::base::error::Result;
use ah_core::render;

use crate::cli::Exit;
use crate::gate::pinning;
use crate::project::Project;
use crate::terminal;

/// Pin HEAD and any uncommitted tests as the baseline that the coming work is judged against
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah start --task \"fix the rounding of discounts\"")]
pub struct Arguments {
    /// The project, or any folder inside it
    #[arg(default_value = ".")]
    target: PathBuf,
    /// What the work is, for `ah status` to show
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// Move the pin even past unsettled findings
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let start =
        pinning::start(&Project::find(&arguments.target)?, arguments.task, arguments.force)?;
    terminal::print(&start, json, render::gate::start);
    Ok(start.pinned.into())
}
