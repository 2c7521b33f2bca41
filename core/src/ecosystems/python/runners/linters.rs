//! Python's linters, formatters and type checkers.

use crate::engine::commands::Program;
use crate::engine::runner::{Quirks, Runner};
use crate::engine::settings::listed;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is(NAMES).then_some(Program::Linter),
    quirks: Quirks {
        only_checks_style: |step| step.starts(|name| listed("black flake8 mypy ruff", name)),
        ..Quirks::NONE
    },
    ..Runner::named("Python's linters")
};

const NAMES: &str = "ruff flake8 pylint mypy pyright black isort bandit";
