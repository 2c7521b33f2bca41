//! `cargo test`.

mod features;
mod files;
pub(super) mod proposal;

use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::commands::{CommandLine, Program, Purpose, Step, Word};
use crate::engine::runner::{
    FileName, PROBE, Planted, Planting, Quirks, Request, Runner, RunnerFile, Scratch,
};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, Options, Precedence, SettingFiles, Settings, Table, listed, options,
};
use crate::engine::{Change, Name};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(owns),
    settings: Some(&SETTINGS),
    manifest_keys: &[
        (MANIFEST, "lib.test"),
        (MANIFEST, "lib.doctest"),
        (MANIFEST, "lib.harness"),
        (MANIFEST, "test"),
        (MANIFEST, "package.autotests"),
        (MANIFEST, "profile.test"),
        (MANIFEST, "workspace.default-members"),
    ],
    merge: |manifest| {
        manifest.toml_with_keys_of(manifest.old.filter(|_| manifest.name == MANIFEST)?)
    },
    propose: proposal::propose,
    passes_over: proposal::passes_over,
    select: Some(select),
    go_on: Some(go_on),
    selects_cheaply: true,
    canary,
    quirks: Quirks { in_scratch, placeholder, skips_whole_file: &["#![cfg("], ..Quirks::NONE },
    ..Runner::named("cargo")
};

const MANIFEST: &str = "Cargo.toml";

/// nextest, insta and the coverage tools take cargo's options, so theirs are here too.
pub(super) static SETTINGS: Dialect = Dialect {
    options: Options { record_option, record_variable, ..Options::USUAL },
    files: Some(SettingFiles::new(
        "Cargo.toml .cargo/config.toml .cargo/config .config/nextest.toml .config/insta.yaml \
         insta.yaml .insta.yaml tarpaulin.toml .tarpaulin.toml rust-toolchain.toml",
        Precedence::Layered,
        files::read,
    )),
    collects: Collects {
        has_inline_tests: true,
        gate: Some(features::GATE),
        ..Collects::new("rs", &[])
    },
    ..Dialect::new("cargo", &[VOCABULARY, VARIABLES])
};

const VOCABULARY: Table = &[
    (Only, "@ package|p targets= workspace.default-members"),
    (Filter, "skip exclude filterset|E|filter-expr partition default-filter"),
    (Skips, "no-run list ignored help|h"),
    (Widens, "workspace|all"),
    (Tolerates, "ignore-run-fail $INSTA_FORCE_PASS force_pass"),
    (Rewrites, "accept accept-unseen force-update-snapshots force_update $INSTA_FORCE_UPDATE"),
    (Rewrites, "update= $INSTA_UPDATE $TRYBUILD $SNAPSHOTS $TRYCMD"),
    (Replaces, "runner toolchain.path"),
    (Plugs, "linker"),
    (Tightens, "all-features features|F= include-ignored run-ignored="),
    (Eases, "no-default-features retries= release|r exact no-tests= rustc-wrapper rustc rustdoc"),
    (Eases, "rustc-workspace-wrapper $RUSTC_WRAPPER $RUSTC $RUSTDOC"),
    (Eases, "!debug-assertions !overflow-checks"),
    (Threshold, "fail-under fail-under-lines fail-under-functions fail-under-regions"),
    (Unmeasured, "exclude-files ignore-filename-regex exclude-from-report"),
    (Timeout(60_000), "slow-timeout.period|slow-timeout"),
    (Timeout(0), "slow-timeout.terminate-after timeout"),
    (Unknown, "config= manifest-path= profile= target= test= bin= example= bench="),
    (Unknown, "lib bins tests doc examples benches"),
    (Harmless, "v verbose q quiet locked frozen offline color= jobs= j= no-fail-fast fail-fast Z="),
    (Harmless, "nocapture no-capture show-output test-threads= format= message-format= timings"),
    (Harmless, "target-dir= keep-going report-time all-targets lcov html json codecov cobertura"),
    (Harmless, "output-path= output-dir= out= engine= no-report doctests skip-clean junit check"),
    (Harmless, "status-level= final-status-level= failure-output= success-output= leak-timeout"),
    (Harmless, "each-feature feature-powerset depth= no-dev-deps threads-required test-group"),
];

fn recognises(line: CommandLine) -> Option<Program> {
    if line.is("rustup") {
        return Some(Program::Inert);
    }
    line.is("cargo cross").then(|| match line.subcommand {
        "test" | "t" => Program::tests(&RUNNER, line.rest),
        "insta" | "miri" | "hack" | "llvm-cov" | "nextest" => {
            after_test_command(line).map_or(Program::Linter, |rest| Program::tests(&RUNNER, rest))
        }
        "clippy" | "fmt" | "check" | "doc" | "deny" | "audit" => Program::Linter,
        "build" | "install" | "fetch" | "update" | "clean" => Program::Inert,
        _ if line.has("test") => {
            Program::Runner { runner: &RUNNER, purpose: Purpose::Unknown, arguments: line.rest }
        }
        _ => Program::Unknown,
    })
}

