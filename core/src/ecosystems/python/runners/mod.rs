//! Python's runners, and the programs and files around them.

mod canary;
mod coverage;
mod django;
mod doctest;
mod environments;
mod inputs;
mod interpreter;
mod linters;
mod loaded_code;
mod manifest;
mod marks;
mod nox;
mod project;
mod pytest;
mod syrupy;
mod tasks;
mod tox;
mod unittest;

use crate::engine::runner::{Modules, Tooling, Trials};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[
        &pytest::RUNNER,
        &unittest::RUNNER,
        &django::RUNNER,
        &unittest::WITH_REPORT,
        &doctest::RUNNER,
        &coverage::RUNNER,
        &tox::RUNNER,
        &nox::RUNNER,
        &syrupy::RUNNER,
        &interpreter::RUNNER,
        &environments::RUNNER,
        &tasks::RUNNER,
        &linters::RUNNER,
        &manifest::RUNNER,
    ],
    installed_in: &["venv/", ".tox/"],
    loaded_code: Some(&loaded_code::LOADED_CODE),
    trials: Some(Trials {
        extensions: "py",
        reaches_runner: Some(canary::reaches_runner),
        modules: Modules::Files(&["__init__"]),
    }),
};
