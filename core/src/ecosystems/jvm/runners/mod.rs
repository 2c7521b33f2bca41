//! The build tools that run tests on the JVM, and JUnit.

mod canary;
mod display_names;
mod gradle;
mod junit;
mod linters;
mod maven;

use crate::engine::runner::{Modules, Tooling, Trials};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[&maven::RUNNER, &gradle::RUNNER, &junit::RUNNER, &linters::RUNNER],
    installed_in: &[],
    loaded_code: None,
    trials: Some(Trials { extensions: "java", reaches_runner: None, modules: Modules::Classes }),
};
