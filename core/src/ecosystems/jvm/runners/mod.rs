//! The build tools that run tests on the JVM, and JUnit.

mod gradle;
mod junit;
mod maven;

use crate::engine::runner::Tooling;

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[&maven::RUNNER, &gradle::RUNNER, &junit::RUNNER],
    installed_in: &[],
    loaded_code: None,
};
