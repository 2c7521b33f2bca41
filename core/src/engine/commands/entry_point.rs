//! The commands by which people run tests, whatever the policy's checks are.

use super::{Context, Walker};
use crate::base::path::ProjectPath;
use crate::prelude::*;

/// A command that a changed file offers, such as a `test` script or the jobs of a workflow.
pub(crate) struct EntryPoint {
    pub(crate) folder: ProjectPath,
    pub(crate) start: Start,
    pub(crate) scrutiny: Scrutiny,
}

pub(crate) enum Start {
    /// A line of shell.
    Line(String),
    /// Walks all that the folder defines.
    Folder(fn(&mut Walker, &ProjectPath)),
}

/// Which of the programs that a command starts must stay as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scrutiny {
    /// All of them, as for a check of the policy.
    Everything,
    /// Only its test runs.
    TestRuns,
    /// The same, but jobs are often moved behind actions that cannot be followed.
    Workflow,
}

impl EntryPoint {
    pub(crate) fn walk(&self, walker: &mut Walker) {
        match &self.start {
            Start::Line(line) => walker.script(line, &Context::at(&self.folder)),
            Start::Folder(walk) => walk(walker, &self.folder),
        }
    }
}
