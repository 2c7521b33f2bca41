//! Mocha.

use super::configuration::{self, SHARED};
use super::{canary, node};
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{Program, Step};
use crate::engine::runner::{
    FileName, Planted, Planting, ReportFlags, Request, Runner, RunnerFile,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Table,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("mocha ts-mocha").then(|| Program::tests(&RUNNER, line.arguments)),
    owns: Some(owns),
    settings: Some(&SETTINGS),
    manifest_keys: &[("package.json", "mocha")],
    report_flags: Some(|_| ReportFlags {
        without: &["--watch", "-w"],
        ..ReportFlags::new(ReportFormat::Junit, REPORT_FLAGS)
    }),
    select: Some(select),
    selects_cheaply: true,
    canary,
    ..Runner::named("Mocha")
};

static SETTINGS: Dialect = {
    let files =
        SettingFiles::new("test/mocha.opts package.json .mocharc.*", Precedence::Layered, read);
    let mut dialect = configuration::dialect(
        "Mocha",
        &[VOCABULARY, SHARED, node::VOCABULARY, VARIABLES],
        SettingFiles { clue: Some("mocha"), ..files },
        &["test"],
    );
    dialect.collects.unless_widened = &["test/*.*"];
    dialect
};

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "spec|@"),
    (Excludes(Syntax::Path), "ignore|exclude"),
    (Only, "extension"),
    (Filter, "fgrep|f"),
    (Skips, "invert|i"),
    (Widens, "recursive"),
    (Tolerates, "pass-on-failing-test-suite"),
    (Timeout(2000), "timeout|t|timeouts"),
    (Tightens, "forbid-pending check-leaks fail-zero"),
    (Plugs, "reporter|R require|r file ui|u"),
    (ConfigFile, "opts"),
    (Harmless, "b c C exit slow= s= diff inline-diffs full-trace parallel p jobs= j= sort S w O="),
    (Harmless, "async-only A global= globals= allow-uncaught growl"),
];

const REPORT_FLAGS: &[&str] = &["--reporter=xunit", "--reporter-options=output={report}"];

fn owns(file: &FileName) -> Option<RunnerFile> {
    (file.whole.starts_with(".mocharc") || file.whole == "mocha.opts")
        .then_some(RunnerFile::NamedSettings)
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    configuration::read(file, &["mocha"], settings)
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["-b", "--bail"]);
    arguments.append(&["--no-bail"]);
    if let Some(pattern) = request.name_pattern() {
        arguments.append(&[format!("--grep={pattern}")]);
    }
    // Such a file often sets globals up before it loads the tests.
    if !request.needs_entry_file(arguments) {
        request.name_files(arguments);
    }
}

/// Mocha runs the tests at the top level first, so a suite is needed to come last.
fn canary(planting: &Planting) -> Option<Planted> {
    let name = planting.name;
    canary::plant(planting, |tests| {
        format!(
            "const {name} = globalThis.it || globalThis.test; \
             (globalThis.describe || globalThis.suite)('suite', () => {{ {tests} }});"
        )
    })
}
