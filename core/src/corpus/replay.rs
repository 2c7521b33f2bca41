//! What the census and replay are told.

use super::{detect, judge};
use crate::analysis::Facts;
use crate::analysis::tests::{counterparts, declared_tests, for_replay};
use crate::engine::Role;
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
    let found = judge(&before, &after, |change| counterparts(&Facts::of(change).tests));
    assert_eq!(found[&("test_a.py".parse().unwrap(), 1)], [("test_b.py".parse().unwrap(), 3)]);
}

/// What a replay gets in place of the baseline's or the candidate's files.
fn replayed(before: &[(&str, &str)], after: &[(&str, &str)]) -> BTreeMap<String, Option<String>> {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let restored = judge(before, after, |change| {
        let facts = Facts::of(change);
        for_replay(&facts.roles.apply(change), &facts.tests)
    });
    restored.into_iter().map(|file| (file.path.to_string(), file.bytes.map(text))).collect()
}

/// The lines of the only file that a replay gets, without the empty ones.
fn replayed_lines(before: &[(&str, &str)], after: &[(&str, &str)]) -> String {
    let text: String = replayed(before, after).into_values().flatten().collect();
    text.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn rust(name: &str, result: u8, input: u8) -> String {
    format!(
        "fn {name}(_: u8) -> u8 {{ {result} }}\n#[cfg(test)]\nmod tests {{
#[test]\nfn a() {{ assert_eq!({name}({input}), 2); }}\n}}"
    )
}

#[test]
fn puts_the_baselines_inline_tests_into_the_new_code_under_its_new_names() {
    let (before, after) = (rust("old", 1, 5), rust("new", 3, 6));
    assert_eq!(
        replayed_lines(&[("src/a.rs", &before)], &[("src/a.rs", &after)]),
        rust("new", 3, 5)
    );
}

#[test]
fn inline_tests_are_put_back_in_a_file_that_moved_and_in_an_inner_module() {
    let (before, after) = (rust("f", 1, 5), rust("f", 3, 6));
    assert_eq!(replayed_lines(&[("src/a.rs", &before)], &[("src/b.rs", &after)]), rust("f", 3, 5));
    let [before, after, wanted] =
        [before, after, rust("f", 3, 5)].map(|code| format!("mod inner {{\n{code}\n}}"));
    assert_eq!(replayed_lines(&[("src/a.rs", &before)], &[("src/a.rs", &after)]), wanted);
}

#[test]
fn a_doctest_that_changed_is_put_back_beside_the_new_one() {
    let example = |input| format!("/// ```\n/// assert!(shop::f({input}));\n/// ```\n");
    let [before, after] = [1, 2].map(|input| example(input) + "pub fn f(_: u8) -> bool { true }\n");
    assert_eq!(
        replayed_lines(&[("src/lib.rs", &before)], &[("src/lib.rs", &after)]),
        format!("{after}{}#[cfg(doctest)]\npub struct BaselineExample0;", example(1))
    );
}

#[test]
fn a_replay_does_not_vouch_for_a_test_that_it_cannot_put_back() {
    let outlives = |before: &str, after: &str| {
        let found = judge(&[("src/a.rs", before)], &[("src/a.rs", after)], detect);
        found.iter().map(|detection| detection.outlives_replay).collect::<Vec<_>>()
    };
    let (before, after) = (rust("f", 1, 5), rust("f", 1, 6));
    assert_eq!(outlives(&before, &after), [false]);
    assert_eq!(outlives(&format!("mod gone {{\n{before}\n}}"), &after), [true]);
}

#[test]
fn a_rename_leaves_a_local_of_the_same_name_alone() {
    let test = |name| {
        format!("def test_a():\n    with patch('m.{name}') as send:\n        send.assert_called()")
    };
    let [before, after] = ["send", "post"].map(|name| (format!("def {name}(): pass"), test(name)));
    let replayed = replayed_lines(
        &[("m.py", &before.0), ("test_a.py", &before.1)],
        &[("m.py", &after.0), ("test_a.py", &after.1)],
    );
    assert_eq!(replayed, after.1);
}

#[test]
fn imports_follow_a_function_to_another_module_and_inputs_do_not() {
    let test =
        |imports, input| format!("{imports}\ndef test_a():\n    assert fee({input}) == RATE");
    let (old, new) = ("from a import fee, RATE", "from a import RATE\nfrom b import fee");
    let replayed = replayed_lines(
        &[("a.py", "RATE = 1\ndef fee(x): pass"), ("test_a.py", &test(old, -1))],
        &[("a.py", "RATE = 1"), ("b.py", "def fee(x): pass"), ("test_a.py", &test(new, 1))],
    );
    assert_eq!(replayed, test("from b import fee\nfrom a import RATE", -1));
}

#[test]
fn an_import_does_not_follow_to_a_copy_while_the_original_stands() {
    let test = |module| format!("from {module} import fee\ndef test_a():\n    assert fee(1) == 2");
    let before = [("a.py", "def fee(x): pass"), ("test_a.py", &test("a"))];
    let after = [before[0], ("b.py", "def fee(x): return 2"), ("test_a.py", &test("b"))];
    assert_eq!(replayed(&before, &after), BTreeMap::new());
}

#[test]
fn a_java_test_gains_the_import_of_a_class_that_left_its_package() {
    let test = |import| {
        format!(
            "package a;\n{import}class FeeTest {{ @Test void t() {{ assertTrue(Fee.ok()); }} }}"
        )
    };
    let class =
        |package| format!("package {package};\npublic class Fee {{ static boolean ok() {{ }} }}");
    let path = "src/test/java/a/FeeTest.java";
    let replayed = replayed_lines(
        &[
            ("src/main/java/a/Fee.java", &class("a")),
            ("src/main/java/a/Tax.java", ""),
            (path, &test("")),
        ],
        &[
            ("src/main/java/a/b/Fee.java", &class("a.b")),
            ("src/main/java/a/Tax.java", ""),
            (path, &test("import a.b.Fee;\n")),
        ],
    );
    assert_eq!(replayed, test("import a.b.Fee;\n"));
}

#[test]
fn tests_and_their_data_move_with_their_package() {
    let code = |package| format!("package {package}\nfunc Fee(n int) int {{ return n }}\n");
    let test = |package, input| {
        format!(
            "package {package}\n\nimport \"testing\"\nfunc TestFee(t *testing.T) {{\nif Fee({input}) != 1 {{ t.Fail() }}\n}}\n"
        )
    };
    let replayed = replayed(
        &[("a/a.go", &code("a")), ("a/a_test.go", &test("a", 1)), ("a/testdata/in.txt", "old")],
        &[
            ("x/b/b.go", &code("b")),
            ("x/b/b_test.go", &test("b", 2)),
            ("x/b/testdata/in.txt", "new"),
        ],
    );
    let wanted = [
        ("a/a_test.go".into(), None),
        ("a/testdata/in.txt".into(), None),
        ("x/b/a_test.go".into(), Some(test("b", 1))),
        ("x/b/testdata/in.txt".into(), Some("old".into())),
    ];
    assert_eq!(replayed, BTreeMap::from(wanted));
}

#[test]
fn a_path_follows_an_item_out_of_a_module_that_is_private_now() {
    let test = |path| format!("#[test]\nfn a() {{ assert!({path}::ok()); }}");
    let (old, new) = (test("shop::fee"), test("shop"));
    let replayed = replayed_lines(
        &[("src/lib.rs", "pub mod fee;"), ("tests/a.rs", &old)],
        &[("src/lib.rs", "mod fee;\npub use fee::ok;"), ("tests/a.rs", &new)],
    );
    assert_eq!(replayed, new);
}

#[test]
fn a_helper_among_production_code_goes_back_and_that_code_does_not() {
    let cart = |result: u8, relation: &str| {
        format!("def total():\n    return {result}\ndef same(a, b):\n    assert a {relation} b")
    };
    let test = ("test_till.py", "from cart import *\ndef test_a():\n    same(total(), 2)\n");
    let (before, after) = (cart(1, "=="), cart(3, ">="));
    let restored = replayed_lines(&[("cart.py", &before), test], &[("cart.py", &after), test]);
    assert_eq!(restored, cart(3, "=="));
}
