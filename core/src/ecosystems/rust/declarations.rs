//! What makes a test in Rust.

use super::{Rust, marks};
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::name_on_line;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::language::{
    Argument, Blocks, Class, Conventions, Declarations, Definition, Mark,
};
use crate::engine::syntax::{Kind, Node, words};
use crate::engine::term::Term;
use crate::prelude::*;

/// Macros that stand among tests and declare none.
const NO_TESTS: &[&str] = &["lazy_static!", "thread_local!", "cfg_if!", "include!", "bitflags!"];

impl Declarations for Rust {
    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            set_up: &[],
            tear_down: &[],
            test_prefixes: &["test_", "Test"],
            marks_variable: None,
            switch_variable: None,
            skip_variable: None,
            harness_types: &[],
            time_limit: None,
            inherits_tests: false,
            helpers_hold_tests: false,
            reports_subtests: false,
            expected_failure_asserts: true,
            empty_function: ("fn", "{}"),
        }
    }

    fn mark(&self, mark: &Term, _: Edition) -> Option<Vec<Mark>> {
        marks::read(mark)
    }

    fn is_test(&self, function: &Definition) -> bool {
        function.marks.iter().any(|it| matches!(it, Mark::Test | Mark::Doctest))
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

    fn macro_test<'n>(&self, call: &'n Node) -> Option<&'n str> {
        let name =
            if call.argument(0).kind == Kind::Name { call.argument(0) } else { call.callee() };
        (!NO_TESTS.contains(&call.callee().text.as_str())).then_some(&name.text)
    }

    fn blocks(&self) -> Option<&'static dyn Blocks> {
        None
    }

    fn argument(&self, _: &Node) -> Argument {
        Argument::Named
    }

    /// rstest's `#[values(…)]`.
    fn listed_values<'n>(&self, parameter: &'n Node) -> Option<&'n [Node]> {
        (parameter.text == "values").then(|| parameter.default().arguments())
    }

    fn marked_row(&self, _: &Term) -> Option<(Vec<Term>, Vec<Term>)> {
        None
    }

    fn is_automatic(&self, _: &Node) -> bool {
        false
    }

    fn only_declares_tests(&self, item: &Node) -> bool {
        item.kind == Kind::Function && item.mark_parts().any(|it| it.text == "test")
    }

    fn test_on_line<'t>(&self, marked: &str, line: &'t str) -> Option<&'t str> {
        let name = (marked.starts_with("#[") && marked.contains("test]"))
            .then(|| name_on_line(line))??;
        words(line).any(|word| word == "fn").then_some(name)
    }
}
