//! The tools that make Python's environments, and start a command in one.

use crate::engine::commands::{CommandLine, Program};
use crate::engine::runner::Runner;

pub(super) static RUNNER: Runner = Runner { recognises, ..Runner::named("Python's environments") };

fn recognises(line: CommandLine) -> Option<Program> {
    match (line.name, line.subcommand) {
        ("uv" | "poetry" | "pipenv" | "pipx" | "pixi" | "conda", "run") => {
            Some(Program::wrapping(line.rest))
        }
        ("uvx", _) => Some(Program::wrapping(line.arguments)),
        ("uv" | "poetry" | "pipenv", _) if line.has("run") => Some(Program::UnclearWrapper),
        ("uv" | "poetry" | "pipenv" | "pip" | "pip3", _) => Some(Program::Inert),
        ("source" | ".", script) if script.ends_with("activate") => Some(Program::Inert),
        _ => None,
    }
}
