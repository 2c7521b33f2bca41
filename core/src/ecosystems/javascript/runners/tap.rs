//! tape and node-tap, which print TAP unasked.

use crate::document::policy::ReportFormat;
use crate::engine::commands::{Program, Step};
use crate::engine::runner::{Quirks, ReportFlags, Runner, RunnerFile};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("tape tap").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(|file| (file.whole == ".taprc").then_some(RunnerFile::Opaque)),
    report_flags: Some(|_| ReportFlags {
        without: &["--watch", "--reporter=", "-R="],
        ..ReportFlags::new(ReportFormat::Tap, &[])
    }),
    select: Some(|_, arguments| arguments.remove(&["--bail", "--check-coverage", "--100"])),
    quirks: Quirks { waive_coverage, ..Quirks::NONE },
    ..Runner::named("a TAP runner")
};

/// node-tap wants full coverage unasked. Its versions know different flags, and all pass over a
/// variable that they do not know.
fn waive_coverage(step: &mut Step, environment: &mut BTreeMap<String, String>) {
    if step.starts(|program| program == "tap") {
        let variables = [("TAP_ALLOW_INCOMPLETE_COVERAGE", "1"), ("TAP_CHECK_COVERAGE", "0")];
        environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
    }
}