/// The arguments after the `test` of `cargo hack test`, or the `run` of `cargo nextest run`.
pub(super) fn after_test_command(line: CommandLine<'_>) -> Option<&[String]> {
    let at = line.rest.iter().position(|word| listed("test run nextest", word))?;
    match line.rest.get(at..)? {
        [nextest, run, rest @ ..] if nextest == "nextest" && run == "run" => Some(rest),
        words => words.get(1..),
    }
}

fn owns(file: &FileName) -> Option<RunnerFile> {
    matches!(
        (file.parent, file.whole),
        (_, MANIFEST | "rust-toolchain.toml") | (b".cargo", "config.toml" | "config")
    )
    .then_some(RunnerFile::Settings)
}

fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "--lib" | "--bins" | "--tests" | "--doc" | "--examples" | "--benches" => {
            settings.set("targets", vec![name.into()])
        }
        "--test" | "--bin" | "--example" | "--bench" => {
            settings.set("targets", vec![format!("{name} {value}")])
        }
        _ => options::record_option(name, value, settings),
    }
}

fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    match name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER") {
        true => settings.set("runner", vec![value.into()]),
        false => options::record_variable(name, value, settings),
    }
}

/// What follows `--` goes to the test programs.
pub(super) fn go_on(arguments: &mut Step) {
    arguments.remove(&["--no-fail-fast"]);
    let dashes = arguments.0.iter().position(|word| word.text == "--");
    arguments.0.insert(dashes.unwrap_or(arguments.0.len()), Word::literal("--no-fail-fast"));
}

pub(super) fn select(request: &Request, arguments: &mut Step) {
    go_on(arguments);
    arguments.remove(&["--fail-under-lines", "--fail-under-functions", "--fail-under-regions"]);
    let names = &request.selection.names;
    if !arguments.has("--") && !names.is_empty() {
        arguments.append(&["--"]);
    }
    arguments.append(&Vec::from_iter(names));
}

pub(super) fn canary(&Planting { name, text, .. }: &Planting) -> Option<Planted> {
    Some(Planted::at(
        text.len(),
        &format!(
            "#[cfg(test)]\nmod {name} {{\n\
         #[test] fn {name}() {{ ::core::panic!(\"fails\"); }}\n\
         #[test] fn {name}{PROBE}_equal() {{ assert_eq!(1, 2); }}\n\
         #[test] fn {name}{PROBE}_unequal() {{ assert_ne!(1, 1); }}\n\
         #[test] fn {name}{PROBE}_matches() {{ ::core::assert!(matches!(1, 2)); }}\n\
         #[test] fn {name}{PROBE}_panic() {{ panic!(\"fails\"); }}\n\
         #[test] fn {name}{PROBE}_true() {{ assert!(\"a\".is_empty()); }}\n}}"
        ),
    ))
}

/// Cargo goes by file times, so a shared folder would pass one tree's build for the other's. Its
/// settings may name one anywhere, and the variables outrank them.
fn in_scratch(scratch: &Scratch, check: &mut Check) {
    const TARGET: &str = "CARGO_TARGET_DIR";
    if scratch.files.iter().any(|path| path.name() == MANIFEST.as_bytes()) {
        let cwd = scratch.locate(&check.cwd);
        let fitness = |folder: &&String| {
            let is_above = |(parent, _)| cwd.starts_with(&format!("{parent}/"));
            (
                check.env.get(TARGET) == Some(folder),
                folder.rsplit_once('/').is_some_and(is_above),
                folder.len(),
            )
        };
        let usual = || scratch.locate(&check.cwd.join("target"));
        let own = scratch.builds.iter().max_by_key(fitness).cloned().unwrap_or_else(usual);
        for name in [TARGET, "CARGO_BUILD_BUILD_DIR"] {
            check.env.insert(name.into(), own.clone());
        }
    }
}

/// A `mod` line or a manifest may name a new Rust file, which is then emptied and not removed. One
/// that only took the place of `x.rs` or `x/mod.rs` must go, since cargo refuses the pair.
fn placeholder(change: &Change, path: &ProjectPath) -> Option<&'static str> {
    let twin = match Name::of(path) {
        Name { whole: "mod.rs" | "main.rs", .. } => {
            ProjectPath::from_listing([path.parent().as_bytes(), b".rs"].concat())
        }
        Name { extension: "rs", stem, .. } => path.parent().join(stem).join("mod.rs"),
        _ => return None,
    };
    change.file(&twin).is_none().then_some("")
}
