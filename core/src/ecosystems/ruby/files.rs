//! Where Ruby keeps its tests.

use super::Ruby;
use crate::base::path::ProjectPath;
use crate::engine::imports::Resolver;
use crate::engine::language::{FileLayout, Readers, Sharing, TestKit};
use crate::engine::layout::{Folders, is_helper_word};
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl FileLayout for Ruby {
    fn extensions(&self) -> &'static [&'static str] {
        &["rb"]
    }

    fn role(&self, path: &ProjectPath, name: Name, folders: &Folders) -> Option<Role> {
        let is_below = |folder: &[u8]| path.names().any(|name| name == folder);
        let among_tests = folders.tests || folders.specs;
        let prefixed = ["test_", "spec_", "tc_"].iter().find_map(|it| name.stem.strip_prefix(it));
        let is_prefixed =
            prefixed.is_some_and(|rest| !is_helper_word(rest.as_bytes()) && rest != "case");
        let is_test = match name.ends_with_any(&["_spec", "_test"]) {
            // An application may well have a model called `AbTest`.
            true => among_tests || !is_below(b"app"),
            false => {
                is_prefixed && !is_below(b"support") && (among_tests || path.names().count() == 1)
            }
        };
        match is_test && !is_below(b"fixtures") {
            true => Some(Role::Test),
            false => (folders.specs || is_main_helper(path)).then_some(Role::Support),
        }
    }

    /// All files of a run share one set of names.
    fn readers(&self, helper: &ProjectPath) -> Readers {
        let folder = test_root(helper).unwrap_or(ProjectPath::ROOT);
        Readers { folder, in_subfolders: true, word: None }
    }

    fn sharing(&self, _: Option<&Node>, _: Option<&Node>, _: Edition) -> Sharing {
        Sharing::InFolder
    }

    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        Some(folder)
    }

    fn public_names(&self, _: Name) -> Option<fn(&str) -> Vec<String>> {
        None
    }

    fn test_kit(&self) -> &'static TestKit {
        &TestKit {
            libraries: &["rspec", "minitest", "test/unit"],
            globals: &["RSpec", "Minitest"],
            outside_tests: &["run", "autorun", "RakeTask", "TestTask"],
            clues: &["RSpec", "Minitest", "expect(", "assert_"],
        }
    }

    /// A mixin asserts through the test that it is mixed into.
    fn serves_runner(&self, definition: &Node) -> bool {
        definition.descendants().any(|call| match call.callee() {
            bare if bare.kind == Kind::Name => {
                super::runners::is_assertion_name(&bare.text) && bare.text.contains('_')
            }
            _ => call.callee().text == "to" && call.receiver().callee().is_named("expect"),
        })
    }

    fn is_built_only_for_tests(&self, _: &Resolver) -> bool {
        false
    }
}

pub(super) fn is_main_helper(path: &ProjectPath) -> bool {
    matches!(path.name(), b"spec_helper.rb" | b"rails_helper.rb" | b"test_helper.rb")
        && !path.names().any(|name| name == b"lib")
}

/// The outermost folder of tests above a file. The runners put it on the load path.
pub(super) fn test_root(path: &ProjectPath) -> Option<ProjectPath> {
    let is_one =
        |folder: &ProjectPath| matches!(folder.name(), b"spec" | b"specs" | b"test" | b"tests");
    path.folders_above().filter(is_one).last()
}
