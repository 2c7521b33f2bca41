//! A package's place among others: its workspace, its package manager, and what must be built.

use super::package::{Package, Workspaces};
use crate::base::path::ProjectPath;
use crate::ecosystems::javascript::runners::configuration::EXTENSIONS;
use crate::engine::runner::{Folder, names_build};
use crate::engine::settings::{Patterns, Syntax, Value, listed};
use crate::prelude::*;

const LOCK_FILES: &str = "pnpm-lock.yaml yarn.lock bun.lock bun.lockb package-lock.json";
/// So many test files are read to see whether they load what a build makes.
const SAMPLE: usize = 200;

pub(super) struct Workspace<'a> {
    pub(super) root: Folder<'a>,
    patterns: Patterns,
}

impl<'a> Workspace<'a> {
    pub(super) fn at(root: Folder<'a>) -> Option<Self> {
        root.first_of("package.json pnpm-workspace.yaml")?;
        let listed = |file, parse: fn(&str) -> Result<Value, String>| {
            Some(parse(&root.text(file)?).ok()?.get("packages")?.leaves())
        };
        let globs = listed("pnpm-workspace.yaml", Value::from_yaml)
            .or_else(|| match Package::of(&root)?.workspaces? {
                Workspaces::Listed(packages) | Workspaces::Nested { packages } => Some(packages),
            })
            .or_else(|| listed("lerna.json", Value::from_json))
            .filter(|globs| !globs.is_empty())?;
        // A pattern names a member's own folder, and none below it.
        let manifest = |glob: &String| format!("{}/package.json", glob.trim_end_matches('/'));
        let patterns = Patterns::new(Syntax::Path, &Vec::from_iter(globs.iter().map(manifest)))?;
        Some(Self { root, patterns })
    }

    /// The nearest one that `folder` lies in, be it a member or not.
    pub(super) fn around(folder: &Folder<'a>) -> Option<Self> {
        folder.upwards().skip(1).find_map(Self::at)
    }

    pub(super) fn has(&self, folder: &Folder) -> bool {
        let inside = folder.path.seen_from(&self.root.path);
        folder.has("package.json")
            && self.patterns.matches(&format!("/{}/package.json", inside.text()))
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (Folder<'a>, Package)> {
        let folders = self.root.descendants().filter(|folder| self.has(folder));
        folders.filter_map(|folder| Some((folder.clone(), Package::of(&folder)?)))
    }

    /// The command that builds all members, if their tests load one another's output.
    pub(super) fn build(&self) -> Option<Vec<&'static str>> {
        let (root, members) = (&self.root, Vec::from_iter(self.members()));
        let package = Package::of(root).unwrap_or_default();
        let is_needed = used_by_tests(&package, &members).any(|(at, it)| ships_output(at, it));
        let tasks = root.text("turbo.json").and_then(|it| Value::from_json(&it).ok());
        let needs = tasks.iter().flat_map(|it| [it.at("tasks.test"), it.at("pipeline.test")]);
        let is_stated =
            needs.flat_map(Value::leaves).any(|it| it.starts_with("dependsOn") && names_build(&it))
                || members.iter().any(|(folder, it)| is_built_first(folder, it));
        (is_needed && (is_stated || is_built_first(root, &package) || !root.has_pipeline()))
            .then_some(())?;
        match (manager(root), build_script(&package)) {
            (manager, Some(script)) => Some(vec![manager, "run", script]),
            ("pnpm", None) => Some(vec!["pnpm", "--recursive", "run", "build"]),
            ("npm", None) => Some(vec!["npm", "run", "build", "--workspaces", "--if-present"]),
            _ => None,
        }
    }
}

/// The members on which the root or a member with tests depends, be it through others.
fn used_by_tests<'m, 'a>(
    root: &'m Package,
    members: &'m [(Folder<'a>, Package)],
) -> impl Iterator<Item = &'m (Folder<'a>, Package)> {
    let tested = members.iter().filter(|(folder, _)| folder.tests(EXTENSIONS).next().is_some());
    let mut users = Vec::from_iter(tested.map(|(_, package)| package).chain([root]));
    let (mut unused, mut used) = (Vec::from_iter(members), Vec::new());
    while let Some(user) = users.pop() {
        let is_used = |it: &mut &(_, Package)| it.1.name.iter().any(|name| user.depends_on(name));
        for member in unused.extract_if(.., is_used) {
            users.push(&member.1);
            used.push(member);
        }
    }
    used.into_iter()
}

pub(super) fn has_lock_file(folder: &Folder) -> bool {
    folder.first_of(LOCK_FILES).is_some()
}

/// By the nearest `packageManager` or lock file.
pub(super) fn manager(folder: &Folder) -> &'static str {
    let of = |folder: Folder| {
        let named = Package::of(&folder).and_then(|package| package.package_manager);
        let sign = named
            .as_deref()
            .or(folder.first_of(LOCK_FILES))
            .or(folder.first_of("pnpm-workspace.yaml"))?;
        Some(
            ["pnpm", "yarn", "bun"]
                .into_iter()
                .find(|name| sign.starts_with(name))
                .unwrap_or("npm"),
        )
    };
    folder.upwards().find_map(of).unwrap_or("npm")
}

fn build_script(package: &Package) -> Option<&'static str> {
    ["build", "compile"].into_iter().find(|name| package.script(name).is_some())
}

/// The script that builds what a package's own tests load, if they load any such thing.
pub(super) fn own_build(folder: &Folder, package: &Package, command: &str) -> Option<&'static str> {
    let script = build_script(package)?;
    let is_output = |path: &str| {
        let top = path.trim_start_matches("./").split('/').next().unwrap_or_default();
        listed("dist build lib out", top) && !folder.has(top)
    };
    let ships_output = ships_output(folder, package);
    let loads_output = |test: &ProjectPath| {
        let text = folder.read(test).unwrap_or_default();
        let imports =
            text.lines().filter(|line| line.contains("require(") || line.contains("from "));
        let mut quoted =
            imports.flat_map(|it| it.split(['"', '\''])).filter(|it| it.starts_with('.'));
        quoted.any(|path| match test.parent().resolve(path) {
            Some(path) if path == folder.path => ships_output,
            Some(path) => is_output(&path.seen_from(&folder.path).text()),
            None => false,
        })
    };
    let is_own = |test: &&ProjectPath| {
        folder
            .open(test.parent())
            .upwards()
            .find(|it| it.has("package.json"))
            .is_some_and(|it| it.path == folder.path)
    };
    let is_needed =
        command.split([' ', '"', '\'']).any(|word| word.contains('/') && is_output(word))
            || (ships_output && is_built_first(folder, package))
            || folder.tests(EXTENSIONS).filter(is_own).take(SAMPLE).any(loads_output);
    is_needed.then_some(script)
}

/// Whether CI has it built by the time that it is tested.
fn is_built_first(folder: &Folder, package: &Package) -> bool {
    let builds_on_install = package.script("postinstall").is_some_and(names_build);
    builds_on_install || folder.stated().any(|it| it.is_in_pipeline() && it.follows_build)
}

/// Whether others load the package from files that git does not have.
fn ships_output(folder: &Folder, package: &Package) -> bool {
    let is_absent = |path: &String| {
        let top = path.trim_start_matches("./").split_once('/').map(|(top, _)| top);
        top.is_some_and(|top| !folder.has(top))
    };
    package.entry_points().iter().any(is_absent)
}
