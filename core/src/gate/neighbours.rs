//! What a project uses outside its own folder. A receipt binds that too.
//!
//! The search goes by text and errs towards more, which costs only an earlier `ah verify`.

use super::above;
use crate::base::path::ProjectPath;
use crate::document::to_json;
use crate::ecosystems::layout::{is_dependency_or_cache_folder, is_program};
use crate::engine::syntax::has_word;
use crate::engine::{Change, Name, Role, Side, Trees, library};
use crate::prelude::*;

/// Files and folders, each as it is reached from the project's root. One may not exist.
pub fn used_by(change: &Change) -> BTreeSet<ProjectPath> {
    let in_checkout = |whole: &Change, project: &ProjectPath| {
        let mut used = above::read_by_checks(whole, project);
        if let Some((_, trees)) = change.trees.checkout() {
            used.extend(Checkout::new(whole, trees, project).used());
        }
        used.iter().map(|path| path.seen_from(project)).collect()
    };
    let mut used: BTreeSet<_> = above::from_the_top(change, in_checkout).unwrap_or_default();
    // A manifest may also lead out of the checkout, to a repository beside it.
    let depth = change.trees.checkout().map_or(0, |(project, _)| project.names().count());
    for file in change.trees.files_in(Side::After, &ProjectPath::ROOT) {
        if change.layout.role(&file) == Role::Runner {
            let text = library::read(change, Side::After, &file).unwrap_or_default();
            let climbs = |path: &&str| {
                let rest = path.trim_start_matches("../");
                path.len() - rest.len() > 3 * depth && !rest.contains("..") && !rest.is_empty()
            };
            let paths = text.split(ends_path).map(|it| it.trim_end_matches('/')).filter(climbs);
            used.extend(paths.map(ProjectPath::from_listing));
        }
    }
    used
}

/// Whether what lies at `path` is no dependency or cache, which a receipt never binds.
pub fn can_be_bound(path: &ProjectPath) -> bool {
    !path.names().any(is_dependency_or_cache_folder)
}

fn ends_path(letter: char) -> bool {
    !letter.is_alphanumeric() && !"./_-@".contains(letter)
}

struct Checkout<'a> {
    whole: &'a Change<'a>,
    project: &'a ProjectPath,
    files: BTreeSet<ProjectPath>,
    folders: BTreeSet<ProjectPath>,
    /// The folders beside the project that have a manifest, with the names that it gives them.
    packages: BTreeMap<ProjectPath, Vec<String>>,
}

impl<'a> Checkout<'a> {
    fn new(whole: &'a Change<'a>, trees: &dyn Trees, project: &'a ProjectPath) -> Self {
        let files = BTreeSet::from_iter(trees.all_files(Side::After));
        let folders = files.iter().flat_map(ProjectPath::folders_above).collect();
        let mut packages: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let beside = |it: &&ProjectPath| !it.is_within(project) && !project.is_within(it.parent());
        for file in files.iter().filter(beside).filter(|it| whole.layout.role(it) == Role::Runner) {
            let names = package_names(&library::read(whole, Side::After, file).unwrap_or_default());
            if !names.is_empty() {
                packages.entry(file.parent()).or_default().extend(names);
            }
        }
        Self { whole, project, files, folders, packages }
    }

    /// What the project names, and what that names in turn.
    fn used(&self) -> BTreeSet<ProjectPath> {
        let mut used = BTreeSet::from([self.project.clone()]);
        let mut pending = vec![self.project.clone()];
        while let Some(unit) = pending.pop() {
            pending.extend(self.named_in(&unit).into_iter().filter(|it| used.insert(it.clone())));
        }
        used.retain(|path| !path.is_within(self.project) && can_be_bound(path));
        used
    }

