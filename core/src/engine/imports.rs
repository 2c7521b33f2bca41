//! Finds the test-side files that a file reads.

use super::library::{self, File, Parsed};
use super::syntax::{Kind, Language, Node, words};
use super::{Change, Role, Side, Unread};
use crate::base::path::ProjectPath;
use crate::prelude::*;

const SCRIPT_ENDINGS: &[&str] = &[
    "",
    ".js",
    ".ts",
    ".tsx",
    ".jsx",
    ".mjs",
    ".cjs",
    ".mts",
    "/index.js",
    "/index.ts",
    "/index.tsx",
];

#[derive(Default)]
pub(crate) struct Links {
    /// By the name that the file gives them.
    pub(crate) modules: BTreeMap<String, ProjectPath>,
    /// Files whose definitions it sees without an import, nearest first: each `conftest.py` above
    /// it, or others of its Go or Java package.
    pub(crate) companions: Vec<ProjectPath>,
    /// For a Rust module, the file whose `mod` line brings it into the build.
    pub(crate) parent: Parent,
}

#[derive(Default, PartialEq)]
pub(crate) enum Parent {
    #[default]
    NotNeeded,
    Missing,
    File(ProjectPath),
}

impl Links {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        let parent = if let Parent::File(path) = &self.parent { Some(path) } else { None };
        self.modules.values().chain(&self.companions).chain(parent)
    }
}

struct Resolver<'a> {
    change: &'a Change<'a>,
    side: Side,
    path: &'a ProjectPath,
}

pub(crate) fn resolve(change: &Change, side: Side, file: &Parsed) -> Links {
    let resolver = Resolver { change, side, path: &file.source.path };
    let language = file.source.language;
    let mut links = Links::default();
    let names: BTreeSet<_> =
        file.tree.descendants().flat_map(|node| modules_named(language, node)).collect();
    for name in names {
        links.modules.extend(resolver.module(language, &name).map(|path| (name, path)));
    }
    match language {
        Language::Python => {
            let conftests = resolver.folders().map(|folder| folder.join("conftest.py"));
            links.companions =
                conftests.filter(|it| it != resolver.path && resolver.exists(it)).collect();
        }
        Language::Rust => links.parent = resolver.parent(file),
        _ => {}
    }
    links
}

/// The modules that a node may refer to.
fn modules_named(language: Language, node: &Node) -> Vec<String> {
    match (node.kind, language) {
        (Kind::Import, Language::JavaScript) => vec![node.text.clone()],
        (Kind::Import, _) => {
            vec![node.text.clone(), submodule(language, &node.text, &node.imported().text)]
        }
        (Kind::Module, _) if node.body().is_absent() => vec![node.text.clone()],
        (Kind::Call, Language::JavaScript) if node.callee().text == "require" => {
            vec![node.argument(0).text.clone()]
        }
        _ => Vec::new(),
    }
}

/// The name of what `from module import member` imports, if that is itself a file.
pub(crate) fn submodule(language: Language, module: &str, member: &str) -> String {
    match language {
        Language::Rust => format!("{module}::{member}"),
        _ if module.ends_with('.') => format!("{module}{member}"),
        _ => format!("{module}.{member}"),
    }
}

