//! The `ah` command. It gathers, acts and prints; `ah_core` decides.

mod cli;
mod clock;
mod commands;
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

/// Listing and parsing make many small allocations on several threads, where the system's is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    threads::with_room(cli::run).unwrap_or(cli::Exit::Stop).into()
}
