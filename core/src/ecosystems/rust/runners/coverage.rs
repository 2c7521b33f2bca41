//! tarpaulin and `cargo llvm-cov`, which run the tests themselves.

use super::cargo;
use crate::engine::commands::{CommandLine, Program};
use crate::engine::runner::{Coverage, Runner, RunnerFile};

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| {
        matches!(file.whole, "tarpaulin.toml" | ".tarpaulin.toml").then_some(RunnerFile::Settings)
    }),
    settings: Some(&cargo::SETTINGS),
    coverage: Some(Coverage {
        directives: &["coverage(off)", "[no_coverage]", "tarpaulin_include", "tarpaulin::skip"],
        clues: &["overage", "tarpaulin"],
        heeds_after: |start| !start.contains("//"),
        far_reaching: &["#!["],
        ..Coverage::NONE
    }),
    ..Runner::named("Rust's coverage tools")
};

fn recognises(line: CommandLine) -> Option<Program> {
    let runs_tests = line.is("cargo cross")
        && match line.subcommand {
            "tarpaulin" => true,
            "llvm-cov" => cargo::after_test_command(line).is_none(),
            _ => false,
        };
    runs_tests.then(|| Program::tests(&RUNNER, line.rest))
}
