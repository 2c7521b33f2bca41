//! `rake test` and `rails test`, under a script that has the minitest which they start write a report.

use super::interpreter::is_ruby;
use super::{canary, minitest};
use crate::document::policy::{Check, ReportFormat};
use crate::engine::commands::{CommandLine, Program, Purpose, Step, program_name};
use crate::engine::runner::{Folder, Request, Runner, reporting};
use crate::engine::settings::Collects;
use crate::prelude::*;

pub(super) static RAILS: Runner = Runner {
    recognises: |line| match command(line)? {
        [program, _, arguments @ ..] if program_name(program) == "rails" => {
            Some(Program::tests(&RAILS, arguments))
        }
        _ => None,
    },
    settings: Some(&minitest::SETTINGS),
    // Rails leaves out the tests that need a browser, and the application of an engine's tests.
    collects: Some(&Collects {
        passes_over: ("", &["system", "dummy"]),
        ..Collects::new("rb", &["test/**/*_test.rb"])
    }),
    select: Some(select_for_rails),
    canary: canary::for_minitest,
    ..Runner::named("minitest")
};

/// The Rakefile is guarded for its own sake, so inspection does not read these arguments.
pub(super) static RAKE: Runner = Runner {
    recognises: |line| {
        Some(Program::Runner {
            runner: &RAKE,
            purpose: Purpose::Unknown,
            arguments: command(line)?,
        })
    },
    collects: Some(&Collects { extensions: Some("rb"), ..Collects::UNKNOWN }),
    select: Some(select_for_rake),
    canary: canary::for_minitest,
    ..Runner::named("minitest")
};

const SCRIPT: &str = include_str!("with_minitest.rb");

pub(super) fn check(folder: &Folder, name: &str, command: &[&str]) -> Check {
    let script = minitest::with_reporter(SCRIPT);
    let argv = [&["ruby", "-e", &script, "{report}"], command].concat();
    reporting(ReportFormat::Junit, folder.check(name, &argv))
}

/// A policy keeps the version of the script that it was written with. All have the same first line.
fn command(line: CommandLine<'_>) -> Option<&[String]> {
    let start = SCRIPT.lines().next().filter(|_| is_ruby(line))?;
    let at = line.arguments.iter().position(|word| word.starts_with(start))?;
    line.arguments.get(at + 2..)
}

fn select_for_rails(request: &Request, arguments: &mut Step) {
    arguments.remove(&["-f", "--fail-fast"]);
    request.name_files(arguments);
}

/// `TEST` is one pattern. A task that does not read it runs all of its files.
fn select_for_rake(request: &Request, arguments: &mut Step) {
    let files = request.relative(&request.selection.files);
    let is_plain =
        |file: &String| file.chars().all(|it| it.is_alphanumeric() || "./_-".contains(it));
    if !files.is_empty() && request.selection.unsure.is_empty() && files.iter().all(is_plain) {
        arguments.append(&[format!("TEST={{{}}}", files.join(","))]);
    }
}
