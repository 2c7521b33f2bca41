//! Where Go keeps its tests.

use super::Go;
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::words_after;
use crate::engine::imports::Resolver;
use crate::engine::language::{FileLayout, Readers, Sharing, TestKit};
use crate::engine::layout::Folders;
use crate::engine::syntax::{Kind, Node};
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
                "Errorf(format string",
                "Errorf(string",
                "Fatalf(format string",
                "Fatalf(string",
                "stretchr/testify",
                "gotest.tools",
                "/onsi/",
            ],
            ..TestKit::NONE
        }
    }

    /// A function that fails the test through a field or an interface of its own.
    fn serves_runner(&self, definition: &Node) -> bool {
        let is_helper = |it: &Node| it.callee().text == "Helper" && it.arguments().is_empty();
        definition.descendants().any(is_helper) || only_reports(definition)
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

/// Whether all that a function does is to report, now and then, to its first parameter.
fn only_reports(function: &Node) -> bool {
    let Some(first) = function.parameters().first() else { return false };
    let blocks = || function.descendants().filter(|it| it.kind == Kind::Block);
    let reports = |step: &Node| {
        step.receiver().is_named(&first.target().text)
            && matches!(&*step.callee().text, "Errorf" | "Fatalf" | "FailNow")
    };
    let is_idle = |step: &Node| match step.kind {
        Kind::If | Kind::For | Kind::Declare | Kind::Block => true,
        Kind::Return => step.value().is_absent(),
        _ => false,
    };
    let steps = || blocks().flat_map(|block| &block.children);
    steps().any(reports) && steps().all(|it| reports(it) || is_idle(it))
}
