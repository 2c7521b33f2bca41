//! Shells, the system's wrappers, and the small programs that scripts are made of.

use crate::engine::commands::{CommandLine, Program, Step, only_checks_syntax};
use crate::engine::runner::{Quirks, Runner, RunnerFile};
use crate::engine::settings::listed;
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises,
    owns: Some(|file| matches!(file.extension, "sh" | "bash").then_some(RunnerFile::Script)),
    quirks: Quirks { enters, ..Quirks::NONE },
    ..Runner::named("the shell")
};

pub(super) const INERT: &str = "echo printf true : mkdir touch sleep wait pwd ls cat tee head tail grep sort \
    chmod printenv date which type command [ [[ test local shift read unset ulimit apt-get brew \
    dirname tr wc popd";

fn recognises(line: CommandLine) -> Option<Program> {
    let writes = || {
        line.arguments
            .iter()
            .any(|word| word.starts_with("-i") || listed("-pi -delete -exec", word))
    };
    Some(match (line.name, line.subcommand) {
        ("sh" | "bash" | "zsh" | "dash", _) => shell(line.arguments),
        ("source" | ".", script) => Program::File(script, line.rest),
        // Its first operand is the time limit.
        ("timeout", _) => Program::Wrapper(line.rest.to_vec()),
        ("env" | "time" | "nice" | "sudo" | "xvfb-run", _) => Program::wrapping(line.arguments),
        ("bundle", "exec") => Program::wrapping(line.rest),
        ("diff" | "cmp", _) => Program::Compares(line.arguments),
        // It prints nothing, so it is there for its status.
        ("grep", _) if line.arguments.iter().any(|word| word.starts_with("-q")) => Program::Unknown,
        ("rm", _) => Program::Deletes,
        ("sed" | "perl" | "find", _) if !writes() => Program::Inert,
        ("mv" | "cp" | "sed" | "perl" | "patch" | "truncate" | "find" | "ln", _)
        | ("git", "checkout" | "restore" | "rm" | "apply" | "stash") => Program::Edits,
        ("pre-commit" | "shellcheck" | "codespell", _) => Program::Linter,
        _ if line.is(INERT) => Program::Inert,
        _ => return None,
    })
}

fn shell(arguments: &[String]) -> Program<'_> {
    let is_inline = |word: &String| word.starts_with('-') && word.ends_with('c');
    let is_option =
        |word: &&String| word.starts_with('-') || listed("pipefail errexit noexec", word);
    let options = arguments.iter().take_while(is_option);
    if options.clone().any(|option| only_checks_syntax(option)) {
        return Program::Inert;
    }
    match arguments.iter().position(is_inline) {
        Some(index) => arguments.get(index + 1).map_or(Program::Inert, |script| Program::Shell {
            script,
            stops_on_failure: arguments.iter().any(|word| listed("-e -ec -euc -eu", word)),
        }),
        None => match arguments.get(options.count()..) {
            Some([script, rest @ ..]) => Program::File(script, rest),
            _ => Program::Inert,
        },
    }
}

fn enters(step: &Step) -> Option<&str> {
    let mut words = step.0.iter().skip_while(|word| word.program() != "env").skip(1);
    loop {
        match words.next()?.text.as_str() {
            "-C" | "--chdir" => return Some(&words.next()?.text),
            "-u" | "--unset" => drop(words.next()),
            option if option.starts_with("--chdir=") => return option.strip_prefix("--chdir="),
            option if option.starts_with('-') => {}
            _ => return None,
        }
    }
}
