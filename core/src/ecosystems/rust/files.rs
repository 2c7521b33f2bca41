//! Where Rust keeps its tests.

use super::Rust;
use super::imports::declaration;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::words_after;
use crate::engine::imports::Resolver;
use crate::engine::language::{FileLayout, Readers, Sharing, Syntax, TestKit};
use crate::engine::layout::{Folders, is_helper_word};
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl FileLayout for Rust {
    fn extensions(&self) -> &'static [&'static str] {
        &["rs"]
    }

    fn role(&self, _: &ProjectPath, name: Name, folders: &Folders) -> Option<Role> {
        let is_helper = folders.helpers
            || is_helper_word(name.stem.as_bytes())
            || matches!(name.stem, "util" | "utils");
        let is_test = name.stem == "tests"
            || name.ends_with_any(&["_test", "_tests"])
            || (folders.tests && !is_helper);
        (is_test && !folders.data).then_some(Role::Test)
    }

    fn readers(&self, helper: &ProjectPath) -> Readers {
        Readers { folder: helper.parent().parent(), in_subfolders: true, word: None }
    }

    fn sharing(&self, _: Option<&Node>, _: Option<&Node>, _: Edition) -> Sharing {
        Sharing::InFolder
    }

    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        Some(folder)
    }

    fn test_kit(&self) -> &'static TestKit {
        &TestKit::NONE
    }

    fn serves_runner(&self, definition: &Node) -> bool {
        needs_test_build(definition)
    }

    fn is_built_only_for_tests(&self, file: &Resolver) -> bool {
        let text = file.read(file.path).unwrap_or_default();
        let mut module = file.path.clone();
        while let Some((parent, name, text)) = declaration(file, &module) {
            // The text before the declaration only spares most files a parse.
            let lead = text.split(&format!("mod {name};")).next().unwrap_or_default();
            let may_be = lead.rsplit([';', '}']).next().is_some_and(|it| it.contains("test"));
            let tree = may_be.then(|| self.parse(&parent, &text).ok()).flatten();
            let items = tree.iter().flat_map(|tree| &tree.children);
            let mut declarations =
                items.filter(|it| it.kind == Kind::Module && it.text == name).peekable();
            if declarations.peek().is_some() && declarations.all(needs_test_build) {
                return true;
            }
            module = parent;
        }
        text.lines().any(|line| line == "#![cfg(test)]")
    }

    fn public_names(&self, file: Name) -> Option<fn(&str) -> Vec<String>> {
        match file.whole {
            "Cargo.toml" => Some(|text| words_after("name =", &text.replace('-', "_"))),
            "lib.rs" | "mod.rs" => Some(|text| words_after("pub mod ", text)),
            _ => None,
        }
    }
}

/// Whether an item has `#[cfg(test)]`, alone or among other conditions that must all hold.
pub(super) fn needs_test_build(item: &Node) -> bool {
    item.marks().iter().filter(|mark| mark.callee().is_named("cfg")).any(|mark| {
        let condition = mark.argument(0);
        let parts = if condition.callee().is_named("all") { condition.arguments() } else { &[] };
        parts.iter().chain([condition]).any(|part| part.is_named("test"))
    })
}
