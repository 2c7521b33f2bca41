//! The programs around the runners that need no more than a name.

use crate::engine::commands::{CommandLine, Program, Step};
use crate::engine::runner::{Quirks, Runner, RunnerFile};
use crate::engine::settings::listed;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| {
        matches!(file.whole, "jasmine.json" | "karma.conf.js").then_some(RunnerFile::Opaque)
    }),
    checkers: super::checkers::CHECKERS,
    quirks: Quirks { only_checks_style, ..Quirks::NONE },
    ..Runner::named("JavaScript's tools")
};

const LINTERS: &str = "eslint tsc vue-tsc prettier biome oxlint xo standard stylelint tsd knip \
    publint attw dtslint";
const BUILDERS: &str =
    "del-cli corepack tsup tsdown rollup webpack vite esbuild swc babel unbuild husky";

fn recognises(line: CommandLine) -> Option<Program> {
    match line.name {
        "cross-env" | "dotenv" => Some(Program::wrapping(line.arguments)),
        "jasmine" | "karma" | "uvu" => Some(Program::UnknownRunner(line.arguments)),
        "rimraf" => Some(Program::Deletes),
        _ if line.is(LINTERS) => Some(Program::Linter),
        _ if line.is(BUILDERS) => Some(Program::Inert),
        _ => None,
    }
}

/// `tsc` is among them only when it writes nothing.
fn only_checks_style(step: &Step) -> bool {
    let names = "attw biome cspell jshint knip prettier semistandard standard tsd typecheck xo";
    step.has("--noEmit") || step.starts(|name| listed(names, name) || name.ends_with("lint"))
}
