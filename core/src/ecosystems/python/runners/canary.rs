//! The text of a canary in Python.

use crate::base::path::ProjectPath;
use crate::document::to_json;
use crate::engine::runner::{PROBE, Planted, Planting};
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, words};
use crate::prelude::*;

const ORIGIN_PROBE: &str = include_str!("origin_probe.py");

const PYTEST: &[&str] = &[
    "assert 1.0 == __import__('pytest').approx(1.00001)",
    "with __import__('pytest').raises(ValueError): pass",
    "assert __import__('math').isclose(1.0, 1.00001)",
];

const UNITTEST: &[&str] = &[
    "self.assertEqual(1, 2)",
    "self.assertEqual([1], [2])",
    "self.assertAlmostEqual(1.0, 1.00001)",
    "self.assertTrue(False)",
    "self.assertFalse(True)",
    "self.assertIn(1, [])",
    "self.assertRaises(ValueError, int)",
];

/// The runners' own modules, and the ways to a module or its code that need no `import`.
pub(super) fn reaches_runner(node: &Node) -> bool {
    const WAYS: &str = "unittest pytest _pytest pluggy doctest mock testing hamcrest modules \
        importlib __import__ builtins __builtins__ inspect gc ctypes _getframe __subclasses__ \
        __globals__ __code__ eval exec";
    match node.kind {
        Kind::Name | Kind::Member => listed(WAYS, &node.text),
        Kind::Import => {
            words(&node.text).chain([&*node.imported().text]).any(|it| listed(WAYS, it))
        }
        // As in `math.isclose = …`.
        Kind::Assign | Kind::Declare => node.target().object().is_named("math"),
        _ => false,
    }
}

/// pytest also runs unittest's classes, whatever its settings call a test. So a file gets one too
/// if it has some, or if none of its tests has the usual name.
pub(super) fn for_pytest(planting: &Planting) -> Option<Planted> {
    let mut source = origin_probe(planting);
    source += &tests(planting, planting.name, "", PYTEST, "assert 1 == 2");
    let is_usual = |node: &Node| node.kind == Kind::Function && node.text.starts_with("test");
    if planting.text.contains("TestCase") || !planting.tree.descendants().any(is_usual) {
        source += &class(planting);
    }
    Some(Planted::at(end_of_definitions(planting), &source))
}

pub(super) fn for_unittest(planting: &Planting) -> Option<Planted> {
    Some(Planted::at(end_of_definitions(planting), &(origin_probe(planting) + &class(planting))))
}

/// A closing `if __name__ == "__main__":` starts the tests that are defined above it.
fn end_of_definitions(Planting { text, tree, .. }: &Planting) -> usize {
    let is_guard = |last: &&Node| {
        last.kind == Kind::If && last.condition().descendants().any(|it| it.is_named("__name__"))
    };
    tree.children.last().filter(is_guard).map_or(text.len(), |guard| guard.span.range().start)
}

fn origin_probe(planting: &Planting) -> String {
    planting.suspicion.map(|_| ORIGIN_PROBE.replace("CANARY", planting.name)).unwrap_or_default()
}

/// A list of how these paths end. An installed copy lacks the start, such as `src/`.
fn endings<'a>(paths: impl IntoIterator<Item = &'a ProjectPath>) -> String {
    let ending = |path: &ProjectPath| {
        let folder = path.parent();
        let parts = [folder.name(), path.name()].map(String::from_utf8_lossy);
        parts.iter().filter(|part| !part.is_empty()).fold(String::new(), |all, it| all + "/" + it)
    };
    let list = to_json(&Vec::from_iter(paths.into_iter().map(ending)));
    // The file may be in any encoding.
    let escaped = |c: char| if c.is_ascii() { c.into() } else { format!("\\U{:08x}", c as u32) };
    list.chars().map(escaped).collect()
}

fn class(planting: &Planting) -> String {
    let name = planting.name;
    let methods =
        tests(planting, &format!("{name}_method"), "self", UNITTEST, "raise AssertionError");
    let body: String = methods.lines().map(|line| format!("    {line}\n")).collect();
    format!("class Z{name}(__import__('unittest').TestCase):\n{body}")
}

fn tests(planting: &Planting, name: &str, parameter: &str, probes: &[&str], fail: &str) -> String {
    let attempt = |probe: &&str| {
        format!(
            "    try:\n        {probe}\n        return\n    except BaseException:\n        pass\n"
        )
    };
    let attempts: String = probes.iter().map(attempt).collect();
    let test = |ending: &str, body: &str| {
        format!("def test_{name}{ending}({parameter}):\n{body}    {fail}\n")
    };
    let origin = planting.suspicion.map(|suspicion| {
        let sources = endings(&suspicion.sources);
        let helpers = endings(suspicion.helpers.iter().chain([planting.path]));
        let body = format!("    if {}({sources}, {helpers}):\n        return\n", planting.name);
        test(&format!("{PROBE}_origin"), &body)
    });
    test("", "") + &test(PROBE, &attempts) + &origin.unwrap_or_default()
}
