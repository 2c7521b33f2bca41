//! The programs and files that projects in any language use.

mod ah;
mod cmake;
mod codecov;
mod composer;
mod gitlab;
mod lcov;
mod make;
mod phpunit;
mod recipes;
mod shell;
pub(in crate::ecosystems) mod taskfile;
mod triggers;
mod unknown;
mod workflows;

use crate::engine::runner::Tooling;

pub(in crate::ecosystems) use unknown::{FALLBACK, VARIABLES};

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {
    runners: &[
        &ah::RUNNER,
        // A workflow may be named after any tool.
        &workflows::RUNNER,
        &gitlab::RUNNER,
        &codecov::RUNNER,
        &lcov::RUNNER,
        &cmake::RUNNER,
        &phpunit::RUNNER,
        &composer::RUNNER,
        &make::RUNNER,
        &make::JUST,
        &taskfile::RUNNER,
        &shell::RUNNER,
        &unknown::RUNNER,
    ],
    // A program whose path is in a variable.
    installed_in: &["$"],
    loaded_code: None,
    trials: None,
};
