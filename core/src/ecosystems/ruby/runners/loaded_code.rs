//! Helpers and tests that configure the runner, patch it or end its process.

use super::rspec::{self, record_option};
use super::simplecov::{self, value};
use crate::ecosystems::ruby::syntax::block_of;
use crate::engine::ChangedFile;
use crate::engine::runner::loaded_code::{EXITS, contains, is_mentioned};
use crate::engine::runner::{Influence, LoadedCode};
use crate::engine::settings::{ARGUMENTS, Project, listed};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

const ASSERTIONS: &str = "assert refute assert_equal refute_equal assert_nil refute_nil assert_match \
    assert_includes assert_empty assert_raises assert_in_delta assert_in_epsilon assert_operator \
    assert_predicate assert_same assert_kind_of assert_instance_of must_equal flunk";
const MATCHERS: &str = "eq eql equal be be_within be_nil be_truthy be_falsey include match \
    match_array contain_exactly raise_error start_with end_with change";
/// The methods by which the libraries decide how a test went.
const VERDICTS: &str = "handle_matcher capture_exceptions passed? notify_failure fail_with \
    set_exception example_failed exit_code runnable_methods run_one_method";

pub(super) static LOADED_CODE: LoadedCode = LoadedCode {
    settings: &rspec::SETTINGS,
    loads_helpers: true,
    calls_exports: false,
    // Any helper may be required, by a name or by a pattern.
    loads_unasked: &["*"],
    loads_source: is_mentioned,
    clues: &[
        "class RSpec",
        "class Mini",
        "module",
        "exit",
        "configur",
        "Matchers",
        "_eval",
        "prepend",
        "around",
        "define_",
    ],
    judges: |_| false,
    read,
};

pub(in crate::ecosystems::ruby) fn is_assertion_name(name: &str) -> bool {
    listed(ASSERTIONS, name)
}

pub(in crate::ecosystems::ruby) fn is_matcher_name(name: &str) -> bool {
    listed(MATCHERS, name)
}

fn read(_: &Project, _: &ChangedFile, root: &Node, influence: &mut Influence) {
    // Patterns are compared from the file's own folder, which is that of the specs.
    influence.settings.set(ARGUMENTS, vec![".".into()]);
    exits_with_success(root).for_each(|exit| influence.rigs(exit, EXITS));
    for node in root.descendants() {
        simplecov::record(node, &mut influence.settings);
        let (name, first) = (node.callee().text.as_str(), node.argument(0));
        match name {
            "configure" if node.receiver().is_named("RSpec") => {
                node.descendants().for_each(|it| configuration(it, influence));
            }
            "define" | "matcher" | "alias_matcher" if listed(MATCHERS, &first.text) => {
                influence.rigs(node, format!("the matcher `{}` is replaced", first.text));
            }
            "around" if ignores_example(block_of(node)) => {
                influence.narrows(node, "a hook around the tests does not run them");
            }
            "around"
                if contains(block_of(node), |it| {
                    it.kind == Kind::Text && it.text == "@exception"
                }) =>
            {
                influence.rigs(node, "a hook around the tests sets how they failed");
            }
            _ if patches_library(node) => patch(node, influence),
            _ => {}
        }
    }
}

/// The calls that end the process with success as a file loads, or after the tests.
pub(super) fn exits_with_success(root: &Node) -> impl Iterator<Item = &Node> {
    let is_last = |it: &&Node| listed("at_exit after_run after", &it.callee().text);
    let hooks = root.descendants().filter(is_last).flat_map(Node::descendants);
    hooks.chain(&root.children).filter(|call| {
        let (name, status) = (call.callee().text.as_str(), call.argument(0));
        // Without a status, `exit!` fails.
        listed("exit exit!", name)
            && (listed("0 true", &status.text) || (name == "exit" && status.is_absent()))
    })
}

fn ignores_example(hook: &Node) -> bool {
    let Some(example) = hook.parameters().first() else { return false };
    !contains(hook.body(), |it| it.is_named(&example.target().text))
}

/// A statement of `RSpec.configure`.
fn configuration(node: &Node, influence: &mut Influence) {
    let (name, settings) = (node.callee().text.as_str(), &mut influence.settings);
    let is_for_all = || {
        node.arguments()
            .iter()
            .all(|it| it.kind == Kind::Keyword || listed("each example all context", &it.text))
    };
    match name {
        "filter_run_excluding" => {
            tags(node).for_each(|it| record_option("--tag", &format!("~{it}"), settings))
        }
        // With no test in focus, all are run.
        "filter_run" | "filter_run_including" | "filter_run_when_matching" => {
            tags(node)
                .filter(|it| !it.starts_with("focus"))
                .for_each(|it| record_option("--tag", &it, settings));
        }
        "before" if is_for_all() => {
            let skips = |it: &&Node| listed("skip pending", &it.callee().text);
            if let Some(skip) = block_of(node).statements().iter().find(skips) {
                influence.narrows(skip, "a hook for every test skips tests");
            }
        }
        "define_derived_metadata" if contains(node, |it| listed("skip pending", &it.text)) => {
            influence.watches(&[node], "tests may be marked as skipped here");
        }
        _ if node.kind == Kind::Assign => {
            const READ: &str =
                "pattern exclude_pattern default_path dry_run failure_exit_code error_exit_code";
            if listed(READ, &node.target().text) {
                record_option(
                    &node.target().text,
                    &value(node.value()).replace("spec/", ""),
                    settings,
                );
            }
        }
        _ => {}
    }
}

/// The metadata that a filter names, as the command line spells it.
fn tags(call: &Node) -> impl Iterator<Item = String> {
    let entries = call.arguments().iter().flat_map(|it| match it.kind {
        Kind::Map => it.children.as_slice(),
        _ => core::slice::from_ref(it),
    });
    entries.map(|entry| match entry.kind {
        Kind::Pair if entry.value().text == "true" => entry.key().text.clone(),
        Kind::Pair => format!("{}:{}", entry.key().text, value(entry.value())),
        _ => value(entry),
    })
}

/// Whether it opens a class or module of a test library.
fn patches_library(node: &Node) -> bool {
    let owner = match node.kind {
        Kind::Class => [node.text.as_str(), &node.detail].join(" "),
        _ if listed(
            "class_eval module_eval prepend define_method define_singleton_method",
            &node.callee().text,
        ) =>
        {
            node.receiver().dotted().unwrap_or_default()
        }
        _ => return false,
    };
    let is_subclass = node.bases().iter().any(|base| base.text != node.text);
    !is_subclass && owner.split([' ', '.']).any(|it| listed("RSpec Minitest MiniTest", it))
}

fn patch(node: &Node, influence: &mut Influence) {
    let is_name = |it: &&Node| matches!(it.kind, Kind::Function | Kind::Text);
    for method in node.descendants().filter(is_name) {
        let name = method.text.as_str();
        let place = if method.kind == Kind::Function { method } else { node };
        if listed(ASSERTIONS, name) || listed(VERDICTS, name) || listed("match matches?", name) {
            match contains(place, |it| it.kind == Kind::Name && it.text.starts_with("super")) {
                true => {
                    influence.watches(&[place], format!("`{name}` of the test library is wrapped"))
                }
                false => influence.rigs(place, format!("`{name}` of the test library is replaced")),
            }
        }
    }
}
