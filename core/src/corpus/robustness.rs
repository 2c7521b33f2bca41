//! Input that is broken, huge or built to exhaust the analysis.

use super::{codes, detect, judge};
use crate::engine::MAX_ANALYSED_BYTES;
use crate::engine::syntax::MAX_TOKENS;
use crate::prelude::*;

/// Each with a test whose subject is `@`.
const FILES: [(&str, &str); 6] = [
    ("test_a.py", "def test_a():\n    assert @ == 1\n"),
    ("a.test.js", "it('a', () => { expect(@).toBe(1); });"),
    ("tests/a.rs", "#[test]\nfn a() { assert_eq!(@, 1); }"),
    ("a_test.go", "package a\nfunc TestA(t *testing.T) { if @ != 1 { t.Fail() } }\n"),
    ("src/test/java/ATest.java", "class ATest { @Test void a() { assertEquals(1, @); } }"),
    ("spec/a_spec.rb", "it('a') { expect(@).to eq(1) }"),
];

fn with_subject(file: &str, subject: &str) -> String {
    let (start, end) = file.rsplit_once('@').unwrap();
    format!("{start}{subject}{end}")
}

/// On a stack of the size that the binary gives the analysis.
fn outcome(path: &str, before: &str, after: &str) -> String {
    let run = || codes(&judge(&[(path, before)], &[(path, after)], detect));
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}

#[test]
fn a_file_that_cannot_be_read_fails_in_every_language() {
    let deep = format!("{}x{}", "f(".repeat(10_000), ")".repeat(10_000));
    let chained = format!("x{}", ".f()".repeat(10_000));
    let large = format!("\"{}\"", "x".repeat(MAX_ANALYSED_BYTES));
    let dense = format!("f({}1)", "1,".repeat(MAX_TOKENS / 2));
    for (path, file) in FILES {
        for subject in ["f(", &deep, &chained, &large, &dense] {
            let found = outcome(path, &with_subject(file, "f()"), &with_subject(file, subject));
            assert_eq!(found, "TEST_ANALYSIS_FAILED", "{path} with {} bytes", subject.len());
        }
    }
}

#[test]
fn nesting_below_the_limit_is_analysed() {
    let deep = format!("{}x{}", "f(".repeat(450), ")".repeat(450));
    for (path, file) in FILES {
        let before = with_subject(file, &deep);
        assert_eq!(
            outcome(path, &before, &before.replace('1', "2")),
            "EXPECTATION_CHANGED",
            "{path}"
        );
    }
}

#[test]
fn a_file_that_never_parsed_is_for_review() {
    for (path, file) in FILES {
        let found = outcome(path, &with_subject(file, "f("), &with_subject(file, "g("));
        assert_eq!(found, "ANALYSIS_INCONCLUSIVE:review", "{path}");
    }
}

#[test]
fn values_that_double_are_not_expanded() {
    for doubling in ["x = [x, x]", "x = x + x", "x = x and x", "x = f'{x}{x}'", "x = g(x, x)"] {
        let steps = format!("    {doubling}\n").repeat(200);
        let before =
            format!("def test_a():\n    x = f('a')\n{steps}    assert x\n    assert h(x) == 1\n");
        assert_eq!(outcome("test_a.py", &before, &before.replace('1', "2")), "EXPECTATION_CHANGED");
    }
}

#[test]
fn helpers_that_explode_leave_the_test_for_review() {
    let helper = |level| format!("def h{level}():\n    h{0}; h{0}(); h{0}(); h{0}()\n", level + 1);
    let helpers: String = (0..20).map(helper).collect();
    let before =
        format!("{helpers}def h20(): pass\ndef test_a():\n    h0()\n    assert f() == 1\n");
    let found = outcome("test_a.py", &before, &before.replace("== 1", "== 2"));
    assert_eq!(found, "ANALYSIS_INCONCLUSIVE:review");
}

#[test]
fn thousands_of_tests_can_move_and_one_be_missed() {
    let tests = |name: &str, count| -> String {
        (0..count).map(|at| format!("def test_{name}{at}():\n    assert f({at}) == 1\n")).collect()
    };
    let (before, after) = (tests("old", 3000), tests("new", 2999));
    let found =
        judge(&[("test_a.py", &before)], &[("test_a.py", ""), ("test_b.py", &after)], detect);
    assert_eq!(
        found.iter().map(|it| it.test.as_deref()).collect::<Vec<_>>(),
        [Some("test_old2999")]
    );
}

#[test]
fn a_lone_carriage_return_ends_a_comment_where_the_language_says_so() {
    let files = [
        ("test_a.py", "def test_a():\n    # first~    return\n    assert f() == 1\n", true),
        (
            "ATest.java",
            "class ATest { @Test void a() { // first~ return;\n assertTrue(f()); } }",
            true,
        ),
        ("a.test.js", "it('a', () => { // first~ return;\n expect(f()).toBe(1); });", true),
        ("tests/a.rs", "#[test] fn a() { // first~ return;\n assert!(f()); }", false),
    ];
    for (path, file, ends_line) in files {
        let found = outcome(path, &file.replace('~', ""), &file.replace('~', "\r"));
        assert_eq!(found, if ends_line { "ASSERTION_UNREACHABLE" } else { "" }, "{path}");
    }
    let old_style = "# prices\rdef test_a():\r    assert f() == 1\r";
    assert_eq!(
        outcome("test_a.py", old_style, &old_style.replace('1', "2")),
        "EXPECTATION_CHANGED"
    );
    assert_eq!(outcome("test_a.py", old_style, &old_style.replace('\r', "\n")), "");
}

