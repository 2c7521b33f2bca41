//! AVA.

use super::configuration::{self, SHARED, configures};
use super::node;
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::Program;
use crate::engine::runner::{Quirks, ReportFlags, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Table,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("ava").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(|file| configures("ava", file).then_some(RunnerFile::NamedSettings)),
    settings: Some(&SETTINGS),
    manifest_keys: &[("package.json", "ava")],
    report_flags: Some(|_| ReportFlags::new(ReportFormat::Tap, &["--tap"])),
    select: Some(|_, arguments| arguments.remove(&["--fail-fast"])),
    quirks: Quirks { unexpected_pass: &["Test was expected to fail"], ..Quirks::NONE },
    ..Runner::named("AVA")
};

static SETTINGS: Dialect = configuration::dialect(
    "AVA",
    &[VOCABULARY, SHARED, node::VOCABULARY, VARIABLES],
    SettingFiles::new("package.json ava.config.*", Precedence::Layered, read),
    &[],
);

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "files|@"),
    (Filter, "match|m"),
    (Timeout(10_000), "timeout|T"),
    (Tolerates, "!failWithoutAssertions"),
    (Harmless, "failFast serial s concurrency= c= tap t v workerThreads extensions typescript"),
    (Harmless, "environmentVariables nodeArguments="),
];

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    configuration::read(file, &["ava"], settings)
}
