//! A program that is started, and how it came to be.

use super::super::setting::Settings;
use crate::base::path::ProjectPath;
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Tests,
    Measures,
    Checks,
    /// Changes a test, a snapshot or the runner's settings.
    Tampers,
    Unknown,
}

/// One program that is started.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub(super) purpose: Purpose,
    /// Runs with the same name are versions of each other.
    pub(super) name: String,
    pub(super) line: String,
    pub(super) options: Settings,
    /// A script of the project's that stands between the check and its tests.
    pub(super) harness: Option<ProjectPath>,
    pub(super) context: Context,
}

/// How a command came to run.
#[derive(Debug, Clone, Default)]
pub(super) struct Context {
    pub(super) folder: ProjectPath,
    /// Its failure would not fail the whole.
    pub(super) ignored: bool,
    /// The tests that must hold for it to run, as text.
    pub(super) condition: String,
    /// The files that led to it, the outermost first.
    pub(super) via: Vec<ProjectPath>,
    /// The workflow's job.
    pub(super) job: String,
    pub(super) variables: BTreeMap<String, String>,
    pub(super) depth: usize,
}

impl Context {
    pub(super) fn through(&self, file: &ProjectPath) -> Self {
        let mut context = self.clone();
        context.via.push(file.clone());
        context
    }

    pub(super) fn ignoring(&self, ignored: bool) -> Self {
        Self { ignored: self.ignored || ignored, ..self.clone() }
    }

    pub(super) fn under(&self, condition: &str) -> Self {
        let joint = if self.condition.is_empty() || condition.is_empty() { "" } else { " and " };
        Self { condition: format!("{}{joint}{condition}", self.condition), ..self.clone() }
    }
}
