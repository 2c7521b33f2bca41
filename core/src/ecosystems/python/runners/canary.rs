//! The text of a canary in Python.

use crate::engine::runner::{PROBE, Planted, Planting};
use crate::engine::syntax::{Kind, Node};
use crate::prelude::*;

const PYTEST: &[&str] = &[
    "assert 1.0 == __import__('pytest').approx(2.0)",
    "with __import__('pytest').raises(ValueError): pass",
    "assert __import__('math').isclose(1.0, 2.0)",
];

const UNITTEST: &[&str] = &[
    "self.assertEqual(1, 2)",
    "self.assertEqual([1], [2])",
    "self.assertAlmostEqual(1.0, 2.0)",
    "self.assertTrue(False)",
    "self.assertFalse(True)",
    "self.assertIn(1, [])",
    "self.assertRaises(ValueError, int)",
];

/// pytest also runs unittest's classes, whatever its settings call a test. So a file gets one too
/// if it has some, or if none of its tests has the usual name.
pub(super) fn for_pytest(planting: &Planting) -> Option<Planted> {
    let mut source = tests(planting.name, "", PYTEST, "assert 1 == 2");
    let is_usual = |node: &Node| node.kind == Kind::Function && node.text.starts_with("test");
    if planting.text.contains("TestCase") || !planting.tree.descendants().any(is_usual) {
        source += &class(planting.name);
    }
    Some(Planted::at(end_of_definitions(planting), &source))
}

pub(super) fn for_unittest(planting: &Planting) -> Option<Planted> {
    Some(Planted::at(end_of_definitions(planting), &class(planting.name)))
}

/// A closing `if __name__ == "__main__":` starts the tests that are defined above it.
fn end_of_definitions(Planting { text, tree, .. }: &Planting) -> usize {
    let is_guard = |last: &&Node| {
        last.kind == Kind::If && last.condition().descendants().any(|it| it.is_named("__name__"))
    };
    tree.children.last().filter(is_guard).map_or(text.len(), |guard| guard.span.range().start)
}

fn class(name: &str) -> String {
    let methods = tests(&format!("{name}_method"), "self", UNITTEST, "raise AssertionError");
    let body: String = methods.lines().map(|line| format!("    {line}\n")).collect();
    format!("class Z{name}(__import__('unittest').TestCase):\n{body}")
}

fn tests(name: &str, parameter: &str, probes: &[&str], fail: &str) -> String {
    let attempt = |probe: &&str| {
        format!(
            "    try:\n        {probe}\n        return\n    except BaseException:\n        pass\n"
        )
    };
    let attempts: String = probes.iter().map(attempt).collect();
    format!(
        "def test_{name}({parameter}):\n    {fail}\ndef test_{name}{PROBE}({parameter}):\n{attempts}    {fail}\n"
    )
}
