//! The settings of `go vet`, golangci-lint and staticcheck.

use crate::engine::runner::{Checker, Runner};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Options, Precedence, Section, SettingFiles, Settings, SingleDash,
    Syntax, Value,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    checkers: &[
        Checker {
            recognises: |line| line.is("golangci-lint").then_some(line.rest),
            settings: &GOLANGCI,
            strict_mode: ("", ""),
            suppressions: &["//nolint", "// nolint"],
        },
        Checker {
            recognises: |line| line.is("staticcheck").then_some(line.arguments),
            settings: &analysers("staticcheck"),
            strict_mode: ("", ""),
            suppressions: &["//lint:ignore", "//lint:file-ignore"],
        },
        Checker {
            recognises: |line| (line.is("go") && line.subcommand == "vet").then_some(line.rest),
            settings: &analysers("go vet"),
            strict_mode: ("", ""),
            suppressions: &[],
        },
    ],
    ..Runner::named("Go's linters")
};

static GOLANGCI: Dialect = Dialect {
    files: Some(SettingFiles {
        extensions: &["yml", "yaml", "toml", "json"],
        ..SettingFiles::new(".golangci.*", Precedence::FirstOnly, read)
    }),
    collects: Collects::new("go", &[]),
    ..Dialect::new(
        "golangci-lint",
        &[&[
            (ConfigFile, "config|c"),
            (Tightens, "linters.enable|enable|E= linters.enable-all"),
            (Eases, "linters.disable|disable|D= issues.exclude issues.exclude-rules"),
            (Eases, "linters.exclusions.rules issues.new* new* no-config"),
            (Eases, "!issues-exit-code|!run.issues-exit-code= !run.tests|!tests"),
            (
                Excludes(Syntax::Regex),
                "linters.exclusions.paths|issues.exclude-files|issues.exclude-dirs",
            ),
        ]],
    )
};

/// A tool that takes packages, and a flag for each of its analysers.
const fn analysers(name: &'static str) -> Dialect {
    Dialect {
        options: Options { single_dash: SingleDash::Word, record_option, ..Options::USUAL },
        collects: Collects::new("go", &[]),
        ..Dialect::new(name, &[&[(Eases, "checks="), (Harmless, "tags=")]])
    }
}

fn record_option(name: &str, value: &str, settings: &mut Settings) {
    match (name, value) {
        ("@", packages) => {
            let files =
                packages.strip_suffix("...").map_or(format!("{packages}/*.go"), String::from);
            settings.set_as(name, Selects(Syntax::Path), vec![files]);
        }
        (_, "false") => settings.set_level(name, "off"),
        _ => settings.set(
            name,
            value.split(',').filter(|it| it.starts_with('-')).map(String::from).collect(),
        ),
    }
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let config = match file.name().extension {
        "toml" => Value::from_toml(file.text),
        "json" => Value::from_json(file.text),
        _ => Value::from_yaml(file.text),
    };
    settings.set_all("", &config?);
    Ok(Section::Present)
}
