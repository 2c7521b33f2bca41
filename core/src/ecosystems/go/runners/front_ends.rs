//! gotestsum and richgo, which run `go test` and print its results in their own way.

use super::go_test;
use crate::engine::commands::{CommandLine, Program, after_options};
use crate::engine::runner::Runner;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    settings: Some(&go_test::SETTINGS),
    ..Runner::named("a front end of go test")
};

fn recognises(line: CommandLine) -> Option<Program> {
    match (line.name, line.subcommand) {
        ("gotestsum", _) => Some(Program::tests(&RUNNER, line.arguments)),
        ("richgo", "test") => Some(Program::tests(&RUNNER, line.rest)),
        // `go` builds the program, or finds it among the module's tools.
        ("go", "run" | "tool") => {
            let (package, arguments) = after_options(line.rest).split_first()?;
            recognises(CommandLine::new(package.rsplit('/').next()?, arguments))
        }
        _ => None,
    }
}
