//! coverage.py.

use super::manifest::{lines, parse};
use crate::base::path::ProjectPath;
use crate::engine::commands::{CommandLine, Program, own_options};
use crate::engine::runner::{Coverage, Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    ARGUMENTS, Collects, Dialect, File, Options, Precedence, Section, SettingFiles, Settings,
    Table, listed, options,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| (file.whole == ".coveragerc").then_some(RunnerFile::Settings)),
    settings: Some(&SETTINGS),
    coverage: Some(Coverage {
        directives: &["pragma:nocover", "pragmanocover", "pragma:nobranch"],
        closers: &[],
        clues: &["ragma", "RAGMA"],
        heeds_after: |start| start.ends_with('#') && !start.starts_with('#'),
        far_reaching: &[],
        never_run: NEVER_RUN,
        is_trivial: is_import,
        customary: &["setup.py", "\\.\\.\\.", "\\.{3}"],
        measures: "py",
    }),
    manifest_keys: &[("pyproject.toml", "tool.coverage"), ("setup.cfg", "coverage:")],
    ..Runner::named("coverage.py")
};

pub(super) static SETTINGS: Dialect = Dialect {
    files: Some(SettingFiles::new(
        ".coveragerc setup.cfg tox.ini pyproject.toml",
        Precedence::FirstOnly,
        read,
    )),
    options: Options { record_option, ..Options::USUAL },
    collects: Collects::new("py", &[]),
    ..Dialect::new("coverage.py", &[COMMAND_LINE, VOCABULARY])
};

/// Keys of a file start with their section.
pub(super) const VOCABULARY: Table = &[
    (Threshold, "report.fail_under|cov-fail-under|fail-under"),
    (Unmeasured, "run.omit|report.omit|omit"),
    (Unmeasured, "report.exclude_lines|report.exclude_also report.partial_branches"),
    (Unmeasured, "report.partial_also"),
    (Measured, "run.source|run.source_pkgs|run.source_dirs|source|cov"),
    (Measured, "run.include|report.include|include"),
    (Tightens, "run.branch|branch"),
    (Harmless, "run report html xml json lcov paths"),
];

const COMMAND_LINE: Table =
    &[(ConfigFile, "rcfile"), (Harmless, "@ a p m i o= d= q show* skip* parallel* append format=")];

const NEVER_RUN: &[&str] = &[
    "TYPE_CHECKING",
    "__main__",
    "NotImplemented",
    "ImportError",
    "overload",
    "abstractmethod",
    "Protocol",
    "assert_never",
    "AssertionError",
    "version_info",
    "sys.platform",
];

fn recognises(line: CommandLine) -> Option<Program> {
    let rest = line.rest;
    line.is("coverage").then(|| match line.subcommand {
        "run" => {
            let end = rest.iter().position(|word| word == "-m").unwrap_or(rest.len());
            let (own, _) = own_options(&SETTINGS, rest.get(..end).unwrap_or_default());
            let command = ["python".into()].into_iter().chain(rest.iter().skip(own.len()).cloned());
            Program::Measures(&SETTINGS, own, command.collect())
        }
        "report" => Program::Measures(&SETTINGS, line.arguments, Vec::new()),
        _ => Program::Inert,
    })
}

/// It is the report that holds a run to its threshold.
fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match (name, value) {
        (ARGUMENTS, "report") => settings.switch_on("coverage report", Measures),
        _ => options::record_option(name, value, settings),
    }
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let document = parse(file)?;
    let is_own = !listed("setup.cfg tox.ini pyproject.toml", file.name().whole);
    let in_ini = document.entries().iter().filter_map(|(name, section)| {
        Some((name.strip_prefix("coverage:").or(is_own.then_some(name))?, section))
    });
    let in_toml = document.at("tool.coverage").entries().iter();
    let mut found = if is_own { Section::Present } else { Section::Absent };
    for (name, section) in in_ini.chain(in_toml.map(|(name, section)| (name.as_str(), section))) {
        found = Section::Present;
        for (key, value) in section.entries() {
            let mut values = lines(value);
            if !key.starts_with("exclude") && !key.starts_with("partial") {
                let items = values.iter().flat_map(|line| line.split(',')).map(str::trim);
                values = items.filter(|item| !item.is_empty()).map(String::from).collect();
            }
            settings.set(&format!("{name}.{key}"), values);
        }
    }
    Ok(found)
}

/// An import has nothing to test, and one for a type checker never runs.
fn is_import(path: &ProjectPath, governed: &str) -> bool {
    path.name().ends_with(b".py")
        && !governed.contains(';')
        && ["import ", "from "].iter().any(|start| governed.trim_start().starts_with(start))
}
