//! What a folder shows of how its Python is tested, and of the interpreter to test it with.

use crate::document::policy::Check;
use crate::engine::runner::{Folder, Proposed};
use crate::prelude::*;

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile"];

const LEFT_BEHIND: &[&str] = &[
    "**/__pycache__",
    "**/.pytest_cache",
    ".coverage",
    ".coverage.*",
    ".hypothesis",
    "**/*.egg-info",
];

pub(super) enum Signs<'a> {
    /// This file names pytest, or is one of its own.
    OfPytest(&'a str),
    /// Only test files, in this folder.
    Tests(Folder<'a>),
}

pub(super) fn signs<'a>(folder: &'a Folder) -> Option<Signs<'a>> {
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
        return None;
    }
    let mentions = |name: &&&String| folder.text(name).is_some_and(|text| text.contains("pytest"));
    let mention = || manifests.iter().find(mentions).map(|name| name.as_str());
    let file = configured.or_else(|| mention().filter(|_| !is_other || tests(folder).is_some()));
    file.map(Signs::OfPytest).or_else(|| tests(folder).map(Signs::Tests))
}

/// Adds `check`, with the project's interpreter before its words.
pub(super) fn propose(folder: &Folder, mut check: Check, reason: &str, proposed: &mut Proposed) {
    check.argv.splice(..0, interpreter(folder));
    proposed.add(check, reason);
    proposed.leaves(folder, LEFT_BEHIND);
    for (name, _) in environments(folder) {
        proposed.leaves(folder, &[name]);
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

pub(super) fn uses_only_unittest(tests: &Folder) -> bool {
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
