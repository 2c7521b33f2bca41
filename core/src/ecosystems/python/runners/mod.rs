//! Python's runners, and the programs and files around them.

mod coverage;
mod environments;
mod interpreter;
mod linters;
mod loaded_code;
mod manifest;
mod pytest;
mod syrupy;
mod tasks;
mod tox;
mod unittest;

use crate::engine::runner::Tooling;

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[
        &pytest::RUNNER,
        &unittest::RUNNER,
        &coverage::RUNNER,
        &tox::RUNNER,
        &syrupy::RUNNER,
        &interpreter::RUNNER,
        &environments::RUNNER,
        &tasks::RUNNER,
        &linters::RUNNER,
        &manifest::RUNNER,
    ],
    installed_in: &["venv/", ".tox/"],
    loaded_code: Some(&loaded_code::LOADED_CODE),
};
