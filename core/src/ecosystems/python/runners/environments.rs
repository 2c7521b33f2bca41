//! The tools that make Python's environments, and start a command in one.

use crate::document::policy::Check;
use crate::engine::commands::{CommandLine, Program};
use crate::engine::runner::{Quirks, Runner, Scratch};

pub(super) static RUNNER: Runner = Runner {
    recognises,
    quirks: Quirks { in_scratch, ..Quirks::NONE },
    ..Runner::named("Python's environments")
};

/// Poetry finds its environment by the project's path, which a scratch copy does not share.
const WITH_POETRY_ENVIRONMENT: &str =
    r#"VIRTUAL_ENV=$(cd "$0" && poetry env info --path) && export VIRTUAL_ENV && exec "$@""#;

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

fn in_scratch(scratch: &Scratch, check: &mut Check) {
    if check.argv.iter().any(|word| word == "poetry") {
        let project = format!("{}/{}", scratch.project_root, check.cwd.text());
        check.argv.splice(..0, ["sh".into(), "-c".into(), WITH_POETRY_ENVIRONMENT.into(), project]);
    }
}
