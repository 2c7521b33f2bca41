//! Where Java keeps its tests.

use super::Java;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::is_test_class;
use crate::engine::imports::Resolver;
use crate::engine::language::{ClassEdit, Declarations, FileLayout, Readers, Sharing, TestKit};
use crate::engine::layout::Folders;
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl FileLayout for Java {
    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    fn role(&self, _: &ProjectPath, name: Name, folders: &Folders) -> Option<Role> {
        is_test_class(name, folders).then_some(Role::Test)
    }

    fn readers(&self, helper: &ProjectPath) -> Readers {
        Readers::importing(helper, None)
    }

    /// Any class can be extended, and lend its static helpers.
    fn sharing(&self, old: Option<&Node>, new: Option<&Node>, edition: Edition) -> Sharing {
        let (Some(old), Some(new)) = (old, new) else { return Sharing::Nowhere };
        let is_abstract = |it: &&Node| it.kind == Kind::Class && it.has_mark("abstract");
        let bases: Vec<_> = new.descendants().filter(is_abstract).collect();
        match edition {
            Edition::First if bases.iter().any(|it| !it.text.starts_with("Test")) => {
                Sharing::InFolder
            }
            Edition::First => Sharing::Nowhere,
            _ => {
                let mut edit = class_edit(old, new);
                // The tests of an abstract class run only in its subclasses.
                edit.reaches_subclasses |= !bases.is_empty();
                edit.is_plain_helper = edition < Edition::Second
                    && bases.is_empty()
                    && !old.descendants().any(|it| Java.only_declares_tests(it));
                Sharing::ByClass(edit)
            }
        }
    }

    /// A package's tests are in a tree of the same shape.
    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        folder.text().replacen("main/", "test/", 1).parse().ok()
    }

    fn test_kit(&self) -> &'static TestKit {
        &TestKit {
            libraries: &[
                "org.junit",
                "junit.framework",
                "org.testng",
                "org.assertj",
                "org.hamcrest",
                "com.google.common.truth",
            ],
            clues: &["junit", "testng", "assertj", "hamcrest", "common.truth"],
            ..TestKit::NONE
        }
    }

    fn serves_runner(&self, _: &Node) -> bool {
        false
    }

    fn is_built_only_for_tests(&self, _: &Resolver) -> bool {
        false
    }

    fn public_names(&self, _: Name) -> Option<fn(&str) -> Vec<String>> {
        None
    }
}

fn class_edit(old: &Node, new: &Node) -> ClassEdit {
    let [old, new] = [old, new].map(|file| shared_parts(&file.children));
    let (mut edit, mut changed) = (ClassEdit::default(), old.clone());
    changed.retain(|part| !new.contains(part));
    let (mut kept, added): (Vec<_>, Vec<_>) = new.into_iter().partition(|part| old.contains(part));
    changed.extend(added.into_iter().filter(|part| part.kind != Kind::Import));
    while let Some(part) = changed.pop() {
        let Some(name) = member_name(part) else {
            edit.reaches_subclasses = true;
            continue;
        };
        edit.members.insert(name.into());
        changed.extend(kept.extract_if(.., |user| {
            user.descendants().any(|it| it.kind != Kind::Text && it.text == name)
        }));
    }
    edit
}

/// `None` for a part that takes effect without being named.
fn member_name(part: &Node) -> Option<&str> {
    let is_hook = |name: &str| {
        Java.conventions().set_up.contains(&name) || Java.conventions().tear_down.contains(&name)
    };
    let is_modifier = |mark: &Node| matches!(mark.text.as_str(), "returns" | "static" | "private");
    match part.kind {
        Kind::Function if !is_hook(&part.text) && part.marks().iter().all(is_modifier) => {
            Some(&part.text)
        }
        Kind::Declare | Kind::Import if part.target().kind == Kind::Name => {
            Some(&part.target().text)
        }
        _ => None,
    }
}

/// All that these items and their classes have beside tests.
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
