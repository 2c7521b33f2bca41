//! Code that reads or imports the files of the baseline's tests.

use super::{Awareness, Subject, Trick, is_among, texts};
use crate::analysis::production::Strength;
use crate::analysis::production::edits::{Version, extent};
use crate::base::path::ProjectPath;
use crate::engine::imports::Resolver;
use crate::engine::layout::Folders;
use crate::engine::settings::{Patterns, Syntax, Tree};
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::{Change, Role, Side};
use crate::prelude::*;

/// How many names of files and folders are tried for one call, and how many in one path.
const MAX_STEPS: usize = 16;
const MAX_DEPTH: usize = 6;

pub(super) fn find(subject: &Subject) -> Vec<Awareness> {
    // A program's entry point may offer to run on a sample, which is no part of what is tested.
    if subject.definition.text == "main" {
        return Vec::new();
    }
    let shown = |node| {
        let (strength, path) = imported(subject, node).or_else(|| opened(subject, node))?;
        Some(subject.shows(strength, Trick::Reads(path), extent(node)))
    };
    subject.definition.descendants().filter_map(shown).collect()
}

/// The files that a comment has the compiler put into the program.
pub(super) fn embedded(change: &Change, file: &Version) -> Vec<Awareness> {
    let Some(directive) = file.language().means().embedding else { return Vec::new() };
    let text = &file.source.text;
    let shown = |(at, _)| {
        let code = file.passage(Span { start: at as u32, end: at as u32 });
        let names: Vec<_> = code.text.split(' ').skip(1).map(String::from).collect();
        let (strength, path) = named(change, file, &names)?;
        Some(Awareness { code, strength, trick: Trick::Reads(path) })
    };
    text.match_indices(directive).filter_map(shown).collect()
}

fn imported(subject: &Subject, node: &Node) -> Option<(Strength, ProjectPath)> {
    let language = subject.file.language();
    let module = if node.kind == Kind::Import { &node.text } else { language.required(node)? };
    let from = Resolver::new(subject.change, Side::Before, subject.file.path());
    let inner = language.submodule(module, &node.imported().text);
    let mut paths =
        inner.as_deref().into_iter().chain([module]).filter_map(|it| language.locate(&from, it));
    paths.find(|path| is_of_tests(subject.change, path)).map(|path| (Strength::Plain, path))
}

fn opened<'t>(subject: &Subject<'_, 't>, node: &'t Node) -> Option<(Strength, ProjectPath)> {
    let is_reader = is_among(subject.means.file_readers, node.callee());
    let reached = is_reader.then(|| subject.scope.reach(node))?;
    named(subject.change, subject.file, &texts(&reached, &subject.scope))
}

/// The file or folder of the tests that some of `texts`, joined in their order, lead to.
fn named(change: &Change, file: &Version, texts: &[String]) -> Option<(Strength, ProjectPath)> {
    let steps = texts.iter().flat_map(|text| text.split(['/', '\\']));
    let steps: Vec<_> =
        steps.filter(|it| !matches!(*it, "" | "." | ".." | "**")).take(MAX_STEPS).collect();
    let resources = file.language().means().test_resources;
    let above = file.path().folders_above();
    let starts: Vec<_> =
        above.flat_map(|it| resources.map(|name| it.join(name)).into_iter().chain([it])).collect();
    let runs = (1..=MAX_DEPTH).rev().flat_map(|length| steps.windows(length));
    let places =
        runs.flat_map(|run| starts.iter().map(move |start| (start.join(run.join("/")), run.len())));
    let found = places.filter_map(|(path, length)| match path.name().contains(&b'*') {
        true => matched(change, &path).map(|path| (Strength::Plain, path)),
        false if is_of_tests(change, &path) && baseline(change).has(&path) => {
            Some((Strength::Plain, path))
        }
        // One word, such as `test`, may name a folder anywhere.
        false => is_folder_of_tests(change, &path)
            .then_some((if length > 1 { Strength::Plain } else { Strength::Weak }, path)),
    });
    found.min_by_key(|(strength, _)| core::cmp::Reverse(*strength))
}

fn baseline<'a>(change: &'a Change<'a>) -> Tree<'a> {
    Tree { change, side: Side::Before }
}

/// The first file that a pattern matches, if it matches only the tests' files. One that has no
/// folder of its own is looked for everywhere.
fn matched(change: &Change, pattern: &ProjectPath) -> Option<ProjectPath> {
    let name = String::from_utf8_lossy(pattern.name());
    let patterns = Patterns::new(Syntax::Name, &[name])?;
    let mut files = match pattern.parent() {
        folder if folder.is_root() => change.trees.all_files(Side::Before),
        folder => change.trees.files_in(Side::Before, &folder),
    };
    files.retain(|path| patterns.matches(&format!("/{}", String::from_utf8_lossy(path.name()))));
    let are_all_of_tests = files.iter().all(|path| is_of_tests(change, path));
    files.into_iter().next().filter(|_| are_all_of_tests)
}

fn is_folder_of_tests(change: &Change, folder: &ProjectPath) -> bool {
    is_of_tests(change, &folder.join("a.txt"))
        && !change.trees.files_in(Side::Before, folder).is_empty()
}

/// Helpers outside the tests' folders may be meant for users too.
fn is_of_tests(change: &Change, path: &ProjectPath) -> bool {
    let folders = Folders::of(path);
    match change.layout.role(path) {
        Role::Test | Role::Snapshot => true,
        Role::Support => folders.tests || folders.data,
        _ => false,
    }
}
