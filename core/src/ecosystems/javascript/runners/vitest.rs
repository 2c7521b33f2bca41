//! Vitest.

use super::configuration::{self, SHARED, aliases, configures, table};
use super::{canary, in_source, jest, node};
use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{CommandLine, Program, Step};
use crate::engine::runner::{
    FileName, Planted, Planting, Quirks, ReportFlags, Request, Runner, RunnerFile,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Table, Value, is_dynamic,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(owns),
    settings: Some(&SETTINGS),
    examples: Some(&in_source::EXAMPLES),
    report_flags: Some(report_flags),
    select: Some(select),
    selects_cheaply: true,
    isolates_files: true,
    canary,
    quirks: Quirks { unexpected_pass: &["Expect test to fail"], ..Quirks::NONE },
    ..Runner::named("Vitest")
};

pub(super) static SETTINGS: Dialect = configuration::dialect(
    "Vitest",
    &[VOCABULARY, jest::VOCABULARY, SHARED, node::VOCABULARY, VARIABLES],
    SettingFiles {
        clue: Some("vitest"),
        ..SettingFiles::new("vitest.config.* vite.config.*", Precedence::FirstOnly, read)
    },
    &["**/*.{test,spec}.*"],
);

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "include dir root|r"),
    (Excludes(Syntax::Path), "exclude"),
    (Only, "project includeSource"),
    (Members, "projects|workspace"),
    (Skips, "changed standalone"),
    (Tolerates, "dangerouslyIgnoreUnhandledErrors typecheck.ignoreSourceErrors"),
    (Skips, "typecheck.only"),
    (Replaces, "sequence.sequencer resolveSnapshotPath snapshotEnvironment"),
    (Plugs, "environment pool"),
    (Timeout(10_000), "hookTimeout teardownTimeout"),
    (Timeout(1000), "expect.poll.timeout"),
    (Tightens, "expect.requireAssertions typecheck.enabled"),
    (Eases, "allowOnly alias= onUnhandledError="),
    (Harmless, "run mockReset unstubEnvs unstubGlobals isolate threads poolOptions css ui open"),
    (Harmless, "fileParallelism minWorkers= minThreads= maxThreads= singleThread deps server api"),
    (Harmless, "environmentOptions environmentMatchGlobs sequence typecheck benchmark env mode="),
    (
        Harmless,
        "chaiConfig diff onConsoleLog onStackTrace printConsoleTrace disableConsoleIntercept",
    ),
    (Harmless, "hideSkippedTests includeTaskLocation forceRerunTriggers browser execArgv dom"),
];

/// Some versions watch for changes unless they are told not to, even with no terminal.
fn report_flags(step: &Step) -> ReportFlags {
    const FLAGS: &[&str] =
        &["--run", "--reporter=default", "--reporter=json", "--outputFile.json={report}"];
    let runs_once = step.has("--run") || step.texts().windows(2).any(|it| it == ["vitest", "run"]);
    let flags = FLAGS.get(usize::from(runs_once)..).unwrap_or(FLAGS);
    let without = &["watch", "dev", "--watch", "-w", "--ui", "--outputFile=", "--outputFile.json="];
    ReportFlags { without, ..ReportFlags::new(ReportFormat::JestJson, flags) }
}

fn recognises(line: CommandLine) -> Option<Program> {
    let comes_first = line.arguments.first().is_some_and(|word| word == line.subcommand);
    line.is("vitest").then(|| match line.subcommand {
        "run" | "watch" if comes_first => Program::tests(&RUNNER, line.rest),
        "bench" | "list" => Program::Inert,
        _ => Program::tests(&RUNNER, line.arguments),
    })
}

/// It reads Vite's file when it has none of its own.
fn owns(file: &FileName) -> Option<RunnerFile> {
    (configures("vitest", file) || configures("vite", file)).then(|| {
        match file.whole.starts_with("vitest.workspace.") {
            true => RunnerFile::ExtraSettings,
            false => RunnerFile::NamedSettings,
        }
    })
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    configuration::read_with(vite, file, &[], settings)
}

/// All but `test` is the bundler's, which bears on tests only by redirecting or rewriting modules.
fn vite(document: &Value, settings: &mut Settings) {
    for (key, value) in document.entries() {
        match (key.as_str(), value) {
            ("test", Value::Table(_)) => table(value, settings),
            ("root", _) => settings.set(key, value.leaves()),
            ("resolve", _) => aliases("alias", value.at("alias"), settings),
            ("plugins", _) => {
                let inline = value.items().iter().filter(|plugin| !plugin.entries().is_empty());
                settings.set_as(key, Eases, inline.flat_map(Value::leaves).collect());
            }
            _ if key == "test" || is_dynamic(key) => {
                settings.set_as(key, Unknown, value.leaves());
            }
            _ => {}
        }
    }
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["--bail", "--coverage", "--coverage.enabled"]);
    arguments.append(&["--bail=0"]);
    // Before version 1, this flag turns coverage on.
    if may_measure_coverage(request) {
        arguments.append(&["--coverage.enabled=false"]);
    }
    if let Some(pattern) = request.name_pattern() {
        arguments.append(&[format!("--testNamePattern={pattern}")]);
    }
    request.filter_files(arguments, &[]);
}

/// Whether any settings of the project turn something on, which may be coverage.
fn may_measure_coverage(request: &Request) -> bool {
    let is_settings = |path: &&ProjectPath| path.name().starts_with(b"vite");
    let mut texts = request.project.iter().filter(is_settings).filter_map(|it| request.text(it));
    texts.any(|text| text.contains("coverage") && text.contains("enabled"))
}

fn canary(planting: &Planting) -> Option<Planted> {
    let name = planting.name;
    canary::plant(planting, |tests| format!("import {{ test as {name} }} from 'vitest'; {tests}"))
}
