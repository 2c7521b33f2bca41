//! The tools that make Python's environments, and start a command in one.

use crate::engine::commands::{CommandLine, Program, after_options_with};
use crate::engine::runner::Runner;

pub(super) static RUNNER: Runner = Runner { recognises, ..Runner::named("Python's environments") };

pub(super) const VALUED_OPTIONS: &str =
    "--with --with-requirements --python --group --extra --only-group --no-group";

fn recognises(line: CommandLine) -> Option<Program> {
    let wrapping =
        |words| Some(Program::Wrapper(after_options_with(VALUED_OPTIONS, words).to_vec()));
    match (line.name, line.subcommand) {
        ("uv" | "poetry" | "pipenv" | "pipx" | "pixi" | "conda", "run") => wrapping(line.rest),
        ("uvx", _) => wrapping(line.arguments),
        ("uv" | "poetry" | "pipenv", _) if line.has("run") => Some(Program::UnclearWrapper),
        ("uv" | "poetry" | "pipenv" | "pip" | "pip3", _) => Some(Program::Inert),
        ("source" | ".", script) if script.ends_with("activate") => Some(Program::Inert),
        _ => None,
    }
}
