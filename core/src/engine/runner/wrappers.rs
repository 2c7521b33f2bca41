//! Finds the runner that a command starts, behind whatever wraps it.

use alloc::borrow::Cow;
use core::ptr;

use super::{Request, Runner, RunnerRegistry, Trials};
use crate::engine::commands::{Program, Step, assignment, program_name};
use crate::prelude::*;

const MAX_WRAPPERS: usize = 16;
/// A runner is looked for among this many words.
const MAX_WORDS: usize = 256;

/// A runner that trials can drive, as one command starts it.
#[derive(Clone, Copy)]
pub(crate) struct Started {
    pub(crate) runner: &'static Runner,
    pub(crate) trials: &'static Trials,
    /// How many of the command's last words are the runner's own arguments.
    arguments: usize,
}

impl Started {
    /// The same, once `count` words have been added to the command.
    pub(crate) fn with_more_arguments(self, count: usize) -> Self {
        Self { arguments: self.arguments + count, ..self }
    }

    /// The words up to the runner's name, and its arguments.
    pub(crate) fn split(&self, step: &Step) -> (Step, Step) {
        let mut program = step.clone();
        let arguments = program.0.split_off(step.0.len().saturating_sub(self.arguments));
        (program, Step(arguments))
    }

    /// `step`, as it must be to run what `request` asks for.
    pub(crate) fn select(&self, step: &Step, request: &Request) -> Step {
        let (mut program, mut arguments) = self.split(step);
        self.runner.select.inspect(|select| select(request, &mut arguments));
        program.0.extend(arguments.0);
        program
    }
}

/// What is left of a command once the known wrappers are taken off.
enum Core {
    Runner(Started),
    /// A shell, whose script is the command's last word.
    Shell,
    /// A known wrapper starts something that could not be told, perhaps for an option's value.
    Wrapped,
    Unknown,
    /// A program that is known to start no runner that can be driven.
    Other,
}

impl RunnerRegistry {
    /// The runner behind the wrappers that are known.
    pub(crate) fn runner_of(&self, step: &Step) -> Option<Started> {
        let words = texts(step);
        match self.core(&words) {
            Core::Runner(started) => Some(started),
            Core::Wrapped => self.named_among(&words),
            Core::Shell | Core::Unknown | Core::Other => None,
        }
    }

    /// The runner that an unknown program names, taking that program for a wrapper.
    pub(crate) fn guess_runner_of(&self, step: &Step) -> Option<Started> {
        let words = texts(step);
        matches!(self.core(&words), Core::Unknown).then(|| self.named_among(&words))?
    }

    /// Whether the command hands its last word to a shell.
    pub(crate) fn starts_shell(&self, step: &Step) -> bool {
        matches!(self.core(&texts(step)), Core::Shell)
    }

    fn named_among(&self, words: &[String]) -> Option<Started> {
        (1..words.len().min(MAX_WORDS)).find_map(|start| match self.core(words.get(start..)?) {
            Core::Runner(started) => Some(started),
            _ => None,
        })
    }

    /// Here a file of the project counts as the tool that it is named after, as `bin/name` does.
    fn core(&self, words: &[String]) -> Core {
        let mut words = Cow::from(words);
        for wrappers in 0..MAX_WRAPPERS {
            let start = words.iter().take_while(|word| assignment(word).is_some()).count();
            let command = words.get(start..).unwrap_or_default();
            let name = command.first().map_or("", |program| program_name(program));
            words = match self.recognise(name, command) {
                Program::Wrapper(inner) | Program::Measures(_, _, inner) => inner.into(),
                Program::Runner { runner, arguments, .. } => {
                    return self.driven(runner, arguments.len()).map_or(Core::Other, Core::Runner);
                }
                Program::Shell { script, .. }
                    if command.last().is_some_and(|last| last == script) =>
                {
                    return Core::Shell;
                }
                Program::TaskOrWrapper(..) | Program::Interpreted(..) | Program::UnclearWrapper => {
                    return Core::Wrapped;
                }
                Program::Inert
                | Program::File(..)
                | Program::UnknownRunner(_)
                | Program::Unknown
                    if wrappers > 0 =>
                {
                    return Core::Wrapped;
                }
                Program::File(..) | Program::UnknownRunner(_) | Program::Unknown => {
                    return Core::Unknown;
                }
                _ => break,
            };
        }
        Core::Other
    }

    fn driven(&self, runner: &'static Runner, arguments: usize) -> Option<Started> {
        let mut toolings = self.toolings.iter();
        let tooling = toolings.find(|it| it.runners.iter().any(|own| ptr::eq(*own, runner)))?;
        runner.select.and(Some(Started { runner, trials: tooling.trials.as_ref()?, arguments }))
    }
}

fn texts(step: &Step) -> Vec<String> {
    step.0.iter().map(|word| word.text.clone()).collect()
}
