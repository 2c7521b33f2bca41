//! `ruby` itself, Bundler, and the linters.

use crate::engine::commands::{CommandLine, Program, after_options_with};
use crate::engine::runner::{Quirks, Runner};
use crate::engine::settings::listed;

const LINTERS: &str = "rubocop standardrb reek brakeman srb steep";

pub(super) static RUNNER: Runner = Runner {
    recognises,
    quirks: Quirks {
        only_checks_style: |step| step.0.iter().take(3).any(|it| listed(LINTERS, it.program())),
        ..Quirks::NONE
    },
    ..Runner::named("Ruby")
};

fn recognises(line: CommandLine) -> Option<Program> {
    Some(match (line.name, line.subcommand) {
        ("bundle" | "bundler" | "rbenv", "exec") => Program::wrapping(line.rest),
        ("bundle" | "bundler" | "gem", _) => Program::Inert,
        _ if line.is(LINTERS) => Program::Linter,
        _ if !is_ruby(line) => return None,
        _ if line.has("-e") => Program::Unknown,
        _ => match after_options_with("-I -r", line.arguments) {
            [] => Program::Inert,
            command if line.has("-S") => Program::Wrapper(command.to_vec()),
            [script, rest @ ..] => Program::Interpreted(script, rest),
        },
    })
}

pub(super) fn is_ruby(line: CommandLine) -> bool {
    listed("ruby jruby", line.name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
}
