//! Keeps the owner's decisions from a coding agent that is not relaying the owner's Yes.

use std::env;

use ah_core::base::error::Result;
use ah_core::engine::Side;
use ah_core::hooks::question::{self, Question, SEAL_VARIABLE};
use ah_core::hosts::{Files, Host, marks};

use super::hook::working_file;
use crate::gate::Gate;
use crate::project::Project;
use crate::store::Store;

/// Refuses under an agent's mark in a project with hooks, unless the person has just said yes to
/// `question` at the host's prompt. Tells whether they have, so that they are not asked twice.
/// A command that no prompt can stand in for has no question.
pub fn require(
    project: &Project,
    question: impl FnOnce() -> Result<Option<Question>>,
) -> Result<bool> {
    if !marks::is_agents_shell(|name| env::var(name).ok()) || !has_hooks(project) {
        return Ok(false);
    }
    match env::var(SEAL_VARIABLE) {
        Ok(given) if question()?.is_some_and(|now| seal(project, &now) == given) => Ok(true),
        _ => Err(question::owners_alone()),
    }
}

pub fn seal(project: &Project, question: &Question) -> String {
    question.seal(Store::of(project).pin().ok().flatten().map(|pin| pin.pinned_at_ms))
}

/// Those of the baseline count too, or uninstalling would be a way to accept the uninstalling.
pub fn has_hooks(project: &Project) -> bool {
    let are_in = |files: Files| Host::ALL.into_iter().any(|host| host.has_hook(files, |_| true));
    let in_baseline = || {
        let gate = Gate::local(project, None)?;
        gate.view(None).lend(|trees| are_in(&|path| trees.read(Side::Before, path).ok()))
    };
    are_in(&|path| working_file(&project.root, path)) || in_baseline().unwrap_or(false)
}
