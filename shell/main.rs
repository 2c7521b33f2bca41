//! The `ah` command. It gathers, acts and prints; `ah_core` decides.

mod cli;
mod clock;
mod commands;
mod evidence;
mod files;
mod git;
mod process;
mod scratch;
mod snapshot;
mod terminal;
mod tools;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().into()
}
