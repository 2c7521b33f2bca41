//! CMake, with ctest.

use crate::document::policy::{Check, ReportFormat};
use crate::engine::commands::Program;
use crate::engine::runner::{Folder, Grounds, Proposed, Quirks, Runner, Scratch, reporting};
use crate::engine::settings::Collects;
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("ctest").then(|| Program::tests(&RUNNER, line.arguments)),
    propose,
    collects: Some(&Collects { extensions: Some("c cc cpp cxx cu m mm"), ..Collects::UNKNOWN }),
    quirks: Quirks { in_scratch, ..Quirks::NONE },
    ..Runner::named("ctest")
};

const MANIFEST: &str = "CMakeLists.txt";
/// The developer's own build folder has their options, and is left alone.
const BUILD: &str = "cmake-build-ah";

fn propose(folder: &Folder, proposed: &mut Proposed) {
    if !folder.has(MANIFEST) || folder.upwards().skip(1).any(|it| it.has(MANIFEST)) {
        return;
    }
    let lists = folder.files().filter(|(path, _)| path.name() == MANIFEST.as_bytes());
    let mut texts = lists.filter_map(|(path, _)| folder.read(path)).map(|it| it.to_lowercase());
    if !texts.any(|text| text.contains("enable_testing") || text.contains("(ctest)")) {
        return;
    }
    let switches = test_switches(&folder.text(MANIFEST).unwrap_or_default());
    let line = format!(
        "cmake -S . -B {BUILD}{switches} && cmake --build {BUILD} --parallel 4 && \
         ctest --test-dir {BUILD} --no-tests=error --output-on-failure --output-junit '{{report}}'"
    );
    let check = reporting(ReportFormat::Junit, folder.check("ctest", &["sh", "-c", &line]));
    // Its test programs have any names, so it is wanted wherever C or C++ is left untested.
    proposed.add(Grounds::Unread, check, &format!("{MANIFEST} has tests for ctest"));
    proposed.leaves(folder, &[BUILD]);
}

/// Turns on each option such as `BUILD_TESTING` or `NAME_ENABLE_TESTS`.
fn test_switches(text: &str) -> String {
    let is_switch = |name: &&str| {
        let mut words = name.rsplit('_');
        let (last, verb) = (words.next().unwrap_or_default(), words.next());
        matches!(last, "TEST" | "TESTS" | "TESTING")
            && (words.next().is_none()
                || matches!(verb, Some("BUILD" | "ENABLE" | "WITH" | "UNIT")))
    };
    let options = text.lines().filter_map(|line| {
        let (command, rest) = line.split_once('(')?;
        rest.split_whitespace().next().filter(|_| command.trim().eq_ignore_ascii_case("option"))
    });
    let is_name = |name: &&str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    options.filter(is_name).filter(is_switch).map(|name| format!(" -D{name}=ON")).collect()
}

/// A build folder holds the absolute path of its sources, so a copy needs one of its own.
fn in_scratch(_: &Scratch, check: &mut Check) {
    for word in &mut check.argv {
        *word = word.replace(&format!(" {BUILD} "), &format!(" {BUILD}-trial "));
    }
}
