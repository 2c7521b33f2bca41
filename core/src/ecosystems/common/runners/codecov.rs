//! Codecov.

use crate::engine::commands::Program;
use crate::engine::runner::{Runner, RunnerFile};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Dialect, File, Precedence, Section, SettingFiles, Settings, Table, Value, as_percentage,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("codecov coveralls").then_some(Program::Inert),
    owns: Some(|file| {
        matches!(file.whole, "codecov.yml" | ".codecov.yml" | "codecov.yaml")
            .then_some(RunnerFile::Remote)
    }),
    settings: Some(&SETTINGS),
    ..Runner::named("Codecov")
};

static SETTINGS: Dialect = Dialect {
    files: Some(SettingFiles::new(
        ".github/codecov.yml codecov.yml .codecov.yml codecov.yaml",
        Precedence::FirstOnly,
        read,
    )),
    ..Dialect::new("Codecov", &[VOCABULARY])
};

const VOCABULARY: Table = &[(Unmeasured, "ignore"), (Harmless, "*")];

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let file = Value::from_yaml(file.text)?;
    settings
        .set("ignore", [file.at("ignore").leaves(), file.at("coverage.ignore").leaves()].concat());
    for (scope, statuses) in file.at("coverage.status").entries() {
        for (name, status) in statuses.entries() {
            let target = status.at("target").text();
            if !matches!(target, "" | "auto") {
                let name = format!("{scope}.{name}.target");
                settings.set_as(&name, Threshold, vec![as_percentage(target)]);
            }
        }
    }
    Ok(Section::Present)
}
