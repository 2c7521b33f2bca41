//! What the census and replay are told.

use super::judge;
use crate::integrity::Role;
use crate::integrity::preservation::{counterparts, declared_tests, for_replay};
use crate::prelude::*;

#[test]
fn lists_tests_under_their_suites() {
    let source =
        "describe('cart', () => {\n  it('adds', () => {});\n  it.skip(`has ${x}`, f);\n});";
    let tests = declared_tests(&"a.test.js".parse().unwrap(), source.as_bytes(), Role::Test);
    let tests: Vec<_> = tests.iter().map(|it| (it.suites.join(""), &*it.name, it.line)).collect();
    assert_eq!(tests, [("cart".into(), "adds", 2), ("cart".into(), "has ${}", 3)]);
}

#[test]
fn follows_a_test_to_another_name_and_file() {
    let before = [("test_a.py", "def test_a():\n    assert f(1) == 2\n")];
    let after = [("test_b.py", "\n\ndef test_b():\n    assert f(1) == 2\n")];
    let found = judge(&before, &after, counterparts);
    assert_eq!(found[&("test_a.py".parse().unwrap(), 1)], [("test_b.py".parse().unwrap(), 3)]);
}

#[test]
fn puts_the_baselines_inline_tests_into_the_new_code_under_its_new_names() {
    let file = |name: &str, result: u8, expected: u8| {
        let tests = format!(
            "#[cfg(test)]\nmod tests {{\n#[test]\nfn a() {{ assert_eq!({name}(), {expected}); }}\n}}"
        );
        (format!("fn {name}() -> u8 {{ {result} }}\n"), tests)
    };
    let [before, after, wanted] = [file("old", 1, 2), file("new", 3, 3), file("new", 3, 2)];
    let [old, new] = [before, after].map(|(code, tests)| code + &tests);
    let replayed = judge(&[("src/lib.rs", &old)], &[("src/lib.rs", &new)], for_replay);
    assert_eq!(str::from_utf8(&replayed[0].1).unwrap(), format!("{}\n{}\n", wanted.0, wanted.1));
}
