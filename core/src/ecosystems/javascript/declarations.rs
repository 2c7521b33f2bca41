//! What makes a test in JavaScript.

use super::JavaScript;
use crate::base::path::ProjectPath;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::language::{
    Argument, Blocks, Class, Conventions, Declarations, Definition, Mark,
};
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

impl Declarations for JavaScript {
    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            // No runner calls these by name, but tests do, often from a hook that is not followed.
            set_up: &["setup", "setUp"],
            tear_down: &["tearDown"],
            test_prefixes: &["test_", "Test"],
            marks_variable: None,
            switch_variable: None,
            skip_variable: None,
            harness_types: &[],
            // That of Jest and Vitest.
            time_limit: Some(5000.0),
            inherits_tests: true,
            helpers_hold_tests: false,
            reports_subtests: false,
            expected_failure_asserts: false,
            empty_function: ("function", "{}"),
        }
    }

    fn mark(&self, mark: &Term, _: Edition) -> Option<Vec<Mark>> {
        mark.is(Kind::Name, "async").then(Vec::new)
    }

    fn is_test(&self, _: &Definition) -> bool {
        false
    }

    fn is_passed_over(&self, _: &Node) -> bool {
        false
    }

    fn needs_plugin(&self, _: &Node) -> bool {
        false
    }

    fn lent_mark(&self, _: &Definition) -> Option<Term> {
        None
    }

    fn collects(&self, _: &Class) -> bool {
        true
    }

    fn file_condition(&self, _: &ProjectPath) -> Option<Claim> {
        None
    }

    fn macro_test<'n>(&self, _: &'n Node) -> Option<&'n str> {
        None
    }

    fn blocks(&self) -> Option<&'static dyn Blocks> {
        Some(&Self)
    }

    fn argument(&self, _: &Node) -> Argument {
        Argument::Harness
    }

    fn listed_values<'n>(&self, _: &'n Node) -> Option<&'n [Node]> {
        None
    }

    fn marked_row(&self, _: &Term) -> Option<(Vec<Term>, Vec<Term>)> {
        None
    }

    fn is_automatic(&self, _: &Node) -> bool {
        false
    }

    fn only_declares_tests(&self, item: &Node) -> bool {
        let start = core::iter::successors(Some(item), |it| it.children.first()).last();
        let is_hook =
            |link: &Node| link.text.starts_with("before") || link.text.starts_with("after");
        start.is_some_and(|it| it.kind == Kind::Name && is_declarer(&it.text))
            && !item.callee().descendants().any(is_hook)
            && item.arguments().iter().any(|it| it.kind == Kind::Function)
            && item.arguments().len() > 1
    }

    fn test_on_line<'t>(&self, _: &str, line: &'t str) -> Option<&'t str> {
        let (head, _) = line.starts_with(['i', 't', 'd']).then(|| line.split_once('('))??;
        is_declarer(head).then_some(head)
    }
}

/// The plainest names by which a script declares a test or a suite.
fn is_declarer(name: &str) -> bool {
    matches!(name, "test" | "it" | "describe")
}
