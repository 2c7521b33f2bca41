//! What a command line starts. Each runner's `recognises` answers in these terms.

use super::{Context, Purpose, Walker};
use crate::engine::runner::Runner;
use crate::engine::settings::{Dialect, listed, look_up};
use crate::prelude::*;

/// A program with its arguments.
#[derive(Clone, Copy)]
pub(crate) struct CommandLine<'a> {
    /// The program, without its folder, extension or `@version`.
    pub(crate) name: &'a str,
    pub(crate) arguments: &'a [String],
    /// The first argument that is no option, or the empty string.
    pub(crate) subcommand: &'a str,
    /// The arguments after that.
    pub(crate) rest: &'a [String],
}

impl<'a> CommandLine<'a> {
    pub(crate) fn new(name: &'a str, arguments: &'a [String]) -> Self {
        let name = name.trim_start_matches('_').split('@').next().unwrap_or(name);
        let operands = after_options(arguments).split_first();
        let (subcommand, rest) =
            operands.map_or(("", &[][..]), |(first, rest)| (first.as_str(), rest));
        Self { name, arguments, subcommand, rest }
    }

    /// Whether the program is one of `names`, which have spaces between them.
    pub(crate) fn is(self, names: &str) -> bool {
        listed(names, self.name)
    }

    pub(crate) fn has(self, argument: &str) -> bool {
        self.arguments.iter().any(|word| word == argument)
    }
}

/// Follows a command into the file that defines it. It gets the command's words, and then the
/// arguments that were recognised among them.
pub(crate) type Follow = fn(&mut Walker, &[String], &[String], &Context);

pub(crate) enum Program<'a> {
    /// Installs, builds or prints.
    Inert,
    /// A linter or a type checker.
    Linter,
    /// `arguments` are the runner's own, and end the command. They are read as settings only if
    /// the purpose is known to be [`Purpose::Tests`].
    Runner {
        runner: &'static Runner,
        purpose: Purpose,
        arguments: &'a [String],
    },
    /// Something that runs tests, to judge by its name.
    UnknownRunner(&'a [String]),
    /// A coverage tool with its own options, and the command that it measures.
    Measures(&'static Dialect, &'a [String], Vec<String>),
    /// Only starts this other command.
    Wrapper(Vec<String>),
    /// A wrapper whose options hide where the command starts, or move it to another folder.
    /// Inspection passes over it.
    UnclearWrapper,
    /// Runs a script or a recipe that a file of the project defines.
    Task(Follow, &'a [String]),
    /// The same, or a program of that name if there is no such script.
    TaskOrWrapper(Follow, &'a [String]),
    /// A shell with the text of a script.
    Shell {
        script: &'a str,
        stops_on_failure: bool,
    },
    /// A file of the project, and its arguments.
    File(&'a str, &'a [String]),
    /// The same, under the interpreter of a language.
    Interpreted(&'a str, &'a [String]),
    /// Fails unless the files that it names are the same.
    Compares(&'a [String]),
    /// Changes the files that it names.
    Edits,
    /// Deletes the files that it names.
    Deletes,
    Unknown,
}

impl<'a> Program<'a> {
    pub(crate) fn tests(runner: &'static Runner, arguments: &'a [String]) -> Self {
        Self::Runner { runner, purpose: Purpose::Tests, arguments }
    }

    /// A wrapper of the command that follows the options at the start of `words`.
    pub(crate) fn wrapping(words: &[String]) -> Self {
        Self::Wrapper(after_options(words).to_vec())
    }
}

/// Options that take a value in most wrappers which have them.
const WRAPPER_OPTIONS: &str = "-p --package --project --env-file -u -e -n -k -s";

/// What follows a wrapper's own options.
pub(crate) fn after_options(words: &[String]) -> &[String] {
    after_options_with("", words)
}

/// The same, for a wrapper whose options in `valued` take a value too.
pub(crate) fn after_options_with<'a>(valued: &str, mut words: &'a [String]) -> &'a [String] {
    while let [option, rest @ ..] = words
        && option.starts_with(['-', '+'])
    {
        let takes_value = listed(WRAPPER_OPTIONS, option) || listed(valued, option);
        words = rest.get(usize::from(takes_value)..).unwrap_or_default();
    }
    words
}

/// Splits a tool's own options from what follows them.
pub(crate) fn own_options<'a>(
    dialect: &Dialect,
    words: &'a [String],
) -> (&'a [String], &'a [String]) {
    let mut count = 0;
    while let Some(option) = words.get(count).filter(|word| word.starts_with('-')) {
        let value_follows = !option.contains('=') && look_up(dialect, option).takes_value;
        count += 1 + usize::from(value_follows && option != "--");
    }
    words.split_at_checked(count).unwrap_or((words, &[]))
}
