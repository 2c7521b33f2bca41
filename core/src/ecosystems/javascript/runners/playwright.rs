//! Playwright's test runner.

use super::configuration::{self, SHARED, configures};
use super::node;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{CommandLine, Program};
use crate::engine::runner::{Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Table,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| configures("playwright", file).then_some(RunnerFile::NamedSettings)),
    settings: Some(&SETTINGS),
    ..Runner::named("Playwright")
};

static SETTINGS: Dialect = configuration::dialect(
    "Playwright",
    &[VOCABULARY, SHARED, node::VOCABULARY, VARIABLES],
    SettingFiles::new("playwright.config.*", Precedence::FirstOnly, read),
    &["**/*.{test,spec}.*"],
);

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "testDir"),
    (Selects(Syntax::Name), "testMatch"),
    (Selects(Syntax::Regex), "@"),
    (Excludes(Syntax::Name), "testIgnore"),
    (Only, "project"),
    (Tolerates, "ignoreSnapshots"),
    (Rewrites, "updateSnapshots"),
    (Timeout(30_000), "timeout"),
    (Timeout(5000), "expect.timeout"),
    (Timeout(0), "globalTimeout use.actionTimeout use.navigationTimeout"),
    (Plugs, "globalSetup globalTeardown"),
    (Harmless, "use webServer fullyParallel headed trace= j= x maxFailures= metadata repeatEach="),
    (Harmless, "reportSlowTests preserveOutput"),
];

fn recognises(line: CommandLine) -> Option<Program> {
    (line.is("playwright") && line.subcommand == "test").then(|| Program::tests(&RUNNER, line.rest))
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    configuration::read(file, &[], settings)
}
