//! The text of a canary in Python.

use crate::engine::runner::{PROBE, Planted, Planting};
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

/// pytest also runs unittest's classes, so a file that has some gets both kinds.
pub(super) fn for_pytest(planting: &Planting) -> Option<Planted> {
    let functions = tests(planting.name, "", PYTEST, "assert 1 == 2");
    let class =
        if planting.text.contains("TestCase") { class(planting.name) } else { String::new() };
    Some(Planted::AtEnd(functions + &class))
}

pub(super) fn for_unittest(planting: &Planting) -> Option<Planted> {
    Some(Planted::AtEnd(class(planting.name)))
}

fn class(name: &str) -> String {
    let methods = tests(name, "self", UNITTEST, "raise AssertionError");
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
