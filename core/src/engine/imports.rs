//! Finds the test-side files that a file reads.

use super::language::{Companions, Language};
use super::library::{self, File, Parsed};
use super::syntax::{Kind, Node};
use super::{Change, Role, Side, Unread};
use crate::base::path::ProjectPath;
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct Links {
    /// By the name that the file gives them.
    pub(crate) modules: BTreeMap<String, ProjectPath>,
    /// Files whose definitions it sees without an import, nearest first: see [`Companions`].
    pub(crate) companions: Vec<ProjectPath>,
    /// The file whose declaration brings it into the build.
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

/// The files of one side, as seen from the one at `path`.
pub(crate) struct Resolver<'a> {
    pub(crate) change: &'a Change<'a>,
    side: Side,
    pub(crate) path: &'a ProjectPath,
}

impl Resolver<'_> {
    pub(crate) fn read(&self, path: &ProjectPath) -> Option<String> {
        library::read(self.change, self.side, path).ok()
    }

    /// The file's folder, and each above it.
    pub(crate) fn folders(&self) -> impl Iterator<Item = ProjectPath> {
        let above = |folder: &ProjectPath| (!folder.is_root()).then(|| folder.parent());
        core::iter::successors(Some(self.path.parent()), above)
    }

    /// Code of the test side at `stem`, from `folder`, with the first of `endings` that finds some.
    pub(crate) fn find(
        &self,
        folder: &ProjectPath,
        stem: &str,
        endings: &[&str],
    ) -> Option<ProjectPath> {
        let layout = self.change.layout;
        let mut paths =
            endings.iter().filter_map(|ending| folder.resolve(format!("{stem}{ending}")));
        paths.find(|path| {
            layout.is_test_side(path)
                && layout.language(path).is_some()
                && self.is_another_file(path)
        })
    }

    /// As [`Self::find`], from the nearest of [`Self::folders`] that has it.
    pub(crate) fn find_above(&self, stem: &str, endings: &[&str]) -> Option<ProjectPath> {
        self.folders().find_map(|folder| self.find(&folder, stem, endings))
    }

    fn is_another_file(&self, path: &ProjectPath) -> bool {
        path != self.path && !matches!(self.change.trees.read(self.side, path), Err(Unread::Absent))
    }
}

pub(super) fn resolve(change: &Change, side: Side, file: &Parsed) -> Links {
    let resolver = Resolver { change, side, path: &file.source.path };
    let language = file.source.language;
    let names: BTreeSet<_> =
        file.tree.descendants().flat_map(|node| modules_named(language, node)).collect();
    let locate = |name: String| language.locate(&resolver, &name).map(|path| (name, path));
    Links {
        modules: names.into_iter().filter_map(locate).collect(),
        companions: match language.companions() {
            Companions::Above(name) => {
                let above = resolver.folders().map(|folder| folder.join(name));
                above.filter(|path| resolver.is_another_file(path)).collect()
            }
            Companions::None | Companions::Package(_) => Vec::new(),
        },
        parent: language
            .module_tree()
            .map_or(Parent::NotNeeded, |tree| tree.parent(&resolver, file.role)),
    }
}

/// The modules that a node may refer to.
fn modules_named(language: &dyn Language, node: &Node) -> Vec<String> {
    match node.kind {
        Kind::Import => {
            let member = language.submodule(&node.text, &node.imported().text);
            member.into_iter().chain([node.text.clone()]).collect()
        }
        Kind::Module if node.body().is_absent() => vec![node.text.clone()],
        Kind::Call => Vec::from_iter(language.required(node).map(String::from)),
        _ => Vec::new(),
    }
}

/// Gives each file of a package those others of it that define a name which the file uses. Files
/// are linked together so that each folder is read once.
pub(super) fn link_packages<'f>(
    change: &Change,
    side: Side,
    files: impl Iterator<Item = &'f mut File>,
) {
    let mut packages = BTreeMap::new();
    for file in files {
        let (path, language) = (&file.parsed.source.path, file.parsed.source.language);
        let Companions::Package(defined) = language.companions() else { continue };
        let definers =
            packages.entry((path.parent(), language.extensions())).or_insert_with(|| {
                let mut definers: BTreeMap<String, Vec<_>> = BTreeMap::new();
                for path in change.trees.files_in(side, &path.parent()) {
                    if matches!(change.layout.role(&path), Role::Test | Role::Support)
                        && language.owns(&path)
                    {
                        for name in defined(&Resolver { change, side, path: &path }) {
                            definers.entry(name).or_default().push(path.clone());
                        }
                    }
                }
                definers
            });
        let used =
            file.parsed.tree.descendants().filter(|it| matches!(it.kind, Kind::Name | Kind::Map));
        let paths: BTreeSet<_> =
            used.filter_map(|name| definers.get(&name.text)).flatten().collect();
        file.links.companions = paths.into_iter().filter(|it| *it != path).cloned().collect();
    }
}
