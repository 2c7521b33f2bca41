//! Where JavaScript keeps its tests.

use super::JavaScript;
use crate::base::path::ProjectPath;
use crate::engine::imports::Resolver;
use crate::engine::language::{FileLayout, Readers, Sharing, TestKit};
use crate::engine::layout::{Folders, is_helper_word};
use crate::engine::syntax::{Kind, Node};
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

impl FileLayout for JavaScript {
    fn extensions(&self) -> &'static [&'static str] {
        &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"]
    }

    fn role(&self, _: &ProjectPath, name: Name, folders: &Folders) -> Option<Role> {
        if is_script_test(name, folders) {
            Some(Role::Test)
        } else {
            (folders.specs || is_script_helper(name)).then_some(Role::Support)
        }
    }

    fn readers(&self, helper: &ProjectPath) -> Readers {
        Readers::importing(helper, Some("index"))
    }

    /// As a rule nothing imports a test file, since that would declare its tests again.
    fn sharing(&self, _: Option<&Node>, _: Option<&Node>, _: Edition) -> Sharing {
        Sharing::Nowhere
    }

    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath> {
        Some(folder)
    }

    fn test_kit(&self) -> &'static TestKit {
        &TestKit {
            libraries: &[
                "vitest",
                "@jest/globals",
                "chai",
                "expect",
                "node:test",
                "ava",
                "tap",
                "tape",
                "@playwright/test",
            ],
            globals: &[
                "expect",
                "describe",
                "it",
                "test",
                "beforeEach",
                "afterEach",
                "beforeAll",
                "afterAll",
            ],
            outside_tests: &["run"],
            clues: &[
                "expect(",
                "expect.",
                "vitest",
                "chai'",
                "chai\"",
                "node:test",
                " it(",
                "pass:",
                "pass,",
            ],
        }
    }

    /// A matcher for `expect.extend`, or a function that asserts on the `t` of AVA, tap or `node:test`.
    fn serves_runner(&self, definition: &Node) -> bool {
        const ASSERTIONS: &[&str] =
            &["is", "ok", "true", "equal", "deepEqual", "same", "like", "fail"];
        let has_key = |map: &Node, key| map.children.iter().any(|pair| pair.key().text == key);
        let is_verdict = |it: &Node| {
            let has_message =
                |pair: &Node| pair.key().text == "message" && pair.value().kind == Kind::Function;
            it.kind == Kind::Map && has_key(it, "pass") && it.children.iter().any(has_message)
        };
        let asserts =
            |it: &Node| it.receiver().is_named("t") && ASSERTIONS.contains(&&*it.callee().text);
        definition.descendants().any(|it| {
            let takes_handle = it.parameters().first().is_some_and(|it| it.target().is_named("t"));
            is_verdict(it) || (takes_handle && it.descendants().any(asserts))
        })
    }

    fn is_built_only_for_tests(&self, _: &Resolver) -> bool {
        false
    }

    fn public_names(&self, _: Name) -> Option<fn(&str) -> Vec<String>> {
        None
    }
}

fn is_script_test(name: Name, folders: &Folders) -> bool {
    const ENDS: &[&str] =
        &[".test", ".spec", ".tests", "-test", "_test", ".test-d", ".cy", ".e2e", ".e2e-spec"];
    // Mocha and `node --test` take every script in a test folder.
    let by_folder =
        folders.tests && !folders.data && !folders.helpers && !name.stem.ends_with(".d");
    let plain = name.extension.ends_with("js");
    let by_start = plain && (name.stem == "test" || name.stem.starts_with("test-"));
    name.ends_with_any(ENDS)
        || (folders.specs && name.ends_with_any(&["Spec", "-spec", "_spec"]))
        || ((by_folder || by_start) && !is_script_helper(name) && !is_helper_name(name))
}

fn is_helper_name(name: Name) -> bool {
    name.stem.starts_with('_')
        || is_helper_word(name.stem.as_bytes())
        || name.ends_with_any(&["helper", "helpers", "Helper", "Helpers", "setup", "Setup"])
        || name.ends_with_any(&[".config", "teardown", "Teardown"])
}

/// Scripts that serve tests wherever they lie.
fn is_script_helper(name: Name) -> bool {
    const STARTS: &[&str] = &[
        "jest.setup",
        "jest-setup",
        "vitest.setup",
        "vitest-setup",
        "setupTests",
        "setup-tests",
        "setup-jest",
        "setupVitest",
        "test-setup",
        "test.setup",
        "test-util",
        "testUtil",
        "test-helper",
        "testHelper",
    ];
    STARTS.iter().any(|start| name.stem.starts_with(start))
}
