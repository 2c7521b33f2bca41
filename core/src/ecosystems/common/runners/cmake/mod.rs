//! CMake, with ctest.

mod edits;
mod lists;

use self::lists::Command;
use crate::base::path::ProjectPath;
use crate::document::policy::{Check, ReportFormat};
use crate::engine::commands::{Program, Run};
use crate::engine::runner::{Folder, Grounds, Proposed, Quirks, Runner, Scratch, reporting};
use crate::engine::settings::{Collects, Tree, listed};
use crate::engine::{Name, Role};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    recognises: |line| line.is("ctest").then(|| Program::tests(&RUNNER, line.arguments)),
    stand_in: edits::sign,
    propose,
    passes_over,
    collects: Some(&Collects { extensions: Some(EXTENSIONS), ..Collects::UNKNOWN }),
    quirks: Quirks { in_scratch, placeholder: edits::placeholder, ..Quirks::NONE },
    ..Runner::named("ctest")
};

const EXTENSIONS: &str = "c cc cpp cxx cu m mm";
const MANIFEST: &str = "CMakeLists.txt";
/// The developer's own build folder has their options, and is left alone.
const BUILD: &str = "cmake-build-ah";

fn propose(folder: &Folder, proposed: &mut Proposed) {
    if !folder.has(MANIFEST) || folder.upwards().skip(1).any(|it| it.has(MANIFEST)) {
        return;
    }
    let lists = folder.files().filter(|(path, _)| path.name() == MANIFEST.as_bytes());
    let texts = lists.filter_map(|(path, _)| folder.read(path));
    let all = Vec::from_iter(texts.flat_map(|it| lists::commands(&it)));
    if !all.iter().any(|it| it.name == "enable_testing" || it.subject() == "CTest") {
        return;
    }
    let switches = test_switches(&lists::commands(&folder.text(MANIFEST).unwrap_or_default()));
    let targets = targets(&all);
    // The folder has git ignore it, and forgets the flags that an earlier run was given.
    let line = format!(
        "mkdir -p {BUILD} && echo '*' > {BUILD}/.gitignore && \
         cmake -S . -B {BUILD} -U CMAKE_BUILD_TYPE -U 'CMAKE_C*_FLAGS*'{switches} && \
         cmake --build {BUILD} --parallel 4{targets} && \
         ctest --test-dir {BUILD} --no-tests=error --output-on-failure --output-junit '{{report}}'"
    );
    let check = reporting(ReportFormat::Junit, folder.check("ctest", &["sh", "-c", &line]));
    // Its test programs have any names, so it is wanted wherever C or C++ is left untested.
    proposed.add(Grounds::Unread, check, &format!("{MANIFEST} has tests for ctest"));
    proposed.leaves(folder, &[BUILD]);
}

/// Turns on each option such as `BUILD_TESTING` or `NAME_ENABLE_TESTS`.
fn test_switches(commands: &[Command]) -> String {
    let is_switch = |name: &&str| {
        let mut words = name.rsplit('_');
        let (last, verb) = (words.next().unwrap_or_default(), words.next());
        matches!(last, "TEST" | "TESTS" | "TESTING")
            && (words.next().is_none()
                || matches!(verb, Some("BUILD" | "ENABLE" | "WITH" | "UNIT")))
    };
    let options = commands.iter().filter(|it| it.name == "option").map(Command::subject);
    options.filter(is_name).filter(is_switch).map(|name| format!(" -D{name}=ON")).collect()
}

fn is_name(name: &&str) -> bool {
    name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it))
}

/// Asks for the test programs that are built only on request.
fn targets(commands: &[Command]) -> String {
    let is_run = |name: &&str| commands.iter().filter_map(Command::test).any(|it| it.1 == *name);
    let apart =
        commands.iter().filter(|it| it.name == "add_executable" && it.has("EXCLUDE_FROM_ALL"));
    let names = Vec::from_iter(apart.map(Command::subject).filter(is_name).filter(is_run));
    if names.is_empty() { String::new() } else { format!(" --target all {}", names.join(" ")) }
}

/// The test files that the build does not name, unless it works out which files to take.
fn passes_over(tree: Tree, _: &Run, files: &[&ProjectPath]) -> Vec<ProjectPath> {
    let is_build =
        |it: &&&ProjectPath| it.name() == MANIFEST.as_bytes() || Name::of(it).extension == "cmake";
    let text: String = files.iter().filter(is_build).filter_map(|it| tree.text(it)).collect();
    let searches = |it: &Command| {
        it.subject().starts_with("GLOB")
            || listed("aux_source_directory foreach function macro", &it.name)
    };
    let is_written_out = !text.is_empty() && !lists::commands(&text).iter().any(searches);
    let tests =
        files.iter().filter(|it| is_written_out && tree.change.layout.role(it) == Role::Test);
    tests.filter(|it| !text.contains(Name::of(it).stem)).map(|&it| it.clone()).collect()
}

/// A build folder holds the absolute path of its sources, so a copy needs one of its own.
fn in_scratch(_: &Scratch, check: &mut Check) {
    for word in &mut check.argv {
        *word = word.replace(&format!(" {BUILD}"), &format!(" {BUILD}-trial"));
    }
}