impl Resolver<'_> {
    fn exists(&self, path: &ProjectPath) -> bool {
        !matches!(self.change.trees.read(self.side, path), Err(Unread::Absent))
    }

    /// The file's folder, and each above it.
    fn folders(&self) -> impl Iterator<Item = ProjectPath> {
        let above = |folder: &ProjectPath| (!folder.is_root()).then(|| folder.parent());
        core::iter::successors(Some(self.path.parent()), above)
    }

    fn find(&self, folder: &ProjectPath, stem: &str, endings: &[&str]) -> Option<ProjectPath> {
        let mut paths =
            endings.iter().filter_map(|ending| folder.resolve(format!("{stem}{ending}")));
        paths.find(|path| {
            let is_test_side = matches!(self.change.layout.role(path), Role::Test | Role::Support)
                || path.name() == b"conftest.py";
            is_test_side && Language::of(path).is_some() && path != self.path && self.exists(path)
        })
    }

    fn module(&self, language: Language, name: &str) -> Option<ProjectPath> {
        let above =
            |stem: &str, endings| self.folders().find_map(|it| self.find(&it, stem, endings));
        match language {
            Language::Python => {
                let rest = name.trim_start_matches('.');
                let (stem, endings) =
                    (format!("./{}", rest.replace('.', "/")), &[".py", "/__init__.py"]);
                match (name.len() - rest.len()).checked_sub(1) {
                    Some(levels) => self.find(&self.folders().nth(levels)?, &stem, endings),
                    None => above(&stem, endings),
                }
            }
            Language::JavaScript if name.starts_with('.') => {
                // TypeScript imports a `.ts` file by the name that it will be compiled to.
                let stems = [name, name.strip_suffix(".js").unwrap_or(name)];
                stems.iter().find_map(|stem| self.find(&self.path.parent(), stem, SCRIPT_ENDINGS))
            }
            Language::Java => above(&name.replace('.', "/"), &[".java"]),
            Language::Rust => {
                let names: Vec<_> =
                    words(name).filter(|it| !matches!(*it, "crate" | "super")).collect();
                let own = self.path.text().strip_suffix(".rs")?.parse().ok()?;
                let (stem, endings) = (format!("./{}", names.join("/")), &[".rs", "/mod.rs"]);
                self.find(&own, &stem, endings).or_else(|| above(&stem, endings))
            }
            Language::JavaScript | Language::Go => None,
        }
    }

    /// Only looked for where the module is test code, or has changed with its parent.
    fn parent(&self, file: &Parsed) -> Parent {
        let Some((folder, name)) = rust_module(self.path) else { return Parent::NotNeeded };
        let candidates = ["mod.rs", "lib.rs", "main.rs", "tests.rs"].map(|file| folder.join(file));
        let beside = ProjectPath::from_listing([folder.as_bytes(), b".rs"].concat());
        let candidates = candidates.into_iter().chain([beside]).filter(|it| it != self.path);
        let declaration = format!("mod {name};");
        let texts = candidates
            .filter_map(|it| Some((library::read(self.change, self.side, &it).ok()?, it)));
        let texts: Vec<_> = texts.collect();
        match texts.iter().find(|(text, _)| text.contains(&declaration)) {
            Some((_, path)) if file.role == Role::Test || self.change.file(path).is_some() => {
                Parent::File(path.clone())
            }
            None if file.role == Role::Test && !folder.name().ends_with(b"tests") => {
                Parent::Missing
            }
            None if file.role == Role::Test && folder.names().any(|it| it == b"src") => {
                Parent::Missing
            }
            _ => Parent::NotNeeded,
        }
    }
}

/// The folder that a Rust module is declared from, and its name. `None` for a crate's root.
pub(crate) fn rust_module(path: &ProjectPath) -> Option<(ProjectPath, String)> {
    let name = |path: &ProjectPath| String::from_utf8_lossy(path.name()).into_owned();
    match name(path).strip_suffix(".rs")? {
        "lib" | "main" => None,
        "mod" => Some((path.parent().parent(), name(&path.parent()))),
        stem => Some((path.parent(), stem.into())),
    }
}

/// Gives each Go or Java file those others of its package that define a name which it uses.
pub(crate) fn link_packages<'f>(
    change: &Change,
    side: Side,
    files: impl Iterator<Item = &'f mut File>,
) {
    let mut packages = BTreeMap::new();
    for file in
        files.filter(|it| matches!(it.parsed.source.language, Language::Go | Language::Java))
    {
        let source = &file.parsed.source;
        let definers = packages
            .entry((source.path.parent(), source.language))
            .or_insert_with_key(|(folder, language)| definers(change, side, folder, *language));
        let used =
            file.parsed.tree.descendants().filter(|it| matches!(it.kind, Kind::Name | Kind::Map));
        let paths: BTreeSet<_> =
            used.filter_map(|name| definers.get(&name.text)).flatten().collect();
        file.links.companions =
            paths.into_iter().filter(|it| **it != source.path).cloned().collect();
    }
}

/// Which test-side files of a folder may define each name. It reads lines, to spare a parse.
fn definers(
    change: &Change,
    side: Side,
    folder: &ProjectPath,
    language: Language,
) -> BTreeMap<String, Vec<ProjectPath>> {
    let mut definers: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for path in change.trees.files_in(side, folder) {
        let is_test_side = matches!(change.layout.role(&path), Role::Test | Role::Support);
        if !is_test_side || Language::of(&path) != Some(language) {
            continue;
        }
        let mut add = |name: &str| definers.entry(name.into()).or_default().push(path.clone());
        if language == Language::Java {
            words(&String::from_utf8_lossy(path.name())).take(1).for_each(add);
            continue;
        }
        let mut in_group = false;
        for line in library::read(change, side, &path).unwrap_or_default().lines() {
            match line.split_once(' ') {
                Some(("var" | "const" | "type", "(")) => in_group = true,
                Some(("func" | "var" | "const" | "type", rest)) => {
                    words(rest).take(1 + usize::from(rest.starts_with('('))).last().map(&mut add);
                }
                _ if line == ")" => in_group = false,
                _ if in_group && !line.starts_with("\t\t") => {
                    words(line).take(1).for_each(&mut add)
                }
                _ => {}
            }
        }
    }
    definers
}
