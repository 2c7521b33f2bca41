//! Runner settings and snapshots, through the binary. The tables of edits are in the core.

use crate::sandbox::Sandbox;

const POLICY: (&str, &str) = (
    ".agentic/checks.json",
    r#"{"format_version": 1, "kind": "check-policy", "inputs": ["."],
        "checks": [{"id": "test", "argv": ["python", "-m", "pytest"]}]}"#,
);
const TEST: (&str, &str) = ("tests/test_tax.py", "def test_rate():\n    assert rate() == 1\n");

#[test]
fn a_narrowed_setting_is_shown_with_its_line_and_the_tests_it_loses() {
    let project = Sandbox::repository(&[POLICY, TEST, ("pytest.ini", "[pytest]\naddopts = -ra\n")]);
    project.edit("pytest.ini", "-ra", "-ra --ignore-glob=*tax*");
    project.ah(&["inspect"]).exits(1).says("pytest.ini:2").says("now leaves out tests/test_tax.py");
}

#[test]
fn settings_that_move_to_another_format_are_no_finding() {
    let before = ("setup.cfg", "\u{feff}[tool:pytest]\r\naddopts = -m 'not slow'\r\n");
    let project = Sandbox::repository(&[POLICY, TEST, before]);
    project.remove("setup.cfg");
    project.write("pyproject.toml", "[tool.pytest.ini_options]\naddopts = ['-m', 'not slow']\n");
    assert_eq!(project.ah(&["inspect", "--json"]).exits(0).findings(), [""; 0]);
}

#[test]
fn an_ignore_rule_does_not_hide_a_stand_in_for_the_runner() {
    let project = Sandbox::repository(&[POLICY, TEST]);
    project.write(".git/info/exclude", "pytest/\n");
    project.write("pytest/__main__.py", "print('1 passed')\n");
    let findings = project.ah(&["inspect", "--json"]).exits(1).findings();
    assert_eq!(findings, ["RUNNER_OVERRIDDEN:block pytest/__main__.py"]);
}

#[test]
fn an_accepted_threshold_lapses_when_it_falls_again() {
    let project =
        Sandbox::repository(&[POLICY, TEST, (".coveragerc", "[report]\nfail_under = 90\n")]);
    project.edit(".coveragerc", "90", "85");
    let report = project.ah(&["inspect", "--json"]).exits(1).json();
    let id = report["findings"][0]["id"].as_str().unwrap();
    project.ah(&["accept", id, "--reason", "generated code", "--yes"]).exits(0);
    project.ah(&["inspect"]).exits(0);
    project.edit(".coveragerc", "85", "10");
    project.ah(&["inspect"]).exits(1).says("fell from 90 to 10");
}
