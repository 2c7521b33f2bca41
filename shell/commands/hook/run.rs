//! An agent's shell command: the person is asked if it would decide for them.

use std::path::{Path, PathBuf};

use ah_core::base::error::Result;
use ah_core::hooks::can_run::{self, Invocation};
use ah_core::hooks::decision::Decision;
use ah_core::hooks::question::{self, Question};
use ah_core::hosts::payload::ShellCall;
use clap::Parser;

use crate::cli::{Cli, Command};
use crate::commands::{consent, start};
use crate::project::Project;

pub fn decide(cwd: &Path, call: &ShellCall, can_prompt: bool) -> Result<Decision> {
    let invocations = can_run::invocations(&call.command).into_iter();
    let mut decisive = invocations.filter_map(|invocation| decisive(cwd, invocation));
    let Some((project, question)) = decisive.next() else { return Ok(Decision::new(None)) };
    // One prompt shows one decision.
    let question = question?.filter(|_| can_prompt && decisive.next().is_none());
    let question = question.ok_or_else(question::owners_alone)?;
    let seal = consent::seal(&project, &question);
    Ok(Decision::ask_to_run(question, call.clone(), &seal))
}

/// The project and the question, if the call is one that only the owner may make there.
fn decisive(
    cwd: &Path,
    Invocation { folders, words }: Invocation,
) -> Option<(Project, Result<Option<Question>>)> {
    let folder = folders.iter().fold(PathBuf::from(cwd), |here, next| here.join(next));
    let guarded = |project: Result<Project>| project.ok().filter(consent::has_hooks);
    match Cli::try_parse_from(words).ok()?.command {
        Command::Accept(arguments) => {
            let project = guarded(arguments.project(&folder))?;
            let question = arguments.question(&project);
            Some((project, question))
        }
        Command::Start(arguments) => {
            let project = guarded(arguments.forced_project(&folder)?)?;
            let question = start::question(&project);
            Some((project, question))
        }
        _ => None,
    }
}
