//! Node.js, and the test runner that is built into it.

use super::configuration::{self, SHARED};
use super::{canary, npm};
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{Program, Step, Word, own_options};
use crate::engine::runner::{
    Coverage, Planted, Planting, Quirks, ReportFlags, Request, Runner, RunnerFile,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Table, listed,
};
use crate::prelude::*;
use crate::reports::Identity;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is(NAMES).then(|| started_by(line.arguments)),
    owns: Some(|file| (file.whole == "node.config.json").then_some(RunnerFile::Opaque)),
    ..Runner::named("Node.js")
};

pub(super) static TEST_RUNNER: Runner = Runner {
    recognises: |line| {
        (line.is(NAMES) && line.has("--test")).then(|| Program::tests(&TEST_RUNNER, line.arguments))
    },
    settings: Some(&SETTINGS),
    coverage: Some(Coverage {
        directives: &["node:coverageignore", "node:coveragedisable"],
        clues: &["overage"],
        heeds_after: super::istanbul::opens_comment,
        far_reaching: &["coveragedisable"],
        ..Coverage::NONE
    }),
    report_flags: Some(report_flags),
    renew_report_variable,
    select: Some(select),
    selects_cheaply: true,
    isolates_files: true,
    canary,
    quirks: Quirks {
        unexpected_pass: &["expected to fail but passed"],
        stands_for_file,
        ..Quirks::NONE
    },
    ..Runner::named("node:test")
};

const OPTIONS: &str = "NODE_OPTIONS";
const NAMES: &str = "node tsx ts-node";

/// `bun test` takes much the same options, and is compared as a version of `node --test`.
pub(super) static SETTINGS: Dialect = configuration::dialect(
    "node:test",
    &[TEST_VOCABULARY, VOCABULARY, SHARED, VARIABLES],
    SettingFiles::new("bunfig.toml", Precedence::FirstOnly, read),
    &["**/test/**", "**/?(*[-._])test.*", "**/test-*"],
);

const TEST_VOCABULARY: Table = &[
    (Selects(Syntax::Path), "@"),
    (Filter, "test-name-pattern|t test-skip-pattern test-shard"),
    (Skips, "test-only|only check|c v"),
    (Rewrites, "test-update-snapshots"),
    (Timeout(0), "test-timeout|timeout"),
    (Threshold, "test-coverage-lines test-coverage-branches test-coverage-functions"),
    (Measures, "experimental-test-coverage|test-coverage"),
    (Unmeasured, "test-coverage-exclude"),
    (Measured, "test-coverage-include"),
    (Plugs, "test-reporter test-global-setup preload"),
    (Harmless, "test test-reporter-destination= test-concurrency= test-force-exit test-isolation="),
];

/// Node's own options, which reach any runner through `NODE_OPTIONS`.
pub(super) const VOCABULARY: Table = &[
    (Plugs, "require|r import loader|experimental-loader"),
    (Eases, "unhandled-rejections="),
    (Harmless, "experimental* no-experimental* max-old-space-size= enable-source-maps expose-gc"),
    (Harmless, "no-warnings no-deprecation trace* throw-deprecation disable-warning= inspect*"),
    (Harmless, "env-file= conditions= openssl-legacy-provider harmony* stack-trace-limit="),
];

fn started_by(arguments: &[String]) -> Program<'_> {
    match own_options(&SETTINGS, arguments) {
        ([.., run], rest) if run == "--run" => Program::Task(npm::follow_matching, rest),
        (own, _) if own.iter().any(|word| listed("-e --eval -p --print", word)) => Program::Unknown,
        (own, _) if own.iter().any(|word| listed("-c --check", word)) => Program::Linter,
        (_, rest @ [script, ..]) if script.contains("node_modules/") => {
            Program::Wrapper(rest.to_vec())
        }
        (_, [script, rest @ ..]) => Program::Interpreted(script, rest),
        _ => Program::Inert,
    }
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    configuration::read(file, &[], settings)
}

fn report_flags(step: &Step) -> ReportFlags {
    ReportFlags {
        variable: Some((OPTIONS, node_options(step))),
        ..ReportFlags::new(ReportFormat::Tap, &[])
    }
}

/// Node takes no flag after a file name, so the report is asked for in `NODE_OPTIONS`. It pairs
/// reporters with destinations by position, and refuses to start unless their numbers agree.
fn node_options(step: &Step) -> String {
    let for_people =
        match (step.count("--test-reporter"), step.count("--test-reporter-destination")) {
            (0, _) => " --test-reporter=spec --test-reporter-destination=stdout",
            (_, 0) => " --test-reporter-destination=stdout",
            _ => "",
        };
    format!("--test-reporter=tap --test-reporter-destination=\"{{report}}\"{for_people}")
}

/// A value that the user wrote is left alone.
fn renew_report_variable(step: &Step, environment: &mut BTreeMap<String, String>) {
    let proposed = ["", "--test-reporter"].map(|flag| node_options(&Step::of(&[flag])));
    if let Some(options) = environment.get_mut(OPTIONS).filter(|it| proposed.contains(it)) {
        *options = node_options(step);
    }
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&[
        "--test-coverage-lines",
        "--test-coverage-branches",
        "--test-coverage-functions",
    ]);
    // Node reads no flag that comes after a file.
    if let Some(pattern) = request.name_pattern() {
        arguments.0.insert(0, Word::literal(&format!("--test-name-pattern={pattern}")));
    }
    request.name_files(arguments);
}

/// A file with no `import` statement may still be a module, and then has no `require`.
fn canary(planting: &Planting) -> Option<Planted> {
    let name = planting.name;
    canary::plant(planting, |tests| match canary::is_module(planting) {
        true => format!("import {{ test as {name} }} from 'node:test'; {tests}"),
        false => format!(
            "const {name} = (globalThis.process.getBuiltinModule || require)('node:test'); {tests}"
        ),
    })
}

/// A file in which no test ran is reported as one test, named after the file.
fn stands_for_file(Identity { scope, name, .. }: &Identity) -> bool {
    let is_script = |(_, extension)| listed(configuration::EXTENSIONS, extension);
    scope.is_empty() && !name.contains(' ') && name.rsplit_once('.').is_some_and(is_script)
}
