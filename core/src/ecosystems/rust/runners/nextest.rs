//! `cargo nextest`, also under a tool such as `cargo llvm-cov`.

use super::cargo;
use crate::engine::commands::{CommandLine, Program, Step};
use crate::engine::runner::{Request, Runner, RunnerFile};
use crate::engine::settings::listed;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| {
        (file.parent == b".config" && file.whole == "nextest.toml").then_some(RunnerFile::Settings)
    }),
    settings: Some(&cargo::SETTINGS),
    passes_over: cargo::proposal::passes_over,
    select: Some(select),
    go_on: Some(go_on),
    selects_cheaply: true,
    canary: cargo::canary,
    ..Runner::named("nextest")
};

fn recognises(line: CommandLine) -> Option<Program> {
    let can_start_it =
        line.is("cargo cross") && listed("nextest insta miri hack llvm-cov", line.subcommand);
    let arguments =
        cargo::after_test_command(line).filter(|_| can_start_it && line.has("nextest"))?;
    Some(Program::tests(&RUNNER, arguments))
}

fn go_on(arguments: &mut Step) {
    arguments.remove(&["--fail-fast", "--max-fail"]);
    cargo::go_on(arguments);
}

fn select(request: &Request, arguments: &mut Step) {
    go_on(arguments);
    cargo::select(request, arguments);
}
