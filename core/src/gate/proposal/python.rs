//! Python projects.

use super::{Folder, Found, report};
use crate::document::policy::{Check, ReportFormat};
use crate::prelude::*;

/// `python -m unittest` writes no report, so this runs it and writes TAP to its first argument.
pub(super) const UNITTEST_WITH_TAP: &str = "\
import os, sys, unittest
sys.path[0] = os.getcwd()
tap = open(sys.argv.pop(1), 'w', encoding='utf-8')
class Result(unittest.TextTestResult):
    ran = []
    def startTest(self, test):
        self.ran.append(test.id())
        super().startTest(test)
    def stopTestRun(self):
        name = lambda test: getattr(test, 'test_case', test).id()
        failed = {name(test) for test, _ in self.failures + self.errors}
        skipped = {name(test) for test, _ in self.skipped + self.expectedFailures}
        tests = sorted({*self.ran, *failed, *skipped})
        for test in tests:
            print('not ok -' if test in failed else 'ok -', test, '# SKIP' * (test in skipped), file=tap)
        print(f'1..{len(tests)}', file=tap, flush=True)
unittest.TextTestRunner.resultclass = Result
unittest.main(None)";

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile"];

const LEFT_BEHIND: &[&str] = &[
    "**/__pycache__",
    "**/.pytest_cache",
    ".coverage",
    ".coverage.*",
    ".hypothesis",
    "**/*.egg-info",
];

pub(super) fn detect(folder: &Folder, found: &mut Found) {
    let is_manifest = |name: &&String| {
        MANIFESTS.contains(&name.as_str())
            || (name.contains("requirements") && name.ends_with(".txt"))
    };
    let manifests: Vec<_> = folder.names.iter().filter(is_manifest).collect();
    let is_other =
        ["Cargo.toml", "go.mod", "package.json", "pom.xml"].iter().any(|name| folder.has(name));
    let configured = ["pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"];
    let configured = configured.into_iter().find(|name| folder.has(name));
    if is_other && manifests.is_empty() && configured.is_none() {
        return;
    }
    let mentions = |name: &&&String| folder.text(name).is_some_and(|text| text.contains("pytest"));
    let mention = || manifests.iter().find(mentions).map(|name| name.as_str());
    let sign = configured.or_else(|| mention().filter(|_| !is_other || tests(folder).is_some()));
    let (check, reason) = match (sign, sign.is_none().then(|| tests(folder)).flatten()) {
        (Some(file), _) => (pytest(folder), format!("{file} points to pytest")),
        (None, Some(tests)) if uses_only_unittest(&tests) => {
            (unittest(folder, &tests), "the tests use unittest, and nothing names pytest".into())
        }
        (None, Some(_)) => (pytest(folder), "there are test files for pytest".into()),
        (None, None) => return,
    };
    found.add(check, &reason);
    found.leaves(folder, LEFT_BEHIND);
    for (name, _) in environments(folder) {
        found.leaves(folder, &[name]);
    }
}

fn is_test_file(name: &&String) -> bool {
    name.strip_suffix(".py").is_some_and(|stem| {
        stem.starts_with("test_") || stem.ends_with("_test") || ["test", "tests"].contains(&stem)
    })
}

/// The first of the usual places that holds test files.
fn tests<'a>(folder: &Folder<'a>) -> Option<Folder<'a>> {
    let holds_tests = |folder: &Folder| folder.names.iter().any(|name| is_test_file(&name));
    let usual = |folder: &Folder<'a>| {
        ["tests", "test", "testing"].into_iter().filter(|name| folder.has(name)).find_map(|name| {
            let tests = folder.enter(name);
            if holds_tests(&tests) { Some(tests) } else { tests.subfolders().find(holds_tests) }
        })
    };
    let in_package = |package: Folder<'a>| {
        package.has("__init__.py").then(|| usual(&package).or(Some(package).filter(holds_tests)))?
    };
    usual(folder)
        .or_else(|| holds_tests(folder).then(|| folder.enter("")))
        .or_else(|| folder.subfolders().find_map(in_package))
}

fn uses_only_unittest(tests: &Folder) -> bool {
    let plain = |text: String| {
        text.contains("unittest") && !text.contains("pytest") && !text.contains("\ndef test")
    };
    let mut sample = tests.names.iter().filter(is_test_file).take(8);
    !tests.has("conftest.py") && sample.all(|name| tests.text(name).is_some_and(plain))
}

/// The virtual environments in `folder`, each with the text of its `pyvenv.cfg`.
fn environments(folder: &Folder) -> impl Iterator<Item = (&'static str, String)> {
    let configuration = |name| Some((name, folder.text(&format!("{name}/pyvenv.cfg"))?));
    [".venv", "venv"].into_iter().filter_map(configuration)
}

fn interpreter(folder: &Folder) -> Vec<String> {
    // `uv run` makes a `.venv`, which must not change what is proposed next time.
    let not_from_uv = |(_, configuration): &(_, String)| {
        !folder.has("uv.lock") || !configuration.contains("\nuv = ")
    };
    let command = match environments(folder).find(not_from_uv) {
        Some((name, _)) if folder.enter(name).has("Scripts") => {
            format!("{name}/Scripts/python.exe")
        }
        Some((name, _)) => format!("{name}/bin/python"),
        None if folder.has("uv.lock") => "uv run --frozen python".into(),
        None if folder.has("poetry.lock") => "poetry run python".into(),
        None => "python3".into(),
    };
    command.split(' ').map(String::from).collect()
}

fn python(folder: &Folder, name: &str, arguments: &[&str], format: ReportFormat) -> Check {
    let mut check = folder.check(name, arguments);
    check.argv.splice(..0, interpreter(folder));
    Check { report: report(format), ..check }
}

fn pytest(folder: &Folder) -> Check {
    python(folder, "pytest", &["-m", "pytest", "--junitxml={report}"], ReportFormat::Junit)
}

fn unittest(folder: &Folder, tests: &Folder) -> Check {
    let start = String::from_utf8_lossy(tests.path.below(&folder.path).unwrap_or_default());
    let mut arguments = vec!["-c", UNITTEST_WITH_TAP, "{report}", "discover"];
    // Discovery enters only packages.
    if !start.is_empty() && !tests.has("__init__.py") {
        arguments.extend(["-s", &start]);
    }
    if tests.names.iter().any(|name| name.ends_with("_test.py")) {
        arguments.extend(["-p", "*test*.py"]);
    }
    python(folder, "unittest", &arguments, ReportFormat::Tap)
}
