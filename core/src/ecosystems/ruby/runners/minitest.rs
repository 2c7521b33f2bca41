//! minitest, alone or under Rails.

use super::interpreter::is_ruby;
use super::project::{self, Library};
use super::rakefile::{self, TestFiles};
use super::{canary, with_minitest};
use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::ecosystems::common::runners::VARIABLES;
use crate::engine::Name;
use crate::engine::commands::{CommandLine, Program, Step};
use crate::engine::runner::{Folder, Grounds, Proposed, Quirks, Request, Runner, reporting};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{Collects, Dialect, Options, Settings, Syntax, Table, options};
use crate::engine::syntax::words;
use crate::prelude::*;

/// The commands that write no report.
pub(super) static RUNNER: Runner = Runner {
    recognises: |line| match (line.name, line.subcommand) {
        ("minitest", _) => Some(Program::tests(&RUNNER, line.arguments)),
        ("rails", "test" | "t") => Some(Program::tests(&RUNNER, line.rest)),
        _ => None,
    },
    settings: Some(&SETTINGS),
    ..Runner::named("minitest")
};

/// The same under [`SCRIPT`], as `ah init` proposes it.
pub(super) static WITH_REPORT: Runner = Runner {
    recognises: recognises_script,
    settings: Some(&SETTINGS),
    propose,
    select: Some(select),
    selects_cheaply: true,
    canary: canary::for_minitest,
    quirks: Quirks { other_titles, ..Quirks::NONE },
    ..Runner::named("minitest")
};

const SCRIPT: &str = include_str!("minitest.rb");

/// Puts in the module that writes a report to `path`. A policy holds each script whole.
pub(super) fn with_reporter(script: &str) -> String {
    script.replace("# reporter.rb\n", include_str!("reporter.rb"))
}

pub(super) static SETTINGS: Dialect = Dialect {
    options: Options { record_variable, ..Options::USUAL },
    collects: Collects::new("rb", &["**/{*_test,test_*,*_spec,spec_*}.rb"]),
    ..Dialect::new("minitest", &[VOCABULARY, VARIABLES])
};

const VOCABULARY: Table = &[
    (Selects(Syntax::Path), "@|$TEST"),
    (Excludes(Syntax::Path), "without"),
    (Filter, "name|n|include|i|$N exclude|e|$X"),
    (Skips, "help|h"),
    (Harmless, "verbose|v seed|s= pride|p quiet|q show-skips no-plugins backtrace|b fail-fast|f"),
    (Harmless, "color|c defer-output|d warnings|w profile"),
];

fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "TESTOPTS" | "TESTOPT" | "A" => options::read(&options::split(value), settings),
        _ => options::record_variable(name, value, settings),
    }
}

/// A policy keeps the version of the script that it was written with. All have the same first line.
fn recognises_script(line: CommandLine) -> Option<Program> {
    let start = SCRIPT.lines().next().filter(|_| is_ruby(line))?;
    let at = line.arguments.iter().position(|word| word.starts_with(start))?;
    Some(Program::tests(&WITH_REPORT, line.arguments.get(at + 2..)?))
}

fn propose(folder: &Folder, proposed: &mut Proposed) {
    let has = |library| {
        ["test", "tests", "spec", ""]
            .into_iter()
            .find(|it| project::library(folder, it) == Some(library))
    };
    let add = |check, reason, proposed: &mut Proposed| {
        let check = project::bundled(folder, check, proposed);
        // RSpec may be there too, and neither stands for the other.
        proposed.add(Grounds::Further, check, reason);
    };
    let Some(place) = has(Library::Minitest) else {
        if has(Library::TestUnit).is_some() && folder.has("Rakefile") {
            add(folder.check("rake", &["rake", "test"]), "the tests use test-unit", proposed);
        }
        return;
    };
    if folder.lists("bin/rails") && folder.lists("config/application.rb") {
        let check = with_minitest::check(folder, "rails", &["bin/rails", "test"]);
        return add(check, "it is a Rails application with tests for minitest", proposed);
    }
    let rakefile = folder.text("Rakefile").unwrap_or_default();
    let (files, reason) = match rakefile::test_files(&rakefile) {
        Some(files) => (files, "the Rakefile names these tests for minitest"),
        None if rakefile::tasks(&rakefile).is_some_and(|tasks| tasks.contains_key("test")) => {
            let check = with_minitest::check(folder, "rake", &["rake", "test"]);
            return add(check, "the Rakefile has a `test` task for minitest", proposed);
        }
        None => (usual_files(folder, place), "there are tests for minitest"),
    };
    let folders = ["lib", place].into_iter().chain(files.load_path.iter().map(String::as_str));
    let mut argv = vec!["ruby".to_owned()];
    for flag in folders.filter(|it| !it.is_empty()).map(|it| format!("-I{it}")) {
        argv.extend(Some(flag).filter(|it| !argv.contains(it)));
    }
    argv.extend(["-e".into(), with_reporter(SCRIPT), "{report}".into()]);
    argv.extend(files.arguments());
    add(reporting(ReportFormat::Junit, folder.check("minitest", &argv)), reason, proposed);
}

/// Like Rails, it leaves out sample projects, and the tests that need a browser.
fn usual_files(folder: &Folder, place: &str) -> TestFiles {
    const NAMES: &str = "{*_test,test_*,*_spec,spec_*}.rb";
    if place.is_empty() {
        return TestFiles { patterns: vec![NAMES.into()], ..TestFiles::default() };
    }
    let tests = folder.enter(place);
    let is_rails = tests.has("application_system_test_case.rb");
    let asides = ["fixtures", "dummy"].into_iter().chain(is_rails.then_some("system"));
    TestFiles {
        patterns: vec![format!("{place}/**/{NAMES}")],
        without: asides.filter(|it| tests.has(it)).map(|it| format!("{place}/{it}/**/*")).collect(),
        ..TestFiles::default()
    }
}

fn select(request: &Request, arguments: &mut Step) {
    request.name_files(arguments);
    // The script takes its files first.
    let is_file = |text: &str| !text.starts_with('-') && text.ends_with(".rb");
    arguments.0.sort_by_key(|word| !is_file(&word.text));
    if let Some(pattern) = request.name_pattern() {
        arguments.append(&[format!("--name=/{}/", pattern.replace(' ', "[ _]*"))]);
    }
}

/// The names that Rails and shoulda give the methods of their tests.
fn other_titles(path: &ProjectPath, name: &str, source: &str) -> Vec<String> {
    match words(source).next().filter(|_| Name::of(path).extension == "rb") {
        Some("test") => vec![format!("test_{}", Vec::from_iter(name.split_whitespace()).join("_"))],
        Some("should") => vec![format!("${{}}should {name}.${{}}")],
        _ => Vec::new(),
    }
}
