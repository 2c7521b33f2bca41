//! New tests that fail, or that no check collects.

use super::runs::*;
use crate::sandbox::Sandbox;

const RED: &str = "assert f(3) == 9";

/// A pinned project in which `verify` has seen a new test fail, and whose report now shows a pass.
fn after_a_red_test() -> Sandbox {
    let steps = ["copy", "out/results.xml", "{report}"];
    let project = project(&steps, serde_json::json!({"format": "junit"}), PASSED);
    let three =
        |end| format!("{PASSED}<testcase classname='tests.test_price' name='test_three'{end}");
    project.write("out/results.xml", report(&three("><failure/></testcase>")));
    project.ah(&["start"]).exits(0);
    project.write(TESTS, format!("{}\ndef test_three():\n    {RED}\n", project.read(TESTS)));
    verify(&project).exits(1);
    project.write("out/results.xml", report(&three("/>")));
    project
}

#[test]
fn a_new_test_that_was_seen_to_fail_may_be_corrected_and_not_loosened() {
    let project = after_a_red_test();
    let red = project.read(TESTS);
    for (old, new, finding) in [
        (RED, "assert f(3) > 0", "ASSERTION_WEAKENED:block"),
        ("def test_three", "@pytest.mark.skipif(SLOW)\ndef test_three", "SKIPPED_TEST_ADDED:block"),
        (RED, "assert f(3) == 3", "EXPECTATION_CHANGED:note"),
    ] {
        project.write(TESTS, red.replace(old, new));
        let ran = project.ah(&["inspect", "--json"]).exits(finding.ends_with("block").into());
        assert_eq!(ran.findings().first(), Some(&format!("{finding} {TESTS}")));
    }
}

#[test]
fn it_is_guarded_only_while_the_code_is_as_it_was() {
    let project = after_a_red_test();
    project.edit(TESTS, RED, "assert f(3) > 0");
    verify(&project).exits(1).says("since `ah verify` saw it fail");
    project.write("src/price.py", "def f(n):\n    return n\n");
    project.ah(&["inspect"]).exits(0);
}

#[test]
fn a_new_test_that_no_check_collects_is_refused() {
    const STRAY: &str = "tests/price_checks.py";
    let project = reporting(PASSED);
    project.write(STRAY, "def test_three():\n    assert f(3) == 9\n");
    let refused = verify(&project).exits(1);
    assert_eq!(refused.findings(), [format!("ASSERTION_MISSING:block {STRAY}")]);
    accept(&project, &refused, "ASSERTION_MISSING").exits(0);
    verify(&project).exits(0);
}

#[test]
fn a_test_in_a_folder_of_its_own_may_be_for_another_runner() {
    let project = reporting(PASSED);
    project.write("tests/browser/test_page.py", "def test_three():\n    assert f(3) == 9\n");
    verify(&project).exits(0);
}
