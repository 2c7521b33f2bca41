//! The checks that `ah init` proposes for a `Cargo.toml`.

use super::{MANIFEST, RUNNER};
use crate::base::path::ProjectPath;
use crate::document::policy::{Check, ReportFormat};
use crate::ecosystems::rust::runners::nextest;
use crate::engine::commands::Run;
use crate::engine::runner::{Folder, Grounds, Proposed, Stated, reporting};
use crate::engine::settings::{Patterns, Syntax, Tree, Value, listed};
use crate::prelude::*;

pub(super) fn propose(folder: &Folder, proposed: &mut Proposed) {
    if !folder.has(MANIFEST) || !(folder.path.is_root() || has_tests(folder)) {
        return;
    }
    let manifest = manifest(folder.tree(), &folder.path);
    let is_whole = manifest.get("workspace").is_some_and(|it| it.get("default-members").is_none());
    let arguments = |stated: Option<&Stated>| {
        const KEPT: &str = "--workspace --all --exclude= --all-features --features= -F=";
        let mut arguments = stated.map(|it| it.arguments(folder, KEPT)).unwrap_or_default();
        // It runs the rest of its tests beside servers.
        if folder.stated().any(|it| it.has_servers) && stated.is_some_and(|it| !it.has_servers) {
            arguments
                .extend(stated.into_iter().flat_map(|it| it.arguments(folder, "--lib --bins")));
        }
        if is_whole && !arguments.iter().any(|it| listed("--workspace --all", it)) {
            arguments.insert(0, "--workspace".into());
        }
        arguments
    };
    let cargo_test = |stated: Option<&Stated>| {
        let mut check = folder.check("cargo", &["cargo", "test"]);
        check.argv.extend(arguments(stated));
        let passed = stated.map(|it| it.arguments(folder, "--test-threads= --skip="));
        let passed = passed.filter(|it| !it.is_empty());
        check.argv.extend(passed.into_iter().flat_map(|it| [vec!["--".into()], it].concat()));
        reporting(ReportFormat::Libtest, check)
    };
    for stated in folder.stated_for(&nextest::RUNNER).filter(|it| is_general(&it.run)) {
        proposed.add_stated(nextest(folder, arguments(Some(stated))), stated);
        // nextest runs no doctest.
        let is_doctests = |it: &&Stated| it.run.arguments.iter().any(|word| word == "--doc");
        if let Some((doctests, suite)) =
            folder.stated_for(&RUNNER).find(is_doctests).zip(proposed.suites.last_mut())
        {
            let mut check = folder.check("doctests", &["cargo", "test", "--doc"]);
            check.argv.extend(arguments(Some(doctests)));
            suite.checks.push((reporting(ReportFormat::Libtest, check), doctests.reason()));
        }
    }
    for stated in folder.stated_for(&RUNNER).filter(|it| is_general(&it.run)) {
        proposed.add_stated(cargo_test(Some(stated)), stated);
    }
    proposed.add(Grounds::Usual, cargo_test(None), "there is a Cargo.toml");
    proposed.leaves(folder, &["target"]);
    let ignored = folder.text(".gitignore").is_some_and(|text| text.contains("Cargo.lock"));
    if !folder.has("Cargo.lock") && !ignored {
        proposed.leaves(folder, &["Cargo.lock"]);
    }
}

fn nextest(folder: &Folder, arguments: Vec<String>) -> Check {
    let mut check =
        folder.check("nextest", &["cargo", "nextest", "run", "--message-format=libtest-json"]);
    check.argv.extend(arguments);
    check.env.insert("NEXTEST_EXPERIMENTAL_LIBTEST_JSON".into(), "1".into());
    reporting(ReportFormat::NextestJson, check)
}

/// Whether a run is of the whole project, as anyone can build it. Its features are then worth having.
fn is_general(run: &Run) -> bool {
    const NARROW: &str = "-p --package --doc --test --no-run --no-default-features --manifest-path \
        --ignored miri hack +nightly";
    let is_narrow = |word: &str| listed(NARROW, word.split('=').next().unwrap_or(word));
    !run.line.split(' ').any(is_narrow)
}

fn has_tests(folder: &Folder) -> bool {
    let mut sources = folder.files().filter(|(path, _)| path.name().ends_with(b".rs"));
    sources.any(|(path, _)| folder.read(path).is_some_and(|text| text.contains("test]")))
}

fn manifest(tree: Tree, folder: &ProjectPath) -> Value {
    let parsed = tree.text(&folder.join(MANIFEST)).and_then(|it| Value::from_toml(&it).ok());
    parsed.unwrap_or(Value::List(Vec::new()))
}

/// The packages that a run leaves out, and the `tests` of all if it asks only for other targets.
pub(in super::super) fn passes_over(
    tree: Tree,
    run: &Run,
    files: &[&ProjectPath],
) -> Vec<ProjectPath> {
    let has = |flags| run.arguments.iter().any(|word| listed(flags, word));
    let is_narrow = has("--lib --bins --doc") && !has("--test --tests --all-targets");
    let packages = files.iter().filter(|it| it.name() == MANIFEST.as_bytes()).map(|it| it.parent());
    let left_out = |package: ProjectPath| match package == run.context.folder
        || runs_package(tree, run, &package)
    {
        true => is_narrow.then(|| package.join("tests")),
        false => Some(package),
    };
    packages.filter_map(left_out).collect()
}

fn runs_package(tree: Tree, run: &Run, package: &ProjectPath) -> bool {
    let folder = &run.context.folder;
    let (root, path) = (manifest(tree, folder), format!("/{}", package.seen_from(folder).text()));
    let lists = |key| {
        let listed = root.find(key)?.leaves();
        Some(!listed.is_empty() && Patterns::new(Syntax::Path, &listed)?.matches(&path))
    };
    let has = |flags| run.arguments.iter().any(|word| listed(flags, word));
    let is_member = root.get("workspace").is_some()
        && manifest(tree, package).get("workspace").is_none()
        && lists("workspace.exclude") != Some(true);
    let is_default = lists("workspace.default-members").unwrap_or(root.get("package").is_none());
    has("-p --package --manifest-path") || (is_member && (has("--workspace --all") || is_default))
}
