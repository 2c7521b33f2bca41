//! tape and node-tap, which print TAP unasked.

use crate::document::policy::ReportFormat;
use crate::engine::commands::Program;
use crate::engine::runner::{ReportFlags, Runner, RunnerFile};

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("tape tap").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(|file| (file.whole == ".taprc").then_some(RunnerFile::Opaque)),
    report_flags: Some(|_| ReportFlags::new(ReportFormat::Tap, &[])),
    select: Some(|_, _| {}),
    ..Runner::named("a TAP runner")
};
