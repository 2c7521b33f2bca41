//! cargo, and the programs and files around it.

mod cargo;
mod clippy;
mod coverage;
mod insta;
mod nextest;

use crate::engine::runner::{Modules, Tooling, Trials};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[
        &nextest::RUNNER,
        &insta::RUNNER,
        &coverage::RUNNER,
        &cargo::RUNNER,
        &clippy::RUNNER,
    ],
    installed_in: &[],
    loaded_code: None,
    trials: Some(Trials {
        extensions: "rs",
        reaches_runner: None,
        modules: Modules::Files(&["mod"]),
    }),
};
