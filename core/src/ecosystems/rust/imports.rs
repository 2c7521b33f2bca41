//! How Rust files refer to each other.

use super::Rust;
use crate::base::path::ProjectPath;
use crate::engine::Role;
use crate::engine::imports::{Parent, Resolver};
use crate::engine::language::{Companions, ImportStyle, Imports, ModuleTree};
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::term::Term;
use crate::prelude::*;

impl Imports for Rust {
    fn locate(&self, from: &Resolver, module: &str) -> Option<ProjectPath> {
        let names: Vec<_> = words(module).filter(|it| !matches!(*it, "crate" | "super")).collect();
        let own = from.path.text().strip_suffix(".rs")?.parse().ok()?;
        let (stem, endings) = (format!("./{}", names.join("/")), &[".rs", "/mod.rs"]);
        from.find(&own, &stem, endings).or_else(|| from.find_above(&stem, endings))
    }

    fn submodule(&self, module: &str, member: &str) -> Option<String> {
        Some([module, member].join("::"))
    }

    fn required<'n>(&self, _: &'n Node) -> Option<&'n str> {
        None
    }

    fn exported<'n>(&self, _: &'n Node) -> Option<&'n str> {
        None
    }

    fn module_value(&self, _: &ProjectPath, module: &str) -> Term {
        Term::leaf(Kind::Import, module)
    }

    fn home<'m>(&self, _: &'m str) -> Option<&'m str> {
        None
    }

    fn supplies(&self, _: &str, _: &str) -> bool {
        false
    }

    fn companions(&self) -> Companions {
        Companions::None
    }

    fn module_tree(&self) -> Option<&'static dyn ModuleTree> {
        Some(&Self)
    }

    fn import_style(&self) -> ImportStyle {
        ImportStyle { keyword: None, after: None, extensions: &[] }
    }
}

impl ModuleTree for Rust {
    /// Only looked for where the module is test code, or has changed with its parent.
    fn parent(&self, file: &Resolver, role: Role) -> Parent {
        let Some((folder, _)) = home_and_name(file.path) else { return Parent::NotNeeded };
        // Cargo finds the files of a `tests` folder by itself, unless that is under `src`.
        let must_be_declared =
            !folder.name().ends_with(b"tests") || folder.names().any(|it| it == b"src");
        match declaration(file, file.path).map(|(path, ..)| path) {
            Some(path) if role == Role::Test || file.change.file(&path).is_some() => {
                Parent::File(path)
            }
            None if role == Role::Test && must_be_declared => Parent::Missing,
            _ => Parent::NotNeeded,
        }
    }

    fn name(&self, path: &ProjectPath) -> Option<String> {
        home_and_name(path).map(|(_, name)| name)
    }

    fn files(&self, path: &ProjectPath, name: &str) -> Vec<ProjectPath> {
        let own = home_and_name(path).map_or(path.parent(), |(folder, name)| folder.join(name));
        let files_in = |folder: ProjectPath| {
            [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")]
        };
        [own, path.parent()].into_iter().flat_map(files_in).collect()
    }

    fn is_outer(&self, module: &str) -> bool {
        module.starts_with("super")
    }

    fn is_opened(&self, declaration: &Node) -> bool {
        declaration.has_mark("macro_use")
    }

    /// The `impl` blocks of a production file are kept as modules, only to hold their doctests.
    fn is_named(&self, module: &Node) -> bool {
        module.statements().iter().any(|item| !item.text.ends_with("doctest)"))
    }
}

/// The file that seems to declare the module at `path`, the module's name, and that file's text.
/// Only its tree can say whether it does.
pub(super) fn declaration(
    files: &Resolver,
    path: &ProjectPath,
) -> Option<(ProjectPath, String, String)> {
    let (folder, name) = home_and_name(path)?;
    let inside = ["mod.rs", "lib.rs", "main.rs", "tests.rs"].map(|name| folder.join(name));
    let beside = ProjectPath::from_listing([folder.as_bytes(), b".rs"].concat());
    let others = inside.into_iter().chain([beside]).filter(|other| other != path);
    let mut texts = others.filter_map(|other| Some((files.read(&other)?, other)));
    let (text, parent) = texts.find(|(text, _)| text.contains(&format!("mod {name};")))?;
    Some((parent, name, text))
}

/// The folder that a module is declared from, and its name. `None` for a crate's root.
fn home_and_name(path: &ProjectPath) -> Option<(ProjectPath, String)> {
    let name = |path: &ProjectPath| String::from_utf8_lossy(path.name()).into_owned();
    match name(path).strip_suffix(".rs")? {
        "lib" | "main" => None,
        "mod" => Some((path.parent().parent(), name(&path.parent()))),
        stem => Some((path.parent(), stem.into())),
    }
}
