//! Running the checks.

use super::*;

fn statuses(receipt: &Value) -> Vec<&str> {
    receipt["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["outcome"]["status"].as_str().unwrap())
        .collect()
}

#[test]
fn it_shows_progress_and_the_failing_checks_output() {
    let _steady = steady();
    let checks = [
        check("lint", &["print", "quiet"]),
        check("unit", &["print", "2 != 3", "exit", "1"]),
        check("docs", &[]),
    ];
    let project = project_with(json!({"checks": checks}));
    project.ah(&["start"]).exits(0);
    insta::assert_snapshot!(format!("{}\n{}", project.ah(&["verify"]), project.ah(&["status"])));
    let receipt = project.ah(&["verify", "--json", "--continue-on-failure"]).exits(1).json();
    assert_eq!(statuses(&receipt), ["passed", "failed", "passed"]);
}

#[test]
fn an_optional_failure_is_shown_and_fails_nothing() {
    let mut optional = check("extra", &["exit", "3"]);
    optional["required"] = false.into();
    let project = project_with(json!({"checks": [optional, check("unit", &[])]}));
    assert_eq!(statuses(&project.ah(&["verify", "--json"]).exits(0).json()), ["failed", "passed"]);
    assert!(is_done(&project));
}

#[test]
fn a_check_that_writes_an_input_is_told_the_path_and_the_fix() {
    let project =
        project_with(json!({"checks": [check("unit", &["write", "src/run.cache", "1"])]}));
    project
        .ah(&["verify"])
        .exits(1)
        .says("src/run.cache changed while the checks ran")
        .says(".gitignore");
    project.write(".gitignore", "*.cache\n");
    project.ah(&["verify"]).exits(0);
}

#[test]
fn a_check_may_write_a_committed_file_again_if_the_owner_excludes_it() {
    let verify = |path: &str, written: &str, exclude: &str| {
        let checks = [check("unit", &["write", path, written])];
        let project = project_with(json!({"checks": checks, "exclude": [exclude]}));
        project.write(path, "same");
        project.commit();
        project.ah(&["verify"])
    };
    verify("src/made.ts", "same", "other").exits(1).says("name them in the policy's `exclude`");
    verify("src/made.ts", "same", "src/*.ts").exits(0);
    verify("src/made.ts", "another", "src/*.ts").exits(1).says("src/made.ts changed while");
    verify("tests/made.ts", "same", "tests").exits(1).says("tests/made.ts changed while");
    verify("tests/made.ts", "same", "tests/made.ts").exits(0);
}

#[test]
fn a_file_fixed_for_the_run_and_restored_is_noticed() {
    let steps = [
        "write",
        "src/state.txt",
        "good",
        "require",
        "src/state.txt",
        "good",
        "write",
        "src/state.txt",
        "bad",
    ];
    let project = project_with(json!({"checks": [check("unit", &steps)]}));
    project.write("src/state.txt", "bad");
    let receipt = project.ah(&["verify", "--json"]).exits(1).json();
    assert_eq!(
        (statuses(&receipt), &receipt["changed_inputs"]),
        (vec!["passed"], &json!(["src/state.txt"]))
    );
    assert!(!is_done(&project));
}

#[test]
fn ignored_tests_that_a_check_generates_are_inspected_and_bound() {
    let project =
        project_with(json!({"checks": [check("unit", &["copy", "template", "test_made.py"])]}));
    project.write(".gitignore", "test_made.py\n");
    project.write("template", "def test_made():\n    assert total(1) == 2\n");
    project.ah(&["verify"]).exits(0);
    assert!(is_done(&project));
    project.write(
        "template",
        "import pytest\n\n@pytest.mark.skip\ndef test_made():\n    assert total(1) == 2\n",
    );
    assert_eq!(
        project.ah(&["verify", "--json"]).exits(1).findings(),
        ["SKIPPED_TEST_ADDED:block test_made.py"]
    );
}

#[test]
fn a_missing_tool_or_input_cannot_be_judged() {
    project_with(json!({"checks": [{"id": "unit", "argv": ["no-such-tool"]}]}))
        .ah(&["verify"])
        .exits(2)
        .says("not on PATH");
    project_with(json!({"inputs": ["lib"]})).ah(&["verify"]).exits(2).says("`lib` is missing");
}

#[test]
fn local_state_ignores_itself_and_does_not_grow() {
    let project = project();
    let count = || {
        project.ah(&["verify"]).exits(0);
        std::fs::read_dir(project.path(".agentic/local")).unwrap().count()
    };
    assert_eq!(count(), count());
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
