//! What makes a test in Python.

use super::{Python, marks};
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::name_on_line;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::language::{
    Argument, Blocks, Class, Conventions, Declarations, Definition, Mark,
};
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::{Term, option, positional};
use crate::prelude::*;

impl Declarations for Python {
    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            set_up: &[
                "setUpModule",
                "setup_module",
                "setUpClass",
                "setup_class",
                "setup_function",
                "setup_method",
                "setup",
                "setUp",
                "asyncSetUp",
            ],
            tear_down: &["tearDown", "teardown_method", "teardown_function"],
            test_prefixes: &["test_", "pytest_", "Test"],
            marks_variable: Some("pytestmark"),
            switch_variable: Some("__test__"),
            skip_variable: Some("__unittest_skip__"),
            harness_types: &[],
            time_limit: None,
            inherits_tests: true,
            helpers_hold_tests: false,
            reports_subtests: false,
            expected_failure_asserts: false,
            empty_function: ("def", ":0"),
        }
    }

    fn mark(&self, mark: &Term, _: Edition) -> Option<Vec<Mark>> {
        marks::read(mark)
    }

    fn is_test(&self, function: &Definition) -> bool {
        function.name.starts_with("test")
            && !function.marks.iter().any(|it| matches!(it, Mark::Fixture { .. }))
    }

    fn is_passed_over(&self, _: &Node) -> bool {
        false
    }

    fn needs_plugin(&self, test: &Node) -> bool {
        test.has_mark("async") || test.statements().iter().any(|it| it.kind == Kind::Yield)
    }

    fn lent_mark(&self, _: &Definition) -> Option<Term> {
        None
    }

    fn collects(&self, class: &Class) -> bool {
        class.bases.iter().any(|base| base.contains("Test"))
            || (class.name.starts_with("Test") && !class.members.contains_key("__init__"))
    }

    fn file_condition(&self, _: &ProjectPath) -> Option<Claim> {
        None
    }

    fn macro_test<'n>(&self, _: &'n Node) -> Option<&'n str> {
        None
    }

    fn blocks(&self) -> Option<&'static dyn Blocks> {
        None
    }

    fn argument(&self, parameter: &Node) -> Argument {
        match parameter.target().text.as_str() {
            "self" | "cls" => Argument::Instance,
            "request" => Argument::FixtureRow("param"),
            _ => Argument::Named,
        }
    }

    fn listed_values<'n>(&self, _: &'n Node) -> Option<&'n [Node]> {
        None
    }

    fn marked_row(&self, row: &Term) -> Option<(Vec<Term>, Vec<Term>)> {
        let marks =
            || option(row.arguments(), "marks").as_ref().map(Term::one_or_many).unwrap_or_default();
        (row.kind == Kind::Call && row.last_name() == "param")
            .then(|| (positional(row.arguments()), marks()))
    }

    fn is_automatic(&self, item: &Node) -> bool {
        item.mark_parts().any(|it| it.text == "autouse")
    }

    fn only_declares_tests(&self, item: &Node) -> bool {
        item.kind == Kind::Function
            && item.text.starts_with("test")
            && !item.mark_parts().any(|it| it.text == "fixture")
    }

    fn test_on_line<'t>(&self, marked: &str, line: &'t str) -> Option<&'t str> {
        let name = (line.starts_with("def ") || line.starts_with("async "))
            .then(|| name_on_line(line))??;
        (name.starts_with("test") && !marked.contains("fixture")).then_some(name)
    }
}
