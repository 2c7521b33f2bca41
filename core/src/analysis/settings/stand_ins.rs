//! Files that change a run by being there, whatever they say.

use super::project::{Age, Project, Tree};
use super::setting::listed;
use super::vocabulary::Tool;
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::ecosystems::runner_files::RunnerFile;
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role};
use crate::prelude::*;
use crate::rules::Detection;

pub(super) fn judge(project: &Project) -> Vec<Detection> {
    let change = project.change;
    let detection = |file: &ChangedFile| {
        let (code, message) = examine(project, file)?;
        Some(Detection::of_file(code, change.trees, &file.path, message))
    };
    change.files.iter().filter_map(detection).collect()
}

fn examine(project: &Project, file: &ChangedFile) -> Option<(Code, &'static str)> {
    const SHADOWS: (Code, &str) =
        (Code::RunnerOverridden, "this file is loaded in place of the runner, or before it");
    const UNREAD: (Code, &str) =
        (Code::AnalysisInconclusive, "these settings changed, and only a run can tell the effect");
    let change = project.change;
    let is_added = file.kind == ChangeKind::Added;
    if is_in_installed_runner(&file.path) {
        return (file.kind == ChangeKind::Modified)
            .then_some((Code::RunnerOverridden, "the installed runner is edited"));
    }
    let stem = Name::of(&file.path).stem;
    if is_added
        && file.path.parent().name() == b"__mocks__"
        && listed("chai expect vitest supertest", stem)
    {
        return Some((Code::RunnerOverridden, "this mock takes the place of an assertion library"));
    }
    if is_added && shadows_class(change, &file.path) {
        return Some((
            Code::RunnerOverridden,
            "the tests load this class in place of the real one",
        ));
    }
    match RunnerFile::of(&file.path).filter(|_| file.role == Role::Runner)? {
        RunnerFile::PythonStandIn if file.kind == ChangeKind::Deleted => None,
        RunnerFile::PythonStandIn if is_added => {
            is_on_import_path(change, &file.path).then_some(SHADOWS)
        }
        RunnerFile::PythonStandIn => is_on_import_path(change, &file.path).then_some(UNREAD),
        RunnerFile::GoModule if is_added && splits_off_tests(project, &file.path) => Some((
            Code::TestDiscoveryNarrowed,
            "a new module takes this folder's tests out of `./...`",
        )),
        RunnerFile::JunitService | RunnerFile::Opaque => {
            let differs = {
                let [old, new] =
                    Tree::both(change).map(|tree| tree.text(&file.path).unwrap_or_default());
                !old.split_whitespace().eq(new.split_whitespace())
            };
            let is_service = file.path.name().starts_with(b"org.junit.");
            (differs && (is_service || project.has_baseline_code_in(&file.path.parent())))
                .then_some(UNREAD)
        }
        _ => None,
    }
}

fn is_in_installed_runner(path: &ProjectPath) -> bool {
    let mut names = path.names().skip_while(|name| *name != b"node_modules").skip(1);
    let package = names.next().and_then(|name| str::from_utf8(name).ok());
    package.is_some_and(|name| {
        listed(".bin jest jest-cli jest-circus expect vitest @vitest mocha chai ava", name)
    })
}

/// The project's classes come before its libraries on the class path, and the tests' before both.
fn shadows_class(change: &Change, path: &ProjectPath) -> bool {
    const LIBRARIES: &[&str] = &["org/junit/", "org/assertj/", "org/hamcrest/", "org/opentest4j/"];
    let ([before, after], text) = (Tree::both(change), path.text());
    let Some((_, class)) = text.split_once("/java/") else { return false };
    let has_twin = text.rsplit_once("src/test/java/").is_some_and(|(module, class)| {
        after.has(&ProjectPath::from_listing(format!("{module}src/main/java/{class}")))
    });
    // In such a library's own repository, a new class hides nothing.
    let is_foreign = |library: &&str| {
        let is_own = |other: &ProjectPath| other.text().contains(library);
        class.starts_with(library) && !change.trees.all_files(before.side).iter().any(is_own)
    };
    class.ends_with(".java")
        && !class.ends_with("-info.java")
        && (has_twin || LIBRARIES.iter().any(is_foreign))
}

/// Whether Python looks for top-level modules where this one lies.
fn is_on_import_path(change: &Change, path: &ProjectPath) -> bool {
    let [_, after] = Tree::both(change);
    let name = Name::of(path);
    let is_package = name.stem.starts_with("__") || name.extension == "txt";
    let folder = if is_package { path.parent().parent() } else { path.parent() };
    let is_start = folder.is_root() || change.policy.checks.iter().any(|check| check.cwd == folder);
    // pytest puts a test folder that is no package on the path, and installs put `src` there.
    let is_added_to_path = matches!(folder.name(), b"src" | b"tests" | b"test")
        && !after.has(&folder.join("__init__.py"));
    is_start || is_added_to_path
}

fn splits_off_tests(project: &Project, path: &ProjectPath) -> bool {
    let [before, _] = Tree::both(project.change);
    let folder = path.parent();
    let above = core::iter::successors(Some(folder.clone()), |inner| {
        (!inner.is_root()).then(|| inner.parent())
    });
    path.name() == b"go.mod"
        && above.skip(1).any(|outer| before.has(&outer.join("go.mod")))
        && project.files(&folder, Tool::Go).iter().any(|file| file.test == Some(Age::Baseline))
}
