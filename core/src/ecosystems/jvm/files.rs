//! Where Java keeps its tests.

use super::Java;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::is_test_class;
use crate::engine::language::{Declarations, Files, Readers, Sharing};
use crate::engine::layout::Folders;
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl Files for Java {
    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    fn role(&self, _: &ProjectPath, name: Name, folders: &Folders) -> Option<Role> {
        is_test_class(name, folders).then_some(Role::Test)
    }

    fn readers(&self, helper: &ProjectPath) -> Readers {
        Readers::importing(helper, None)
    }

    /// Any class can be extended, but an edit to its own tests shows in those tests.
    fn sharing(&self, old: Option<&Node>, new: Option<&Node>, edition: Edition) -> Sharing {
        let (Some(old), Some(new)) = (old, new) else { return Sharing::Nowhere };
        let is_abstract = |it: &&Node| it.kind == Kind::Class && it.has_mark("abstract");
        let bases: Vec<_> = new.descendants().filter(is_abstract).collect();
        match edition {
            Edition::First if bases.iter().any(|it| !it.text.starts_with("Test")) => {
                Sharing::InFolder
            }
            Edition::First => Sharing::Nowhere,
            _ if !bases.is_empty() || !keeps_shared_parts(old, new) => Sharing::Anywhere,
            _ => Sharing::Nowhere,
        }
    }

    /// A package's tests are in a tree of the same shape.
    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        folder.text().replacen("main/", "test/", 1).parse().ok()
    }

    fn public_names(&self, _: Name) -> Option<fn(&str) -> Vec<String>> {
        None
    }
}

/// Whether a file has all that it had beside its tests, and has gained at most imports.
fn keeps_shared_parts(old: &Node, new: &Node) -> bool {
    let [old, mut new] = [old, new].map(|file| shared_parts(&file.children));
    new.retain(|part| part.kind != Kind::Import || old.contains(part));
    old == new
}

fn shared_parts(items: &[Node]) -> Vec<&Node> {
    let mut parts = Vec::new();
    for item in items {
        match item.kind {
            Kind::Class => parts.extend(
                item.marks().iter().chain(item.bases()).chain(shared_parts(item.statements())),
            ),
            _ if Java.only_declares_tests(item) => {}
            _ => parts.push(item),
        }
    }
    parts
}