    fn named_in(&self, unit: &ProjectPath) -> BTreeSet<ProjectPath> {
        let mut named = BTreeSet::new();
        let mut imports = String::new();
        let mut read = |from: &ProjectPath, text: &str, is_code: bool| {
            for line in text.lines() {
                named.extend(self.climbed_to(unit, from, line));
                let is_import =
                    ["import", "from", "require", "use"].iter().any(|it| has_word(line, it));
                if is_import || !is_code || line.trim_start().starts_with('"') {
                    imports.extend([line, "\n"]);
                }
            }
        };
        if unit == self.project {
            read(unit, &to_json(self.whole.policy), false);
        }
        for file in self.files.iter().filter(|file| file.is_within(unit)) {
            let is_settings = self.whole.layout.role(file) == Role::Runner
                || (file.parent() == *unit
                    && matches!(Name::of(file).extension, "json" | "txt" | "pth"));
            if is_settings || is_program(file) {
                let text = library::read(self.whole, Side::After, file).unwrap_or_default();
                read(&file.parent(), &text, !is_settings);
            }
        }
        let is_imported =
            |name: &String| has_word(&imports, name) || has_word(&imports, &name.replace('-', "_"));
        let packages = self.packages.iter().filter(|(_, names)| names.iter().any(is_imported));
        named.extend(packages.map(|(folder, _)| folder.clone()));
        // A runner may put a folder above the project on the import path.
        let modules = imports.lines().filter_map(|line| {
            let rest = line
                .trim_start()
                .strip_prefix("from ")
                .or(line.trim_start().strip_prefix("import "))?;
            rest.split([' ', '.', ',']).next()
        });
        for module in modules.collect::<BTreeSet<_>>() {
            named.extend(self.beside(unit, &[module]).filter(|_| !self.has(unit, module)));
        }
        named
    }

    /// What a line in the folder `from` names by way of a folder above `unit`.
    fn climbed_to(&self, unit: &ProjectPath, from: &ProjectPath, line: &str) -> Vec<ProjectPath> {
        let mut found = Vec::new();
        for path in line.split(ends_path).filter(|path| path.contains("../")) {
            let steps: Vec<_> =
                path.split('/').filter(|it| !matches!(*it, "" | "." | "..")).collect();
            let ups = path.matches("../").count();
            let landing = from.resolve("../".repeat(ups)).filter(|it| it.is_within(unit));
            if !landing.zip(steps.first()).is_some_and(|(folder, step)| self.has(&folder, step)) {
                found.extend(self.beside(unit, &steps));
            }
        }
        if ["parent", "dirname", "\"..\"", "'..'"].iter().any(|sign| line.contains(sign)) {
            let quoted = line.split(['"', '\'']).skip(1).step_by(2).flat_map(|it| it.split('/'));
            let steps: Vec<_> = quoted.filter(|it| !matches!(*it, "" | "." | "..")).collect();
            if steps.first().is_some_and(|step| !self.has(unit, step) && !self.has(from, step)) {
                found.extend(self.beside(unit, &steps));
            }
        }
        found
    }

    /// Whether `folder` has a folder, a file or a module of this name.
    fn has(&self, folder: &ProjectPath, name: &str) -> bool {
        self.entry(folder, name).is_some()
    }

    fn entry(&self, folder: &ProjectPath, name: &str) -> Option<&ProjectPath> {
        let (path, start) = (folder.join(name), folder.join(format!("{name}.")));
        let module = self
            .files
            .range(&start..)
            .next()
            .filter(|it| it.as_bytes().starts_with(start.as_bytes()));
        self.folders.get(&path).or(self.files.get(&path)).or(module).filter(|_| !name.is_empty())
    }

    /// Where `steps` lead from the nearest folder above `unit` that has the first of them: to the
    /// package that they enter, or else to the outermost folder that does not hold the project.
    fn beside(&self, unit: &ProjectPath, steps: &[&str]) -> Option<ProjectPath> {
        let mut place =
            unit.folders_above().find(|it| steps.first().is_some_and(|step| self.has(it, step)))?;
        let mut way = Vec::new();
        for step in steps {
            let Some(next) = self.entry(&place, step) else { break };
            place = next.clone();
            way.extend((!self.project.is_within(next)).then_some(next));
        }
        way.iter().find(|it| self.packages.contains_key(it)).or(way.first()).map(|&it| it.clone())
    }
}

/// What a manifest calls its package. In a POM the parent's name may come first.
fn package_names(manifest: &str) -> Vec<String> {
    let name = |rest: &str| rest.split(ends_path).find(|it| !it.is_empty()).map(String::from);
    let lines = || manifest.lines().map(str::trim_start);
    let own = lines().find_map(|line| {
        let declared = line.split_once("\"name\":").map(|it| it.1);
        declared.or(["name =", "name=", "module "].iter().find_map(|it| line.strip_prefix(it)))
    });
    let artifacts =
        manifest.rsplit("</parent>").next().and_then(|it| it.split("<artifactId>").nth(1));
    own.into_iter().chain(artifacts).filter_map(name).collect()
}
