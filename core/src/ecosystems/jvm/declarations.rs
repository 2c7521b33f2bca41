//! What makes a test in Java.

use super::{Java, marks};
use crate::base::path::ProjectPath;
use crate::ecosystems::shared::name_on_line;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::language::{
    Argument, Blocks, Class, Conventions, Declarations, Definition, Mark,
};
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

impl Declarations for Java {
    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            set_up: &["<init>", "setUp", "setup", "setUpClass"],
            tear_down: &["tearDown"],
            test_prefixes: &[],
            marks_variable: None,
            switch_variable: None,
            skip_variable: None,
            harness_types: &[],
            time_limit: None,
            inherits_tests: true,
            helpers_hold_tests: true,
            reports_subtests: false,
            expected_failure_asserts: false,
            empty_function: ("void", "{}"),
        }
    }

    fn mark(&self, mark: &Term, edition: Edition) -> Option<Vec<Mark>> {
        marks::read(mark, edition)
    }

    fn is_test(&self, function: &Definition) -> bool {
        let is_junit3 = || {
            function.name.starts_with("test")
                && function.node.parameters().is_empty()
                && has_test_case(&function.file.children)
        };
        function.marks.iter().any(|it| matches!(it, Mark::Test)) || is_junit3()
    }

    fn is_passed_over(&self, test: &Node) -> bool {
        ["private", "static", "returns"].iter().any(|it| test.has_mark(it))
            && !test.has_mark("TestFactory")
    }

    fn needs_plugin(&self, _: &Node) -> bool {
        false
    }

    /// JUnit 4 runs each test of a class for each row that its `@Parameters` method gives.
    fn lent_mark(&self, function: &Definition) -> Option<Term> {
        let gives_rows = function
            .marks
            .iter()
            .any(|it| matches!(it, Mark::Other(mark) if mark.last_name() == "Parameters"));
        gives_rows.then(|| Term::call(Term::name("MethodSource"), &[Term::string(function.name)]))
    }

    fn collects(&self, class: &Class) -> bool {
        let has = |mark| class.marks.contains(&mark);
        !has("abstract") && !has("private") && (!class.is_nested || has("Nested") || has("static"))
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

    fn argument(&self, _: &Node) -> Argument {
        Argument::Cell(convert)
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
        let marks = || item.mark_parts().map(|mark| mark.text.as_str());
        item.kind == Kind::Function
            && marks().any(|mark| mark.ends_with("Test"))
            && !marks().any(|mark| mark.starts_with("Before"))
    }

    fn test_on_line<'t>(&self, marked: &str, line: &'t str) -> Option<&'t str> {
        let name = marked.starts_with('@').then(|| name_on_line(line))??;
        let mut marks = marked.split(['(', ' ', '\r', '\n']);
        marks.any(|mark| matches!(mark, "@Test" | "@ParameterizedTest")).then_some(name)
    }
}

/// Whether one of these items, or a class inside one, extends JUnit 3's `TestCase`.
fn has_test_case(items: &[Node]) -> bool {
    let extends = |class: &Node| {
        class
            .bases()
            .iter()
            .any(|base| base.kind == Kind::Name && base.text.starts_with("TestCase"))
    };
    items
        .iter()
        .any(|item| item.kind == Kind::Class && (extends(item) || has_test_case(item.statements())))
}

/// JUnit turns a cell of a CSV row into the type of its parameter.
fn convert(cell: &Term, shape: &str) -> Term {
    match (cell.as_text(), shape) {
        (Some(truth @ ("true" | "false")), "boolean" | "Boolean") => {
            Term::leaf(Kind::Constant, truth)
        }
        (Some(text), _) if shape != "String" => text.parse().map_or(cell.clone(), Term::number),
        _ => cell.clone(),
    }
}
