//! The `ah` command. It gathers, acts and prints; `ah_core` decides.

mod cli;
mod clock;
mod commands;
mod driver;
mod evidence;
mod files;
mod gate;
mod git;
mod output;
mod process;
mod project;
mod scratch;
mod snapshot;
mod terminal;
mod threads;
mod tools;

use std::process::ExitCode;

fn main() -> ExitCode {
    threads::with_room(cli::run).unwrap_or(cli::Exit::Stop).into()
}