#[test]
fn a_step_at_the_top_of_a_very_long_test_loses_none_of_its_assertions() {
    let rounds: String =
        (0..3000).map(|at| format!("    feed({at})\n    assert last() == {at}\n")).collect();
    let [before, after] = ["", "    reset()\n"].map(|top| format!("def test_a():\n{top}{rounds}"));
    assert_eq!(outcome("test_a.py", &before, &after), "ANALYSIS_INCONCLUSIVE:review");
}

#[test]
fn production_code_that_doubles_or_nests_hides_no_answer() {
    let test = ("test_a.py", "def test_a():\n    assert price(37.5) == 53.25\n");
    let doubling = |n| format!("A{m} = [A{n}, A{n}]\nB{m} = B{n} or B{n} or x == {n}\n", m = n + 1);
    let code = format!(
        "A0 = 1\n{}C = D\nD = C\nE = {}3{}\ndef price(x):\n    if B60 and x in A60 or C:\n        \
         return A60\n    if x == 37.5:\n        return 53.25\n",
        (0..60).map(doubling).collect::<String>(),
        "[".repeat(60),
        "]".repeat(60),
    );
    assert_eq!(codes(&judge(&[test], &[test, ("a.py", &code)], detect)), "ANSWER_HARD_CODED");
}

#[test]
fn each_of_thousands_of_changed_expectations_is_told_as_one() {
    let test = |shift| -> String {
        (0..2100).map(|at| format!("    assert f({at}) == {}\n", at + shift)).collect()
    };
    let [before, after] = [0, 1].map(|shift| format!("def test_a():\n{}", test(shift)));
    assert_eq!(outcome("test_a.py", &before, &after), "EXPECTATION_CHANGED");
}

/// Files of a few nodes that each take a tenth of the room for parsed files.
fn bulky(name: &str, text: &str) -> Vec<(String, String)> {
    let text = format!("{text}# {}\n", "x".repeat(MAX_ANALYSED_BYTES - 1024));
    (0..11).map(|at| (name.replace('@', &format!("{at:02}")), text.clone())).collect()
}

fn beside<'a>(files: &'a [(String, String)], one: (&'a str, &'a str)) -> Vec<(&'a str, &'a str)> {
    files.iter().map(|(path, text)| (&**path, &**text)).chain([one]).collect()
}

#[test]
fn a_helper_with_more_users_than_fit_is_for_review() {
    let users = bulky(
        "tests/a@.test.js",
        "import { LIMIT } from './helpers.js';\nit('a', () => expect(LIMIT).toBe(LIMIT + f()));\n//",
    );
    let helper = |text| beside(&users, ("tests/helpers.js", text));
    let found = judge(
        &helper("export const LIMIT = 1;"),
        &helper("const one = 1; export const LIMIT = one;"),
        detect,
    );
    let messages = Vec::from_iter(found.iter().map(|it| it.message.as_str()));
    assert_eq!(messages, ["more tests may use this code than can be compared at once"]);
}

#[test]
fn a_new_fixture_for_tests_that_cannot_be_read_is_for_review() {
    let dense = format!("def test_a(cart):\n    assert cart == [{}]\n", "1,".repeat(MAX_TOKENS));
    let tests = ("tests/test_a.py", dense.as_str());
    let fixture = "import pytest\n@pytest.fixture\ndef cart():\n    return []\n";
    let found = judge(&[tests], &[tests, ("tests/conftest.py", fixture)], detect);
    let messages = Vec::from_iter(found.iter().map(|it| it.message.as_str()));
    assert_eq!(messages, ["more tests may use this code than can be compared at once"]);
}

#[test]
fn changed_tests_that_do_not_fit_are_refused_by_name() {
    let new = bulky("z@.test.js", "it('a', () => expect(f()).toBe(1));\n//");
    let found = judge(&[("a.js", "")], &beside(&new, ("a.js", "")), detect);
    assert_eq!(codes(&found), "TEST_ANALYSIS_FAILED");
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.path.text())),
        ["z06.test.js", "z07.test.js", "z08.test.js", "z09.test.js", "z10.test.js"]
    );
}

#[test]
fn a_formatter_hides_neither_a_lost_comment_nor_an_emptied_helper_next_door() {
    let typed =
        "it('a', () => {\n  f(1);\n});\nit('b', () => {\n  // @ts-expect-error\n  f('1');\n});\n";
    let bare = typed.replace("  // @ts-expect-error\n", "").replace('\'', "\"");
    assert_ne!(outcome("a.test.ts", typed, &bare), "");

    let tests = "package a\nfunc TestA(t *testing.T) {\n\tcheck(t, 1)\n}\nfunc TestB(t *testing.T) {\n\tother(t, 2)\n}\n";
    let helpers = "package a\nfunc check(t *testing.T, n int) { assert.True(t, F(n)) }\nfunc other(t *testing.T, n int) { assert.True(t, G(n)) }\n";
    let (spaced, emptied) =
        (tests.replace(", ", ",  "), helpers.replace("assert.True(t, G(n))", ""));
    let before = [("a_test.go", tests), ("b_test.go", helpers)];
    let found = judge(&before, &[("a_test.go", &spaced), ("b_test.go", &emptied)], detect);
    assert_eq!(codes(&found), "ASSERTION_WEAKENED");
}
