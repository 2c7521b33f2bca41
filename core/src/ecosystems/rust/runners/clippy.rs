//! Clippy, and the compiler's own lints as it reports them.

use crate::engine::runner::{Checker, Runner};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Precedence, Section, SettingFiles, Settings, Value,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    checkers: &[Checker {
        recognises: |line| (line.is("cargo") && line.subcommand == "clippy").then_some(line.rest),
        settings: &SETTINGS,
        strict_mode: ("", ""),
        suppressions: &["#[allow(", "#![allow(", "#[expect(", "#![expect("],
    }],
    ..Runner::named("Clippy")
};

static SETTINGS: Dialect = Dialect {
    files: Some(SettingFiles::new("Cargo.toml", Precedence::FirstOnly, read)),
    collects: Collects::new("rs", &[]),
    ..Dialect::new(
        "Clippy",
        &[&[
            (Tightens, "deny|D|forbid|F= warn|W= all-targets all-features workspace|all"),
            (Eases, "allow|A= cap-lints= exclude="),
        ]],
    )
};

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let manifest = Value::from_toml(file.text)?;
    let tools = ["lints", "workspace.lints"].into_iter().flat_map(|it| manifest.at(it).entries());
    tools.for_each(|(_, lints)| settings.set_levels(lints));
    Ok(Section::Present)
}
