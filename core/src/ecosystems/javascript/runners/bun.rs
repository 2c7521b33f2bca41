//! `bun test`. As a package manager, Bun is with npm.

use super::node;
use crate::engine::commands::Program;
use crate::engine::runner::{Runner, RunnerFile};

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| {
        (line.is("bun") && line.subcommand == "test").then(|| Program::tests(&RUNNER, line.rest))
    },
    owns: Some(|file| (file.whole == "bunfig.toml").then_some(RunnerFile::Settings)),
    settings: Some(&node::SETTINGS),
    ..Runner::named("Bun")
};
