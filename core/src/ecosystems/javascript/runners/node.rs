//! Node.js, and the test runner that is built into it.

use super::configuration::{self, SHARED};
use super::npm;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{Program, own_options};
use crate::engine::runner::{Coverage, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Table, listed,
};
use crate::prelude::*;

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
        ..Coverage::NONE
    }),
    ..Runner::named("node:test")
};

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
