//! What an acceptance excuses in a run.

use serde_json::{Value, json};

use super::runs::*;
use crate::sandbox::Sandbox;

#[test]
fn accepting_a_looser_assertion_does_not_allow_a_skip() {
    let project = reporting(PASSED);
    project.edit(TESTS, "f(1) == 1", "f(1) >= 1");
    accept(&project, &verify(&project).exits(1), "ASSERTION_WEAKENED").exits(0);
    verify(&project).exits(0);
    project.write("src/results.xml", report(SKIPPED));
    verify(&project).exits(1).says("TEST_NOT_RUN");

    let skipped = reporting(PASSED);
    skipped.edit(TESTS, "def test_one", "@pytest.mark.skip\ndef test_one");
    skipped.write("src/results.xml", report(SKIPPED));
    accept(&skipped, &verify(&skipped).exits(1), "SKIPPED_TEST_ADDED").exits(0);
    verify(&skipped).exits(0);
}

#[test]
fn an_acceptance_does_not_excuse_a_namesake_in_another_suite() {
    let class = |name| {
        format!("class Test{name}:\n    def test_it(self):\n        assert f{name}() == 1\n\n")
    };
    let case = |name, inside| {
        format!(
            "<testcase classname='tests.test_price.Test{name}' name='test_it'>{inside}</testcase>"
        )
    };
    let results =
        |a, b| format!("<testsuite>{}{}{}</testsuite>", case("A", a), case("B", b), case("C", ""));
    let project = reporting(PASSED);
    project.write(TESTS, ["A", "B", "C"].map(class).concat());
    project.write("src/results.xml", results("", ""));
    project.commit();
    project.edit(TESTS, "class TestA", "@pytest.mark.skip\nclass TestA");
    project.write("src/results.xml", results("<skipped/>", ""));
    accept(&project, &verify(&project).exits(1), "SKIPPED_TEST_ADDED").exits(0);
    verify(&project).exits(0);
    project.write("src/results.xml", results("<skipped/>", "<skipped/>"));
    assert_eq!(verify(&project).exits(1).json()["findings"][0]["test"], "TestB > test_it");
}

/// A change to a data file, without which `test_one` fails.
fn with_changed_data() -> Sandbox {
    let project = project(
        &["copy", "tests/data/results.xml", "{report}"],
        json!({"format": "junit"}),
        PASSED,
    );
    project.write("tests/data/results.xml", report(FAILED));
    project.commit();
    project.write("tests/data/results.xml", report(PASSED));
    project
}

#[test]
fn an_accepted_replay_failure_lapses_with_the_test_side_and_not_with_the_code() {
    let project = with_changed_data();
    accept(&project, &verify(&project).exits(1), "BASELINE_TEST_FAILS").exits(0);
    project.write("src/price.py", "rate = 2\n");
    verify(&project).exits(0);
    project.write("tests/data/results.xml", report(PASSED) + "\n");
    verify(&project).exits(1).says("BASELINE_TEST_FAILS");
}

#[test]
fn an_accepted_edit_to_a_test_does_not_excuse_an_edit_to_its_data() {
    let project = with_changed_data();
    project.edit(TESTS, "f(1) == 1", "f(1) >= 1");
    accept(&project, &verify(&project).exits(1), "ASSERTION_WEAKENED").exits(0);
    verify(&project).exits(1).says("BASELINE_TEST_FAILS");
}

#[test]
fn the_first_releases_acceptance_of_a_replay_failure_still_counts() {
    let project = with_changed_data();
    let stored = include_str!("../../../fixtures/formats/1/replay-acceptance.json");
    let fingerprint = serde_json::from_str::<Value>(stored).unwrap()["fingerprint"].take();
    let id = fingerprint.as_str().unwrap().get(7..19).unwrap();
    project.write(format!(".agentic/accepted/{id}.json"), stored);
    verify(&project).exits(0);
}
