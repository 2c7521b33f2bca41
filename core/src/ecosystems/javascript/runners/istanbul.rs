//! nyc and c8, and the coverage comments that Jest and Vitest share with them.

use super::configuration::{self, configures};
use crate::engine::commands::{CommandLine, Program, Step, Word, own_options};
use crate::engine::runner::{Coverage, FileName, Quirks, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{Dialect, File, Precedence, Section, SettingFiles, Settings, Table};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(owns),
    settings: Some(&SETTINGS),
    coverage: Some(Coverage {
        directives: &["istanbulignore", "c8ignore", "v8ignore"],
        closers: &["ignorestop", "ignoreend"],
        clues: &[" ignore"],
        heeds_after: opens_comment,
        far_reaching: &["ignorefile", "ignorestart"],
        customary: &[".d.ts", ".config."],
        measures: "js jsx mjs cjs ts tsx",
        ..Coverage::NONE
    }),
    manifest_keys: &[("package.json", "nyc"), ("package.json", "c8")],
    quirks: Quirks { waive_coverage, ..Quirks::NONE },
    ..Runner::named("Istanbul")
};

static SETTINGS: Dialect = configuration::dialect(
    "Istanbul",
    &[VOCABULARY],
    SettingFiles::new(
        "package.json .nycrc .nycrc.* nyc.config.* .c8rc .c8rc.*",
        Precedence::Layered,
        read,
    ),
    &[],
);

const VOCABULARY: Table = &[
    (Threshold, "lines functions branches statements"),
    (Unmeasured, "exclude|x ignore-class-method"),
    (Measured, "include|n src"),
    (Tightens, "check-coverage all|a per-file 100"),
    (ConfigFile, "nycrc-path|config|c"),
    (Plugs, "require|i extends"),
    (Harmless, "reporter= r= report-dir= reports-dir= o= temp-dir*= extension= e= cwd= *"),
];

/// Whether the text ends where a comment starts, and is not in one already.
pub(super) fn opens_comment(start: &str) -> bool {
    let code = ["/**", "/*", "//"].iter().find_map(|opening| start.strip_suffix(opening));
    code.is_some_and(|code| !code.starts_with('*') && !code.replace("://", "").contains("//"))
}

fn recognises(line: CommandLine) -> Option<Program> {
    line.is("nyc c8").then(|| match line.subcommand {
        "report" | "check-coverage" => Program::Measures(&SETTINGS, line.rest, Vec::new()),
        _ => {
            let (own, command) = own_options(&SETTINGS, line.arguments);
            Program::Measures(&SETTINGS, own, command.to_vec())
        }
    })
}

fn owns(file: &FileName) -> Option<RunnerFile> {
    let is_rc = file.whole.starts_with(".nycrc") || file.whole.starts_with(".c8rc");
    (is_rc || configures("nyc", file) || configures("c8", file))
        .then_some(RunnerFile::NamedSettings)
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    configuration::read(file, &["nyc", "c8"], settings)
}

/// A flag overrides the files of settings. c8's `100` overrides that flag in turn.
fn waive_coverage(step: &mut Step, _: &mut BTreeMap<String, String>) {
    let is_tool = |word: &Word| matches!(word.program(), "c8" | "nyc");
    let Some(at) = step.0.iter().position(is_tool) else { return };
    let mut rest = Step(step.0.split_off(at + 1));
    rest.remove(&["--check-coverage", "--100"]);
    if step.0.last().is_some_and(|tool| tool.program() == "c8") {
        step.append(&["--100=false"]);
    }
    step.append(&["--check-coverage=false"]);
    step.0.extend(rest.0);
}
