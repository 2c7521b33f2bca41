//! The checks that `ah init` proposes for a `go.mod` or a `go.work`.

use super::go_test::SETTINGS;
use crate::base::path::ProjectPath;
use crate::document::policy::ReportFormat;
use crate::engine::commands::Run;
use crate::engine::runner::{Folder, Grounds, Proposed, names_end_to_end, reporting};
use crate::engine::settings::Tree;
use crate::prelude::*;

pub(super) fn propose(folder: &Folder, proposed: &mut Proposed) {
    const KEPT: &str = "-tags= -short -p= -parallel= -timeout= -skip= @";
    let Some(manifest) = folder.first_of("go.work go.mod") else { return };
    let all = match folder.text("go.work") {
        Some(workspace) => modules(&workspace).map(|path| format!("{path}/...")).collect(),
        None => packages(folder, "."),
    };
    let check = |mut arguments: Vec<String>| {
        if !arguments.iter().any(|word| word.starts_with('.')) {
            arguments.retain(|word| !folder.has(word));
            arguments.extend(all.iter().cloned());
        }
        // Without `-count`, go may repeat an earlier result, judging data files by their times.
        let mut check = folder.check("go", &["go", "test", "-json", "-count=1"]);
        check.argv.extend(arguments);
        reporting(ReportFormat::GoTestJson, check)
    };
    let is_whole = |run: &Run| {
        let picks =
            |it: &String| ["-run", "-bench", "-fuzz"].iter().any(|flag| it.starts_with(flag));
        run.options.dialect == &SETTINGS && !run.arguments.iter().any(picks)
    };
    for stated in folder.stated().filter(|it| is_whole(&it.run)) {
        proposed.add_stated(check(stated.arguments(folder, KEPT)), stated);
    }
    proposed.add(Grounds::Usual, check(Vec::new()), &format!("there is a {manifest}"));
}

/// The folders that a `go.work` uses, from its own.
fn modules(workspace: &str) -> impl Iterator<Item = &str> {
    workspace.lines().filter_map(|line| {
        let mut words = line.split([' ', '\t', '(', ')', '"']).filter(|word| !word.is_empty());
        let path = words.find(|&word| word != "use").filter(|word| word.starts_with('.'))?;
        (!path.starts_with("..")).then(|| path.trim_end_matches('/'))
    })
}

/// Patterns for the packages in `folder`, which is spelled `path`, but for end-to-end tests.
fn packages(folder: &Folder, path: &str) -> Vec<String> {
    let is_in_the_way = |test: &ProjectPath| {
        let is_tagged = || folder.read(test).is_some_and(|text| text.contains("//go:build"));
        let is_own = |it: Folder| it.path == folder.path || !it.has("go.mod");
        test.parent().seen_from(&folder.path).names().any(names_end_to_end)
            && folder
                .open(test.parent())
                .upwards()
                .take_while(|it| it.path.is_within(&folder.path))
                .all(is_own)
            && !is_tagged()
    };
    if !folder.tests("go").any(is_in_the_way) {
        return vec![format!("{path}/...")];
    }
    let has_tests = |it: &Folder| it.tests("go").next().is_some() && !it.has("go.mod");
    let inner = folder.subfolders().filter(|it| has_tests(it) && !names_end_to_end(it.path.name()));
    let below =
        |it: Folder| packages(&it, &format!("{path}/{}", String::from_utf8_lossy(it.path.name())));
    let own = folder.names.iter().any(|name| name.ends_with("_test.go")).then(|| path.into());
    own.into_iter().chain(inner.flat_map(below)).collect()
}

/// A run goes into another module only if a `go.work` uses that.
pub(super) fn other_modules(tree: Tree, run: &Run, files: &[&ProjectPath]) -> Vec<ProjectPath> {
    let folder = &run.context.folder;
    let workspace = tree.text(&folder.join("go.work")).unwrap_or_default();
    let used: Vec<_> = modules(&workspace).filter_map(|path| folder.resolve(path)).collect();
    let all = files.iter().filter(|path| path.name() == b"go.mod").map(|path| path.parent());
    all.filter(|module| module != folder && !used.contains(module)).collect()
}
