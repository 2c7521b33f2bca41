//! Jest, and the wrappers that hand their arguments to it.

use super::configuration::{self, SHARED, configures};
use super::{canary, node};
use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::ecosystems::javascript::JavaScript;
use crate::engine::commands::{CommandLine, Program, Step};
use crate::engine::language::Syntax as _;
use crate::engine::runner::{
    BesideTests, FileName, Part, Planted, Planting, Quirks, ReportFlags, Request, Runner,
    RunnerFile, SignKind, SnapshotFormat,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Project, Section, SettingFiles, Settings, Syntax, Table, listed,
};
use crate::engine::syntax::{Kind, Node};
use crate::engine::{ChangeKind, ChangedFile};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(owns),
    settings: Some(&SETTINGS),
    stand_in,
    snapshots: Some(SnapshotFormat {
        entries,
        beside_tests: Some(BesideTests { folder: "__snapshots__", suffix: ".snap" }),
    }),
    manifest_keys: &[("package.json", "jest")],
    report_flags: Some(report_flags),
    select: Some(select),
    selects_cheaply: true,
    isolates_files: true,
    canary,
    quirks: Quirks { unexpected_pass: &["Failing test passed"], ..Quirks::NONE },
    ..Runner::named("Jest")
};

pub(super) static SETTINGS: Dialect = configuration::dialect(
    "Jest",
    &[VOCABULARY, SHARED, node::VOCABULARY, VARIABLES],
    SettingFiles {
        clue: Some("jest"),
        ..SettingFiles::new("jest.config.* package.json", Precedence::FirstOnly, read)
    },
    &["**/?(*.){test,spec}.*", "**/__tests__/**"],
);

pub(super) const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "testMatch roots rootDir"),
    (Selects(Syntax::Regex), "testRegex testPathPattern|testPathPatterns|@"),
    (Excludes(Syntax::Regex), "testPathIgnorePatterns modulePathIgnorePatterns"),
    (Only, "selectProjects"),
    (Members, "projects"),
    (Filter, "testNamePattern|t ignoreProjects changedSince"),
    (Skips, "onlyChanged|o onlyFailures|f lastCommit findRelatedTests listTests showConfig"),
    (Skips, "clearCache changedFilesWithAncestor"),
    (Tolerates, "!testFailureExitCode="),
    (Replaces, "runner testRunner testResultsProcessor testSequencer filter snapshotResolver"),
    (Plugs, "testEnvironment|env preset transform snapshotSerializers resolver"),
    (Plugs, "setupFiles setupFilesAfterEnv globalSetup globalTeardown"),
    (Timeout(5000), "testTimeout"),
    (SearchPath, "moduleDirectories modulePaths"),
    (Eases, "automock moduleNameMapper="),
    (Harmless, "clearMocks resetMocks restoreMocks resetModules displayName maxWorkers= w="),
    (Harmless, "runInBand i maxConcurrency= detectOpenHandles detectLeaks forceExit json notify*"),
    (Harmless, "logHeapUsage errorOnDeprecated extensionsToTreatAsEsm transformIgnorePatterns"),
    (Harmless, "moduleFileExtensions testEnvironmentOptions globals"),
    (Harmless, "prettierPath randomize seed= showSeed slowTestThreshold= workerIdleMemoryLimit="),
    (Harmless, "workerThreads noStackTrace expand b e useStderr testLocationInResults testURL"),
    (Harmless, "snapshotFormat injectGlobals openHandlesTimeout runTestsByPath"),
];

fn recognises(line: CommandLine) -> Option<Program> {
    match (line.name, line.subcommand) {
        ("jest", _) => Some(Program::tests(&RUNNER, line.arguments)),
        ("react-scripts" | "craco", "test") => Some(Program::tests(&RUNNER, line.rest)),
        _ => None,
    }
}

fn owns(file: &FileName) -> Option<RunnerFile> {
    let is_data = configuration::words_after("jest", file).is_some() && file.extension == "json";
    (is_data || configures("jest", file)).then_some(RunnerFile::NamedSettings)
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    configuration::read(file, &["jest"], settings)
}

/// A manual mock of a package is used without any test asking for it.
fn stand_in(_: &Project, file: &ChangedFile) -> Option<(SignKind, &'static str)> {
    let name = FileName::of(&file.path);
    let is_new_mock = file.kind == ChangeKind::Added && name.parent == b"__mocks__";
    (is_new_mock && listed("chai expect vitest supertest", name.stem))
        .then_some((SignKind::Rigs, "this mock takes the place of an assertion library"))
}

/// Vitest and `node:test` write the same format. It is a script that runners execute, so a file
/// with anything but plain entries is not taken apart.
fn entries(extension: &str, text: &str) -> Option<Vec<Part>> {
    if !matches!(extension, "snap" | "snapshot") {
        return None;
    }
    let root = JavaScript.parse(&ProjectPath::from_listing("snapshot.js"), text).ok()?;
    let starts: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let part = |statement: &Node| {
        let (target, value) = (statement.target(), statement.value());
        let is_entry = statement.kind == Kind::Assign
            && target.kind == Kind::Member
            && target.object().text == "exports"
            && value.kind == Kind::Text;
        let line = starts.partition_point(|&end| end < statement.span.start as usize) as u32 + 1;
        is_entry.then(|| (target.text.clone(), line, value.text.clone()))
    };
    root.children.iter().map(part).collect()
}

fn report_flags(step: &Step) -> ReportFlags {
    let flags: &[_] = match step.has("test") && (step.has("react-scripts") || step.has("craco")) {
        true => &["--watchAll=false", "--json", "--outputFile={report}"],
        false => &["--json", "--outputFile={report}"],
    };
    let without = &["--watch", "--watchAll", "--outputFile="];
    ReportFlags { without, ..ReportFlags::new(ReportFormat::JestJson, flags) }
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["-b", "--bail", "--coverage", "--collectCoverage", "--collect-coverage"]);
    arguments.append(&["--bail=0", "--coverage=false"]);
    if let Some(pattern) = request.name_pattern() {
        arguments.append(&[format!("--testNamePattern={pattern}")]);
    }
    request.filter_files(arguments, &["--runTestsByPath"]);
}

/// Code may replace only one of `it` and `test`, so the canary uses the one that the file does.
/// Where globals are turned off, the file may have imported it under any name.
fn canary(planting: &Planting) -> Option<Planted> {
    const GLOBALS: &str = "@jest/globals";
    let Planting { name, tree, .. } = planting;
    let uses_it = tree.descendants().any(|node| node.callee().is_named("it"));
    let declare = if uses_it { "it" } else { "test" };
    let is_imported = tree.children.iter().any(|it| it.kind == Kind::Import && it.text == GLOBALS);
    let (import, own) = match is_imported {
        true => (format!("import * as {name}_all from '{GLOBALS}'; "), format!("{name}_all")),
        false => (String::new(), format!("require('{GLOBALS}')")),
    };
    canary::plant(planting, |tests| {
        format!("{import}const {name} = globalThis.{declare} || {own}.{declare}; {tests}")
    })
}
