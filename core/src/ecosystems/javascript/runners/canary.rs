//! The text of a canary in JavaScript.

use crate::engine::runner::{PROBE, Planted, Planting};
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

/// `frame` gets the two tests, and must bind the canary's name to the function that declares one.
/// All is on one line, so that one comment turns off TypeScript's checks for it.
pub(super) fn plant(planting: &Planting, frame: impl Fn(&str) -> String) -> Option<Planted> {
    let name = planting.name;
    let attempt = |probe: &&str| format!("try {{ {probe}; return; }} catch (error) {{}} ");
    let attempts: String = PROBES.iter().map(attempt).collect();
    let fail = "throw new Error('fails');";
    let tests = format!(
        "{name}('{name}', () => {{ {fail} }}); {name}('{name}{PROBE}', () => {{ {attempts}{fail} }});"
    );
    Some(Planted::AtEnd(format!("// @ts-ignore\n;{}", frame(&tests))))
}
