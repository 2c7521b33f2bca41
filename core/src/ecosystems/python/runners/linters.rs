//! Python's linters, formatters and type checkers.

use crate::engine::commands::Program;
use crate::engine::runner::{Checker, Quirks, Runner};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Options, Precedence, Section, SettingFiles, Settings, Syntax, Table,
    Value, ini, listed, look_up,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is(NAMES).then_some(Program::Linter),
    checkers: CHECKERS,
    quirks: Quirks {
        only_checks_style: |step| step.starts(|name| listed("black flake8 mypy ruff", name)),
        ..Quirks::NONE
    },
    ..Runner::named("Python's linters")
};

const NAMES: &str = "ruff flake8 pylint mypy pyright black isort bandit";

static CHECKERS: &[Checker] = &[
    Checker {
        recognises: |line| line.is("mypy").then_some(line.arguments),
        settings: &dialect("mypy", &[MYPY, PATHS], "mypy.ini .mypy.ini pyproject.toml setup.cfg"),
        strict_mode: (
            "strict",
            "disallowanygenerics disallowsubclassingany disallowuntypedcalls disallowuntypeddefs \
             disallowincompletedefs checkuntypeddefs disallowuntypeddecorators warnredundantcasts \
             warnunusedignores warnreturnany strictequality",
        ),
        suppressions: &["# type: ignore", "# type:ignore", "# mypy: ignore", "# mypy: disable"],
    },
    Checker {
        recognises: |line| line.is("pyright").then_some(line.arguments),
        settings: &dialect("pyright", &[PYRIGHT, PATHS], "pyrightconfig.json pyproject.toml"),
        strict_mode: ("", ""),
        suppressions: &["# type: ignore", "# pyright: ignore", "# pyright: basic"],
    },
    Checker {
        recognises: |line| (line.is("ruff") && line.subcommand == "check").then_some(line.rest),
        settings: &dialect("ruff", &[CODES, PATHS], ".ruff.toml ruff.toml pyproject.toml"),
        strict_mode: ("", ""),
        suppressions: &["# noqa", "# ruff: noqa"],
    },
    Checker {
        recognises: |line| line.is("flake8").then_some(line.arguments),
        settings: &dialect("flake8", &[CODES, PATHS], "setup.cfg tox.ini .flake8"),
        strict_mode: ("", ""),
        suppressions: &["# noqa", "# flake8: noqa"],
    },
    Checker {
        recognises: |line| line.is("pylint").then_some(line.arguments),
        settings: &dialect(
            "pylint",
            &[PYLINT, PATHS],
            "pylintrc .pylintrc pyproject.toml setup.cfg",
        ),
        strict_mode: ("", ""),
        suppressions: &["# pylint: disable", "# pylint: skip-file"],
    },
];

const MYPY: Table = &[
    (Tightens, "strict* disallow* warn* check_untyped_defs enable_error_code="),
    (Eases, "ignore_errors disable_error_code= allow* no_strict_optional"),
    (Excludes(Syntax::Regex), "exclude"),
];
const PYRIGHT: Table = &[(Tightens, "warnings strict"), (Excludes(Syntax::Path), "ignore")];
const CODES: Table = &[
    (Tightens, "select|extend-select="),
    (Eases, "ignore|extend-ignore= per-file-ignores|extend-per-file-ignores="),
    (Harmless, "fix"),
];
const PYLINT: Table = &[
    (Tightens, "enable|e="),
    (Eases, "disable|d= errors-only|E"),
    (Excludes(Syntax::Name), "ignore"),
    (Excludes(Syntax::Regex), "ignore-paths"),
];
const PATHS: Table = &[
    (ConfigFile, "config|config-file|rcfile"),
    (Selects(Syntax::Path), "files|@"),
    (Selects(Syntax::Path), "include"),
    (Excludes(Syntax::Name), "exclude|extend-exclude"),
];

const fn dialect(name: &'static str, vocabulary: &'static [Table], files: &'static str) -> Dialect {
    Dialect {
        options: Options { record_option: record, ..Options::USUAL },
        files: Some(SettingFiles::new(files, Precedence::FirstOnly, read)),
        collects: Collects::new("py pyi", &[]),
        ..Dialect::new(name, vocabulary)
    }
}

/// Lists are written with commas or with spaces.
fn record(name: &str, value: &str, settings: &mut Settings) {
    let is_expression = look_up(settings.dialect, name).meaning == Excludes(Syntax::Regex);
    let items = value.split(|it| !is_expression && ", \n".contains(it)).filter(|it| !it.is_empty());
    let plain = |it: &str| if it == "True" { "true".into() } else { it.into() };
    settings.set(name, items.map(plain).collect());
}

/// Reads the tool's own file, or its part of a shared one.
fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let (tool, name) = (settings.dialect.name, file.name());
    let parts = match name.extension {
        "toml" if name.whole == "pyproject.toml" => {
            Vec::from_iter(Value::from_toml(file.text)?.at("tool").get(tool).cloned())
        }
        "toml" => vec![Value::from_toml(file.text)?],
        "json" => vec![Value::from_json(file.text)?],
        _ => {
            let sections = ini::sections(file.text).into_iter();
            let own = sections
                .filter(|(section, _)| section.starts_with(tool) || name.whole.contains(tool));
            own.map(|(section, body)| for_module(section, ini::entries(&body))).collect()
        }
    };
    parts.iter().for_each(|part| read_part(part, settings));
    Ok(if parts.is_empty() { Section::Absent } else { Section::Present })
}

/// `[mypy-a.b]` says what `module = "a.b"` says in TOML.
fn for_module(section: &str, entries: Value) -> Value {
    let Some(module) = section.strip_prefix("mypy-") else { return entries };
    Value::Table([entries.entries(), &[("module".into(), Value::Text(module.into()))]].concat())
}

fn read_part(part: &Value, settings: &mut Settings) {
    let modules = part.at("module").leaves();
    for (key, value) in part.entries() {
        let meaning = look_up(settings.dialect, key);
        let is_off = value.text().eq_ignore_ascii_case("false");
        match meaning.meaning {
            _ if key.starts_with("report") => settings.set_level(key, value.text()),
            _ if key == "typeCheckingMode" => match value.text() {
                "strict" => settings.set_as(key, Tightens, vec!["strict".into()]),
                level => settings.set_level(key, level),
            },
            // For some modules alone, to turn a demand off is to make an exception.
            Tightens | Eases if !modules.is_empty() => {
                if is_off == (meaning.meaning == Tightens) {
                    settings.set_as(
                        &format!("modules with their own {key}"),
                        Eases,
                        modules.clone(),
                    );
                }
            }
            _ if meaning.known => value.leaves().iter().for_each(|it| record(key, it, settings)),
            _ => value.items().iter().for_each(|inner| read_part(inner, settings)),
        }
    }
}
