//! Where Python keeps its tests.

use super::Python;
use crate::base::path::ProjectPath;
use crate::engine::imports::Resolver;
use crate::engine::language::{FileLayout, Readers, Sharing, TestKit};
use crate::engine::layout::Folders;
use crate::engine::syntax::Node;
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl FileLayout for Python {
    fn extensions(&self) -> &'static [&'static str] {
        &["py"]
    }

    fn role(&self, _: &ProjectPath, name: Name, folders: &Folders) -> Option<Role> {
        let stem = name.stem;
        let is_test = stem.starts_with("test_")
            || name.ends_with_any(&["_test", "_tests"])
            || stem == "tests"
            || (folders.tests && !folders.data && stem.starts_with("test") && stem != "testing");
        is_test.then_some(Role::Test)
    }

    fn readers(&self, helper: &ProjectPath) -> Readers {
        match helper.name() {
            b"conftest.py" => Readers { folder: helper.parent(), in_subfolders: true, word: None },
            _ => Readers::importing(helper, Some("__init__")),
        }
    }

    fn sharing(&self, _: Option<&Node>, _: Option<&Node>, _: Edition) -> Sharing {
        Sharing::InFolder
    }

    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        Some(folder)
    }

    fn test_kit(&self) -> &'static TestKit {
        &TestKit {
            libraries: &["pytest", "unittest", "numpy.testing", "pandas.testing", "django.test"],
            outside_tests: &["main", "TextTestRunner", "TestLoader", "discover"],
            clues: &["pytest", "unittest", ".testing", "django.test", "self.assert"],
            ..TestKit::NONE
        }
    }

    /// A mixin asserts through the `TestCase` that it is mixed into.
    fn serves_runner(&self, definition: &Node) -> bool {
        let is_of_test_case = |call: &Node| {
            let rest = call.callee().text.strip_prefix("assert").unwrap_or_default();
            call.receiver().is_named("self") && rest.starts_with(char::is_uppercase)
        };
        definition.descendants().any(is_of_test_case)
    }

    fn is_built_only_for_tests(&self, _: &Resolver) -> bool {
        false
    }

    fn public_names(&self, _: Name) -> Option<fn(&str) -> Vec<String>> {
        None
    }
}
