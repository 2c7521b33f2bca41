//! `TestMain`, and whatever else a test file runs before its tests.

use super::super::setting::listed;
use super::{Reading, callee, contains, is_success};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

/// A test file without one of these shows no sign.
pub(super) const CLUES: &[&str] = &["testing.M", "Exit(", "init()"];

pub(super) fn read(root: &Node, reading: &mut Reading) {
    for item in &root.children {
        let inputs =
            if item.kind == Kind::Function { item.child(1).children.as_slice() } else { &[] };
        match inputs.iter().find(|input| input.text.ends_with(".M")) {
            Some(tests) => main(item, &tests.child(0).text, reading),
            None if item.kind == Kind::Function && item.text == "init" => exits(item, reading),
            None if item.kind == Kind::Declare && contains(item, exits_with_success) => {
                reading.rigs(item, "a variable's initialiser ends the run with success");
            }
            None if item.kind == Kind::Declare => {}
            None => continue,
        }
        let is_local = |name: &Node| {
            contains(item, |it| {
                it.kind == Kind::Declare && contains(it.child(0), |own| own == name)
            })
        };
        for node in item.descendants().filter(|node| node.kind == Kind::Assign) {
            let target = node.child(0);
            if target.kind == Kind::Name && target.text != "_" && !is_local(target) {
                reading.watches(&[node], format!("`{}` is set before any test runs", target.text));
            }
        }
        for text in item.descendants().filter(|node| node.kind == Kind::Text) {
            let flag = text.text.trim_start_matches('-').split('=').next().unwrap_or_default();
            if listed("test.run test.skip test.short test.list test.count", flag)
                && !contains(item, |part| part.text == "Command")
            {
                reading.narrows(text, format!("`-{flag}` is set from inside the tests"));
            }
        }
    }
}

fn is_exit(node: &Node) -> bool {
    callee(node).is_some_and(|name| listed("os.Exit syscall.Exit", &name))
}

fn exits_with_success(node: &Node) -> bool {
    is_exit(node) && is_success(node.child(1))
}

/// `TestMain`, or a helper that it hands `tests` to.
fn main(function: &Node, tests: &str, reading: &mut Reading) {
    let is_tests = |node: &Node| node.kind == Kind::Name && node.text == tests;
    let runs = |node: &Node| {
        node.kind == Kind::Call
            && (is_tests(node.child(0).child(0)) || node.arguments().iter().any(is_tests))
    };
    let (name, body) = (&function.text, function.child(2));
    let Some(start) = body.descendants().find(|node| runs(node)) else {
        return reading.rigs(function, format!("`{name}` never runs the tests"));
    };
    exits(function, reading);
    let holds_result =
        |node: &&Node| matches!(node.kind, Kind::Declare | Kind::Assign) && runs(node.child(1));
    let results: Vec<_> =
        body.descendants().filter(holds_result).map(|node| node.child(0)).collect();
    let is_result = |node: &Node| runs(node) || results.contains(&node);
    for node in body.descendants() {
        let is_later = node.span.start > start.span.start;
        let (first, second) = (node.child(0), node.child(1));
        let is_plain = |status: &Node| status.kind == Kind::Number || is_result(status);
        match node.kind {
            Kind::Assign if is_later && is_result(first) && is_success(second) => {
                reading.rigs(node, "the tests' result is replaced by success");
            }
            Kind::Return if is_later && first.kind == Kind::Number && is_success(first) => {
                reading.rigs(node, "the tests' result is replaced by success");
            }
            Kind::Return if node.span.end <= start.span.start && is_success(first) => {
                if body.children.iter().any(|statement| core::ptr::eq(statement, node)) {
                    reading.rigs(node, format!("`{name}` returns before it runs the tests"));
                } else {
                    reading.watches(
                        &[function],
                        format!("`{name}` may return before it runs the tests"),
                    );
                }
            }
            Kind::Assign if is_later && is_result(first) && !is_plain(second) => {
                reading.watches(&[node], "the exit status is no longer plainly the tests' result");
            }
            Kind::Call if is_exit(node) && !is_plain(second) => {
                reading.watches(&[node], "the exit status is no longer plainly the tests' result");
            }
            Kind::If if node.arguments().iter().any(|arm| contains(arm, runs)) => {
                reading.watches(&[first], "the tests now run under another condition");
            }
            _ => {}
        }
    }
}

/// Exits with success. One under a condition, before the tests, may be a helper process's.
fn exits(function: &Node, reading: &mut Reading) {
    let (name, mut has_run, mut passes_on_failure) = (&function.text, false, false);
    for statement in &function.child(2).children {
        has_run |= contains(statement, |node| node.kind == Kind::Member && node.text == "Run");
        let choice = statement.descendants().find(|node| node.kind == Kind::If);
        match statement.descendants().find(|node| exits_with_success(node)) {
            Some(_)
                if passes_on_failure
                    || (!has_run
                        && choice.is_some_and(|choice| choice.child(0).kind != Kind::Constant)) =>
            {
                reading.watches(
                    &[function],
                    format!("`{name}` may exit with success before the tests are done"),
                );
            }
            Some(exit) => {
                reading.rigs(exit, format!("`{name}` exits with success, whatever the tests found"))
            }
            None => passes_on_failure |= has_run && contains(statement, is_exit),
        }
    }
}
