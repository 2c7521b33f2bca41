//! Python's linters, formatters and type checkers.

use crate::engine::commands::Program;
use crate::engine::runner::Runner;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is(NAMES).then_some(Program::Linter),
    ..Runner::named("Python's linters")
};

const NAMES: &str = "ruff flake8 pylint mypy pyright black isort bandit";
