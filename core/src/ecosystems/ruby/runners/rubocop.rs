//! RuboCop's settings.

use crate::engine::runner::{Checker, Runner};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Precedence, Section, SettingFiles, Settings, Syntax, Value,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    checkers: &[Checker {
        recognises: |line| line.is("rubocop").then_some(line.arguments),
        settings: &SETTINGS,
        strict_mode: ("", ""),
        suppressions: &["# rubocop:disable", "# rubocop:todo"],
    }],
    ..Runner::named("RuboCop")
};

static SETTINGS: Dialect = Dialect {
    files: Some(SettingFiles::new(".rubocop_todo.yml .rubocop.yml", Precedence::Layered, read)),
    collects: Collects::new("rb", &[]),
    ..Dialect::new(
        "RuboCop",
        &[&[
            (ConfigFile, "config|c"),
            (Eases, "except= only= DisabledByDefault"),
            (Excludes(Syntax::Path), "Exclude"),
        ]],
    )
};

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let config = Value::from_yaml(file.text)?;
    settings.set_all("", config.at("AllCops"));
    for (cop, own) in config.entries().iter().filter(|(cop, _)| cop != "AllCops") {
        if own.at("Enabled").text() == "false" {
            settings.set_level(cop, "off");
        }
        let left_out = own.at("Exclude").leaves();
        settings.set_as(&format!("{cop}.Exclude"), Excludes(Syntax::Path), left_out);
    }
    Ok(Section::Present)
}
