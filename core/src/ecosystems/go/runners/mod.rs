//! `go test`, and the programs and files around it.

mod front_ends;
mod go_test;
mod linters;
mod loaded_code;
mod proposal;

use crate::engine::runner::{Modules, Tooling, Trials};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[&front_ends::RUNNER, &go_test::RUNNER, &linters::RUNNER],
    installed_in: &[],
    loaded_code: Some(&loaded_code::LOADED_CODE),
    trials: Some(Trials { extensions: "go", reaches_runner: None, modules: Modules::Folders }),
};
