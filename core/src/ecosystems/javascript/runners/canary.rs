//! The text of a canary in JavaScript.

use super::usage_probe;
use crate::engine::Name;
use crate::engine::runner::{PROBE, Planted, Planting};
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, words};
use crate::prelude::*;

/// False assertions. One whose library the file does not have throws too, which does no harm.
const PROBES: &[&str] = &[
    "assert.ok(false)",
    "assert.equal(1, 2)",
    "assert.strictEqual(1, 2)",
    "assert.deepEqual([1], [2])",
    "assert.deepStrictEqual([1], [2])",
    "assert.match('a', /b/)",
    "assert.throws(() => {})",
    "process.getBuiltinModule('assert').ok(false)",
    "process.getBuiltinModule('assert').strict.ok(false)",
    "process.getBuiltinModule('assert').strict.equal(1, 2)",
    "expect(1).toBe(2)",
    "expect([1]).toEqual([2])",
    "expect([1]).toStrictEqual([2])",
    "expect(1).toBeCloseTo(1.01)",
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

/// A file may have a function of its own by such a name, which only compares. So these are tried
/// only if the file imports them from an assertion library.
const BARE_PROBES: &[(&str, &str)] =
    &[("strictEqual", "strictEqual(1, 2)"), ("deepStrictEqual", "deepStrictEqual([1], [2])")];

/// The runners' own names and modules, and the ways to them that need no import by name.
pub(super) fn reaches_runner(node: &Node) -> bool {
    const WAYS: &str = "assert expect test jest vi vitest chai mocha jasmine sinon globalThis global \
        eval Function createRequire getBuiltinModule mainModule _load _cache __vitest_worker__";
    let module = node.argument(0);
    let is_listed = |module: &str| words(module).any(|word| listed(WAYS, word));
    match node.kind {
        Kind::Name => listed(WAYS, &node.text),
        Kind::Member if node.object().is_named("require") => node.text != "resolve",
        Kind::Member => node.object().is_named("process") && listed(WAYS, &node.text),
        Kind::Import => is_listed(&node.text),
        _ => {
            node.callee().is_named("require")
                && (module.kind != Kind::Text || is_listed(&module.text))
        }
    }
}

/// `frame` gets the tests, and must bind the canary's name to the function that declares one.
/// All is on one line, so that one comment turns off TypeScript's checks for it.
pub(super) fn plant(planting: &Planting, frame: impl Fn(&str) -> String) -> Option<Planted> {
    let name = planting.name;
    let attempt = |probe: &&str| format!("try {{ {probe}; return; }} catch (error) {{}} ");
    let bare =
        BARE_PROBES.iter().filter(|(function, _)| imports_assertion(planting.tree, function));
    let attempts: String = PROBES.iter().chain(bare.map(|(_, probe)| probe)).map(attempt).collect();
    let fail = "throw new Error('fails');";
    let usage = usage_probe::expression(planting);
    let tests = format!(
        "{name}('{name}', () => {{ {fail} }}); {name}('{name}{PROBE}', () => {{ {attempts}{fail} }}); \
         {name}('{name}{PROBE}_usage', async () => {{ if (await {usage}) return; {fail} }});"
    );
    Some(Planted::at(planting.text.len(), &format!("// @ts-ignore\n;{}", frame(&tests))))
}

/// Whether the file may hold an `import` statement.
pub(super) fn is_module(&Planting { path, tree, .. }: &Planting) -> bool {
    matches!(Name::of(path).extension, "mjs" | "mts")
        || tree.children.iter().any(|statement| statement.kind == Kind::Import)
}

fn imports_assertion(tree: &Node, function: &str) -> bool {
    tree.children.iter().any(|statement| {
        let module = match statement.kind {
            Kind::Import => statement,
            _ => statement.value().argument(0),
        };
        module.text.contains("assert")
            && statement.target().descendants().any(|part| part.is_named(function))
    })
}
