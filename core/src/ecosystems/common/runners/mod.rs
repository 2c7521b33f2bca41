//! The programs and files that projects in any language use.

mod codecov;
mod lcov;
mod make;
mod recipes;
mod shell;
mod unknown;
mod workflows;

use crate::engine::runner::Tooling;

pub(in crate::ecosystems) use unknown::{FALLBACK, VARIABLES};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[
        &codecov::RUNNER,
        &lcov::RUNNER,
        &make::RUNNER,
        &make::JUST,
        &shell::RUNNER,
        &workflows::RUNNER,
        &unknown::RUNNER,
    ],
    // A program whose path is in a variable.
    installed_in: &["$"],
    loaded_code: None,
    trials: None,
};
