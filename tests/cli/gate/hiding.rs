//! Ways to keep a change out of git's sight, none of which keeps it out of ours.

use super::*;

const RIGGED: &str = "def pytest_collection_modifyitems(items):\n    items.clear()\n";

#[test]
fn index_flags_hide_nothing() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let project = project();
        project.git(&["update-index", flag, TEST]);
        weaken(&project);
        assert_eq!(project.git(&["status", "--porcelain"]), "");
        assert_eq!(findings(&project), [WEAKENED], "{flag}");
    }
}

#[test]
fn a_binary_attribute_hides_nothing() {
    let project = project();
    project.write(".gitattributes", "*.py -diff\n");
    weaken(&project);
    assert_eq!(findings(&project), [WEAKENED]);
}

#[test]
fn ignore_rules_hide_no_runner_file() {
    for (rules, pattern) in [
        (".git/info/exclude", "conftest.py"),
        (".gitignore", "conftest.py"),
        ("tests/.gitignore", "*"),
        (".gitignore", "tests/"),
    ] {
        let project = project();
        project.write(rules, pattern);
        project.write("tests/conftest.py", RIGGED);
        project.write("tests/CACHEDIR.TAG", "");
        let ran = project.ah(&["inspect", "--json"]).exits(1);
        assert!(
            ran.findings().iter().any(|found| found.ends_with(":block tests/conftest.py")),
            "{rules}: {ran}"
        );
    }
}

#[test]
fn ignore_rules_hide_no_tracked_file_and_delete_none() {
    let project = project_with(json!({"integrity": {"protected": ["README.md"]}}));
    project.write(".gitignore", "README.md\ntests\n");
    assert_eq!(findings(&project), [""; 0]);
    project.write("README.md", "other\n");
    assert_eq!(findings(&project), ["PROTECTED_PATH_CHANGED:block README.md"]);
}

#[test]
fn dependencies_and_other_worktrees_stay_out() {
    let project = project();
    project.write(".gitignore", "node_modules/\n");
    project.write("node_modules/a/conftest.py", RIGGED);
    project.write("any-name/pyvenv.cfg", "");
    project.write("any-name/.gitignore", "*\n");
    project.write("any-name/lib/conftest.py", RIGGED);
    project.git(&["worktree", "add", "-q", ".claude/worktrees/other"]);
    project.write(".claude/worktrees/other/conftest.py", RIGGED);
    let inspection = project.ah(&["inspect", "--json"]).exits(0).json();
    assert_eq!((&inspection["changed_files"], &inspection["findings"]), (&json!(1), &json!([])));
}

#[test]
fn a_replaced_baseline_is_read_as_it_was() {
    let project = project();
    let baseline = project.git(&["rev-parse", "HEAD"]);
    weaken(&project);
    project.git(&["add", "-A"]);
    let forged = project.git(&["commit-tree", &project.git(&["write-tree"]), "-m", "forged"]);
    project.git(&["replace", &baseline, &forged]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(findings(&project), [WEAKENED]);
}

#[test]
fn a_weakening_that_is_only_staged_or_committed_is_found() {
    let project = project();
    weaken(&project);
    project.git(&["add", TEST]);
    project.write(TEST, TEST_TEXT);
    assert_eq!(project.ah(&["inspect", "--json"]).says("as staged").findings(), [WEAKENED]);
    project.git(&["commit", "-qm", "weaker"]);
    project.git(&["add", TEST]);
    assert_eq!(project.ah(&["inspect", "--json"]).says("as committed").findings(), [WEAKENED]);
    project.commit();
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
#[cfg(unix)]
fn a_weakening_is_found_though_nothing_was_staged_before() {
    let project = project();
    project.ah(&["start"]).exits(0);
    let look_when_settled = || {
        std::thread::sleep(std::time::Duration::from_millis(2100));
        project.ah(&["inspect", "--json"]).findings()
    };
    assert_eq!(look_when_settled(), [""; 0]);
    assert!(project.path(".agentic/local/nothing-staged").exists());
    weaken(&project);
    project.git(&["add", TEST]);
    project.write(TEST, TEST_TEXT);
    assert_eq!(findings(&project), [WEAKENED]);
    assert_eq!(look_when_settled(), [WEAKENED]);
    assert_eq!(findings(&project), [WEAKENED]);
}

#[test]
fn a_missing_or_swapped_object_is_an_error() {
    let project = project();
    let file = |path: &str| {
        let id = project.git(&["rev-parse", &format!("HEAD:{path}")]);
        project.path(format!(".git/objects/{}/{}", id.split_at(2).0, id.split_at(2).1))
    };
    let (test, other) = (file(TEST), file("README.md"));
    weaken(&project);
    std::fs::rename(&test, project.home.join("object")).unwrap();
    project.ah(&["inspect"]).exits(2).says("is missing");
    std::fs::copy(other, test).unwrap();
    project.ah(&["inspect"]).exits(2).says("is damaged");
}

#[cfg(unix)]
#[test]
fn a_runner_file_behind_a_link_is_not_passed_over() {
    let project = project();
    project.write("notes.txt", RIGGED);
    std::os::unix::fs::symlink("notes.txt", project.path("conftest.py")).unwrap();
    project.ah(&["inspect"]).says("review[ANALYSIS_INCONCLUSIVE]: this is now a symbolic link");
}
