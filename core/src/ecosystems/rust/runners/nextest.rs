//! `cargo nextest`, also under a tool such as `cargo llvm-cov`.

use super::cargo;
use crate::engine::commands::{CommandLine, Program};
use crate::engine::runner::{Runner, RunnerFile};
use crate::engine::settings::listed;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| {
        (file.parent == b".config" && file.whole == "nextest.toml").then_some(RunnerFile::Settings)
    }),
    settings: Some(&cargo::SETTINGS),
    ..Runner::named("nextest")
};

fn recognises(line: CommandLine) -> Option<Program> {
    let can_start_it =
        line.is("cargo cross") && listed("nextest insta miri hack llvm-cov", line.subcommand);
    let arguments =
        cargo::after_test_command(line).filter(|_| can_start_it && line.has("nextest"))?;
    Some(Program::tests(&RUNNER, arguments))
}
