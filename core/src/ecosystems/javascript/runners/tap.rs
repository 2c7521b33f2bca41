//! tape and node-tap, which print TAP unasked.

use crate::engine::commands::Program;
use crate::engine::runner::{Runner, RunnerFile};

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("tape tap").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(|file| (file.whole == ".taprc").then_some(RunnerFile::Opaque)),
    ..Runner::named("a TAP runner")
};
