//! JavaScript's runners, and the programs and files around them.

mod ava;
mod bun;
mod canary;
mod checkers;
mod configuration;
mod deno;
mod evaluate;
mod gulp;
mod in_source;
mod istanbul;
mod jest;
mod loaded_code;
mod matchers;
mod mocha;
mod node;
mod npm;
mod playwright;
mod setup_files;
mod tap;
mod tools;
mod usage_probe;
mod vitest;

use crate::engine::runner::{Modules, Tooling, Trials};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[
        &jest::RUNNER,
        &vitest::RUNNER,
        &mocha::RUNNER,
        &ava::RUNNER,
        &playwright::RUNNER,
        &node::TEST_RUNNER,
        &bun::RUNNER,
        &deno::RUNNER,
        &tap::RUNNER,
        &node::RUNNER,
        &istanbul::RUNNER,
        &npm::RUNNER,
        &gulp::RUNNER,
        &tools::RUNNER,
    ],
    installed_in: &["node_modules/"],
    loaded_code: Some(&loaded_code::LOADED_CODE),
    trials: Some(Trials {
        extensions: configuration::EXTENSIONS,
        reaches_runner: Some(canary::reaches_runner),
        modules: Modules::Files(&["index", "mod"]),
    }),
};
