//! The `inputs` of the checks of Python projects that lie side by side, as in a workspace of uv.
//!
//! In a shared environment, a project can import another without saying so in its manifest. So any
//! word counts that is the name of another's module, distribution or folder.

use super::project::is_python_check;
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::engine::layout::Folders;
use crate::engine::runner::{Folder, Members, Reading};
use crate::engine::settings::{Value, listed};
use crate::engine::syntax::is_word_letter;
use crate::prelude::*;

const MANIFEST: &str = "pyproject.toml";

static READING: Reading = Reading {
    reads: |extension| listed("py pyi pyx toml cfg ini txt sh yml yaml", extension),
    is_loaded_above: |name| name.whole == "conftest.py",
    names: |word| word.split(|it| !is_word_letter(it) && it != '-').collect(),
    path: |word| word,
};

pub(super) fn complete(root: &Folder, checks: &mut Vec<(Check, String)>) {
    if !root.path.is_root() {
        return;
    }
    let is_outermost = |it: &Folder| {
        !it.upwards().skip(1).any(|above| !above.path.is_root() && above.has(MANIFEST))
    };
    let all = Vec::from_iter(root.descendants().filter(|it| it.has(MANIFEST) && is_outermost(it)));
    let own_names = |member: &Folder| {
        let folder = String::from_utf8_lossy(member.path.name()).into_owned();
        let names = modules(member).map(|(name, _)| name).chain(distribution(member));
        Vec::from_iter(names.chain([folder]).map(|name| (name, member.path.clone())))
    };
    let is_shared = |(_, path): &(_, ProjectPath)| !all.iter().any(|it| it.path.is_within(path));
    let names = all.iter().flat_map(own_names).chain(modules(root).filter(is_shared));
    let mut members = Members::new(root, &READING, all.iter().map(|it| it.path.clone()), names);
    // A plugin is loaded without being named.
    let is_plugin = |it: &&Folder| {
        it.text(MANIFEST).is_some_and(|it| it.contains("entry-points") || it.contains(".plugins"))
    };
    let plugins = Vec::from_iter(all.iter().filter(is_plugin).map(|it| it.path.clone()));
    for (check, _) in checks {
        if is_python_check(check) && all.iter().any(|member| member.path == check.cwd) {
            check.inputs = members.inputs(&check.cwd, &plugins).unwrap_or_default();
        }
    }
}

/// What can be imported from a project, by its name and its path.
fn modules<'a>(project: &Folder<'a>) -> impl Iterator<Item = (String, ProjectPath)> + use<'a> {
    let inside = |home: Folder<'a>| {
        home.names.iter().filter_map(move |name| {
            let it = home.enter(name);
            let is_package = it.files().any(|(path, _)| path.name().ends_with(b".py"))
                && !Folders::of(&it.path.join("file")).tests
                && !listed(SOURCES, name);
            let module = name.strip_suffix(".py").filter(|it| !listed("conftest setup", it));
            Some((module.or(is_package.then_some(name))?.into(), it.path))
        })
    };
    let homes = Vec::from_iter(SOURCES.split(' ').map(|name| project.enter(name)));
    homes.into_iter().chain([project.clone()]).flat_map(inside)
}

/// Folders that hold packages, and are none themselves.
const SOURCES: &str = "src lib python";

/// Its name, as other manifests may spell it.
fn distribution(project: &Folder) -> Vec<String> {
    let manifest = project.text(MANIFEST).and_then(|text| Value::from_toml(&text).ok());
    let names = manifest.iter().flat_map(|it| [it.at("project.name"), it.at("tool.poetry.name")]);
    let names = names.map(Value::text).filter(|name| !name.is_empty());
    names.flat_map(|name| [name.replace('_', "-"), name.replace('-', "_")]).collect()
}
