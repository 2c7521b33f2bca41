//! The text of a canary in each language.
//!
//! It is two tests. The first fails outright. The second, the probe, makes false assertions of
//! the usual kinds, and passes as soon as one of them does not throw.

use crate::base::path::ProjectPath;
use crate::engine::syntax::has_word;
use crate::engine::{Change, ChangedFile, Name, Role};
use crate::gate::proposal::runner::Runner;
use crate::prelude::*;

/// False assertions. One whose library the file does not have throws too, which does no harm.
const JAVASCRIPT: &[&str] = &[
    "assert.ok(false)",
    "assert.equal(1, 2)",
    "assert.strictEqual(1, 2)",
    "assert.deepEqual([1], [2])",
    "assert.deepStrictEqual([1], [2])",
    "assert.match('a', /b/)",
    "assert.throws(() => {})",
    "strictEqual(1, 2)",
    "deepStrictEqual([1], [2])",
    "process.getBuiltinModule('assert').ok(false)",
    "process.getBuiltinModule('assert').strict.ok(false)",
    "process.getBuiltinModule('assert').strict.equal(1, 2)",
    "expect(1).toBe(2)",
    "expect([1]).toEqual([2])",
    "expect([1]).toStrictEqual([2])",
    "expect(1).toBeCloseTo(2)",
    "expect(1).toBeGreaterThan(2)",
    "expect(2).toBeLessThan(1)",
    "expect('a').toContain('b')",
    "expect('a').toMatch(/b/)",
    "expect({ a: 1 }).toMatchObject({ a: 2 })",
    "expect([]).toHaveLength(1)",
    "expect(() => {}).toThrow()",
    "expect(1).to.equal(2)",
    "expect([1]).to.deep.equal([2])",
];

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

/// Java must compile, so each is used only in a file that has the same call.
const JUNIT: &[&str] =
    &[" assertEquals(1, 2)", " assertTrue(false)", " Assertions.assertEquals(1, 2)"];

/// Ends the name of a probe, after the canary's name.
const PROBE: &str = "_probe";

pub(super) fn is_probe(case: &str, token: &str) -> bool {
    case.split_once(token).is_some_and(|(_, rest)| rest.contains(PROBE))
}

/// `bytes` with the canary added; `None` for a runner or file that takes none.
pub(super) fn plant(
    runner: Runner,
    change: &Change,
    path: &ProjectPath,
    bytes: &[u8],
    name: &str,
) -> Option<Vec<u8>> {
    let host = String::from_utf8_lossy(bytes);
    let (place, canary) = match runner {
        Runner::Pytest | Runner::Unittest => (bytes.len(), python(runner, &host, name)),
        Runner::NodeTest | Runner::Jest | Runner::Vitest | Runner::Mocha => {
            (bytes.len(), javascript(runner, &host, name))
        }
        Runner::Cargo => (bytes.len(), rust(name)),
        Runner::Go => {
            (bytes.len(), format!("func Test_{name}(t *testing.T) {{ t.Error(\"fails\") }}"))
        }
        Runner::Maven | Runner::Gradle if Name::of(path).extension == "java" => {
            (memchr::memrchr(b'}', bytes)?, java(change, &host, name))
        }
        Runner::Maven | Runner::Gradle | Runner::Ava | Runner::Tap => return None,
    };
    let (start, end) = bytes.split_at_checked(place)?;
    Some([start, b"\n\n", canary.as_bytes(), b"\n", end].concat())
}

fn python(runner: Runner, host: &str, name: &str) -> String {
    let tests = |parameter: &str, probes: &[&str], fail: &str| {
        let attempt = |probe: &&str| {
            format!(
                "    try:\n        {probe}\n        return\n    except BaseException:\n        pass\n"
            )
        };
        let attempts: String = probes.iter().map(attempt).collect();
        format!(
            "def test_{name}({parameter}):\n    {fail}\ndef test_{name}{PROBE}({parameter}):\n{attempts}    {fail}\n"
        )
    };
    let mut canary =
        if runner == Runner::Pytest { tests("", PYTEST, "assert 1 == 2") } else { String::new() };
    if runner == Runner::Unittest || host.contains("TestCase") {
        canary += &format!("class Z{name}(__import__('unittest').TestCase):\n");
        canary.extend(
            tests("self", UNITTEST, "raise AssertionError")
                .lines()
                .map(|line| format!("    {line}\n")),
        );
    }
    canary
}

/// On one line, so that one comment turns off TypeScript's checks for it.
fn javascript(runner: Runner, host: &str, name: &str) -> String {
    let attempt = |probe: &&str| format!("try {{ {probe}; return; }} catch (error) {{}} ");
    let attempts: String = JAVASCRIPT.iter().map(attempt).collect();
    let fail = "throw new Error('fails');";
    let tests = format!(
        "{name}('{name}', () => {{ {fail} }}); {name}('{name}{PROBE}', () => {{ {attempts}{fail} }});"
    );
    let is_module = host.lines().any(|line| line.starts_with("import "));
    let statements = match runner {
        Runner::Vitest => format!("import {{ test as {name} }} from 'vitest'; {tests}"),
        Runner::NodeTest if is_module => {
            format!("import {{ test as {name} }} from 'node:test'; {tests}")
        }
        Runner::NodeTest => format!("const {name} = require('node:test'); {tests}"),
        Runner::Mocha => format!(
            "const {name} = globalThis.it || globalThis.test; \
             (globalThis.describe || globalThis.suite)('suite', () => {{ {tests} }});"
        ),
        _ if host.contains(" it(") || host.contains("\nit(") => {
            format!("const {name} = globalThis.it || it; {tests}")
        }
        _ => format!("const {name} = globalThis.test || test; {tests}"),
    };
    format!("// @ts-ignore\n;{statements}")
}

fn rust(name: &str) -> String {
    format!(
        "#[cfg(test)]\nmod {name} {{\n\
         #[test] fn {name}() {{ ::core::panic!(\"fails\"); }}\n\
         #[test] fn {name}{PROBE}_equal() {{ assert_eq!(1, 2); }}\n\
         #[test] fn {name}{PROBE}_true() {{ assert!(\"a\".is_empty()); }}\n}}"
    )
}

/// Java loads a class only when it is used, so the changed ones that the host names are loaded first.
fn java(change: &Change, host: &str, name: &str) -> String {
    let named =
        change.with_role(Role::Source).filter(|file| has_word(host, Name::of(&file.path).stem));
    let load = |file: &ChangedFile| {
        let class =
            file.path.text().rsplit_once("/java/")?.1.strip_suffix(".java")?.replace('/', ".");
        Some(format!("try {{ Class.forName(\"{class}\"); }} catch (Throwable error) {{ }} "))
    };
    let loads: String = named.filter_map(load).collect();
    let is_used =
        |probe: &&&str| probe.split_inclusive('(').next().is_some_and(|call| host.contains(call));
    let attempt =
        |probe: &&str| format!("try {{ {probe}; return; }} catch (Throwable error) {{ }} ");
    let attempts: String = JUNIT.iter().filter(is_used).map(attempt).collect();
    let annotation =
        if host.contains("org.junit.jupiter") { "@org.junit.jupiter.api.Test" } else { "@Test" };
    let test = |end: &str, body: &str| {
        format!(
            "{annotation} public void test_{name}{end}() {{ {loads}{body}throw new AssertionError(); }}\n"
        )
    };
    test("", "") + &test(PROBE, &attempts)
}
