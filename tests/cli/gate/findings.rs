//! The findings that need only paths and bytes, and how findings print.

use super::*;

#[test]
fn a_refusal_reads_like_a_diagnostic() {
    let _steady = steady();
    let project = project_with(json!({"integrity": {"protected": ["src/state.txt"]}}));
    project.ah(&["start"]).exits(0);
    project.write("src/state.txt", "\x1b[2Jbetter\n");
    insta::assert_snapshot!(project.ah(&["inspect"]));
}

#[test]
fn immutable_tests_allow_no_edit_and_no_move() {
    let project = project_with(json!({"integrity": {"existing_tests": "immutable"}}));
    project.write("tests/test_new.py", "def test_new():\n    assert total(1) == 2\n");
    assert_eq!(findings(&project), [""; 0]);
    project.edit(TEST, "\n\n", "\n# Prices.\n");
    assert_eq!(findings(&project), ["EXISTING_TEST_MODIFIED:block tests/test_price.py"]);
    project.git(&["checkout", TEST]);
    project.git(&["mv", TEST, "tests/test_cost.py"]);
    let found = findings(&project);
    assert!(
        matches!(found.as_slice(), [only] if only.starts_with("TEST_RENAMED:block")),
        "{found:?}"
    );
}

#[test]
fn allowed_tests_may_lose_assertions_but_not_go() {
    let project = project_with(json!({"integrity": {"existing_tests": "allowed"}}));
    weaken(&project);
    project.ah(&["inspect"]).exits(0);
    project.remove(TEST);
    assert_eq!(findings(&project), ["TEST_DELETED:block tests/test_price.py"]);
}

#[test]
fn rules_change_levels() {
    let project = project_with(
        json!({"integrity": {"rules": {"NEW_TEST_NOT_ALLOWED": "block", "ASSERTION_REMOVED": "off"}}}),
    );
    weaken(&project);
    project.write("tests/test_new.py", "def test_new():\n    assert total(1) == 2\n");
    assert_eq!(findings(&project), ["NEW_TEST_NOT_ALLOWED:block tests/test_new.py"]);
}

#[test]
fn an_unmerged_path_blocks() {
    let project = project();
    for (branch, start) in [("left", "main"), ("right", "main")] {
        project.git(&["switch", "-qc", branch, start]);
        project.write("README.md", branch);
        project.commit();
    }
    project.run(project.command("git").args(["merge", "left"])).exits(1);
    assert_eq!(findings(&project), ["UNMERGED_PATH:block README.md"]);
}

#[test]
fn every_code_is_explained() {
    let anywhere = Sandbox::new();
    for code in ah_core::document::Code::ALL {
        let explained =
            anywhere.ah(&["explain", &code.name().to_lowercase(), "--json"]).exits(0).json();
        for part in ["what", "why", "fix", "bad", "good"] {
            assert_ne!(explained[part], "", "{code} lacks `{part}`");
        }
    }
    anywhere.ah(&["explain", "NOTHING"]).exits(2).says("TEST_DELETED");
}
