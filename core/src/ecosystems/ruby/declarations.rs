//! What makes a test in Ruby.

use super::syntax::{LET, PRIVATE, block_of};
use super::{Ruby, blocks};
use crate::base::path::ProjectPath;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::language::{
    Argument, Blocks, Class, Conventions, Declarations, Definition, Mark,
};
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

impl Declarations for Ruby {
    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            set_up: &["before_setup", "setup", "after_setup"],
            tear_down: &["before_teardown", "teardown", "after_teardown"],
            test_prefixes: &["test_"],
            marks_variable: None,
            switch_variable: None,
            skip_variable: None,
            harness_types: &[],
            time_limit: None,
            inherits_tests: true,
            helpers_hold_tests: false,
            reports_subtests: false,
            expected_failure_asserts: false,
            empty_function: ("def", " end"),
        }
    }

    fn mark(&self, mark: &Term, _: Edition) -> Option<Vec<Mark>> {
        match mark.text.as_str() {
            LET => Some(vec![Mark::Fixture { name: None, is_automatic: false, values: None }]),
            PRIVATE => Some(Vec::new()),
            _ => None,
        }
    }

    fn is_test(&self, function: &Definition) -> bool {
        is_test_method(function.node)
    }

    fn is_passed_over(&self, test: &Node) -> bool {
        test.has_mark(PRIVATE)
    }

    fn needs_plugin(&self, _: &Node) -> bool {
        false
    }

    fn lent_mark(&self, _: &Definition) -> Option<Term> {
        None
    }

    fn collects(&self, class: &Class) -> bool {
        !class.bases.is_empty()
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

    /// All files share their classes, methods and constants, and the last definition of each wins.
    fn is_automatic(&self, item: &Node) -> bool {
        matches!(item.kind, Kind::Class | Kind::Function)
            || item.target().text.starts_with(char::is_uppercase)
    }

    fn only_declares_tests(&self, item: &Node) -> bool {
        let (callee, has_block) = (item.callee(), block_of(item).kind == Kind::Function);
        let is_own = callee.kind == Kind::Name || item.receiver().is_named("RSpec");
        is_test_method(item)
            || (is_own
                && has_block
                && (blocks::is_suite(&callee.text) || blocks::is_test(&callee.text)))
    }

    /// No test starts a line, since each stands in a class or a suite.
    fn test_on_line<'t>(&self, _: &str, _: &'t str) -> Option<&'t str> {
        None
    }
}

fn is_test_method(node: &Node) -> bool {
    node.kind == Kind::Function
        && node.text.starts_with("test_")
        && node.parameters().is_empty()
        && !node.has_mark(LET)
}
