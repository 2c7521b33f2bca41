//! Where Go keeps its tests.

use super::Go;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::words_after;
use crate::engine::imports::Resolver;
use crate::engine::language::{FileLayout, Readers, Sharing, TestKit};
use crate::engine::layout::Folders;
use crate::engine::syntax::Node;
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl FileLayout for Go {
    fn extensions(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn role(&self, path: &ProjectPath, name: Name, _: &Folders) -> Option<Role> {
        // `go test ./...` passes over these files and folders.
        let is_hidden = |name: &[u8]| matches!(name, b"testdata" | [b'_' | b'.', ..]);
        name.stem
            .ends_with("_test")
            .then(|| if path.names().any(is_hidden) { Role::Support } else { Role::Test })
    }

    fn readers(&self, helper: &ProjectPath) -> Readers {
        Readers { folder: helper.parent(), in_subfolders: false, word: None }
    }

    fn sharing(&self, _: Option<&Node>, _: Option<&Node>, _: Edition) -> Sharing {
        Sharing::InFolder
    }

    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        Some(folder)
    }

    fn test_kit(&self) -> &'static TestKit {
        &TestKit {
            libraries: &["github.com/stretchr/testify", "gotest.tools", "github.com/onsi"],
            clues: &[
                "testing.T",
                "testing.F",
                ".Helper()",
                "stretchr/testify",
                "gotest.tools",
                "/onsi/",
            ],
            ..TestKit::NONE
        }
    }

    /// A function that fails the test through a field or an interface of its own.
    fn serves_runner(&self, definition: &Node) -> bool {
        definition.descendants().any(|it| it.callee().text == "Helper" && it.arguments().is_empty())
    }

    fn is_built_only_for_tests(&self, file: &Resolver) -> bool {
        let text = file.read(file.path).unwrap_or_default();
        let mut head = text.lines().take_while(|line| !line.starts_with("package "));
        let constraint = head.find_map(|line| line.strip_prefix("//go:build ")).unwrap_or_default();
        !constraint.contains("||")
            && constraint.split("&&").any(|tag| matches!(tag.trim(), "test" | "tests" | "testing"))
    }

    fn public_names(&self, file: Name) -> Option<fn(&str) -> Vec<String>> {
        (file.whole == "go.mod").then_some(|text| words_after("module ", text))
    }
}
