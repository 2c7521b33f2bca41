//! `bun test`. As a package manager, Bun is with npm.

use super::configuration::EXTENSIONS;
use super::{canary, node};
use crate::document::policy::ReportFormat;
use crate::engine::commands::{Program, Step};
use crate::engine::runner::{
    Folder, Grounds, Planted, Planting, Proposed, ReportFlags, Request, Runner, RunnerFile,
    reporting,
};
use crate::engine::settings::Collects;
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| {
        (line.is("bun") && line.subcommand == "test").then(|| Program::tests(&RUNNER, line.rest))
    },
    owns: Some(|file| (file.whole == "bunfig.toml").then_some(RunnerFile::Settings)),
    settings: Some(&node::SETTINGS),
    propose,
    collects: Some(&Collects::new(EXTENSIONS, &["**/*[._]test.*", "**/*[._]spec.*"])),
    report_flags: Some(|_| ReportFlags::new(ReportFormat::Junit, REPORT_FLAGS)),
    select: Some(select),
    selects_cheaply: true,
    canary,
    ..Runner::named("Bun")
};

const REPORT_FLAGS: &[&str] = &["--reporter=junit", "--reporter-outfile={report}"];

/// For a project that has no script for it.
fn propose(folder: &Folder, proposed: &mut Proposed) {
    let check = |arguments: Vec<String>| {
        let mut check = folder.check("bun", &[&["bun", "test"], REPORT_FLAGS].concat());
        check.argv.extend(arguments);
        reporting(ReportFormat::Junit, check)
    };
    for stated in folder.stated_for(&RUNNER).filter(|it| it.run.context.tasks.is_empty()) {
        proposed.add_stated(check(stated.arguments(folder, "--preload= --timeout= @")), stated);
    }
    let is_for_bun = |path| folder.read(path).is_some_and(|text| text.contains("bun:test"));
    if let Some(file) = folder.first_of("bun.lock bun.lockb bunfig.toml")
        && folder.tests(EXTENSIONS).take(16).any(is_for_bun)
    {
        proposed.add(Grounds::Further, check(Vec::new()), &format!("there is a {file}"));
    }
    proposed.leaves(folder, &["**/node_modules"]);
}

fn select(request: &Request, arguments: &mut Step) {
    arguments.remove(&["--bail", "--coverage"]);
    if let Some(pattern) = request.name_pattern() {
        arguments.append(&[format!("--test-name-pattern={pattern}")]);
    }
    request.name_files(arguments);
}

/// A file that imports from `bun:test` gets no globals, so `require` serves every kind.
fn canary(planting: &Planting) -> Option<Planted> {
    let name = planting.name;
    canary::plant(planting, |tests| format!("const {name} = require('bun:test').test; {tests}"))
}
