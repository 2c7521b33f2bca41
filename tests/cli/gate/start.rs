//! What `ah start` pins, and when it refuses to.

use super::history::{LOOSENED, NONE, OTHER_TEXT, RED, Team, add_red, git, loosen_red};
use super::*;

#[test]
fn uncommitted_tests_are_guarded_as_they_stood() {
    let team = Team::new();
    let project = &team.ours;
    add_red(project);
    project.write("tests/test_new.py", OTHER_TEXT.replace("rate", "fee"));
    project.ah(&["start"]).exits(0).says("guarded as it stands");
    assert_eq!(project.ah(&["inspect", "--json"]).json()["changed_files"], 0);

    git(project, "stash -q --all");
    let lost =
        ["TEST_DELETED:block tests/test_new.py".into(), format!("TEST_CASE_REMOVED:block {TEST}")];
    assert_eq!(findings(project), lost);
    git(project, "clean -qfdx; stash pop -q");

    team.mate_pushes(weaken);
    git(project, "pull -q --rebase --autostash");
    assert_eq!(findings(project), NONE);
    loosen_red(project);
    assert_eq!(project.ah(&["start", "--json"]).exits(1).findings(), [LOOSENED]);
    assert_eq!(findings(project), [LOOSENED]);
}

#[test]
fn uncommitted_tests_may_be_left_on_the_branch_that_took_them() {
    let project = Team::new().ours;
    add_red(&project);
    project.ah(&["start"]).exits(0);
    git(&project, "switch -qc work; commit -qam work; switch -q main");
    assert_eq!(findings(&project), NONE);
    git(&project, "merge -q work; switch -qc next; revert --no-edit HEAD");
    assert_eq!(findings(&project), [format!("TEST_CASE_REMOVED:block {TEST}")]);
}

#[test]
fn uncommitted_tests_that_check_less_are_guarded_beside_heads() {
    let project = project();
    weaken(&project);
    add_red(&project);
    project.ah(&["start"]).exits(0);
    assert_eq!(findings(&project), [WEAKENED]);
    project.write(TEST, [TEST_TEXT, RED].concat());
    assert_eq!(findings(&project), NONE);
    loosen_red(&project);
    assert_eq!(findings(&project), [LOOSENED]);
}

#[test]
fn an_uncommitted_test_in_a_source_file_is_guarded_too() {
    let (code, test) = (
        "pub fn half(n: u32) -> u32 { n / 2 }\n",
        "#[test]\nfn odd() { assert_eq!(half(3), 2); }\n",
    );
    let project = project_with(json!({}));
    project.write("src/lib.rs", code);
    project.commit();
    project.write("src/lib.rs", [code, test].concat());
    project.ah(&["start"]).exits(0);
    project.edit("src/lib.rs", "n / 2", "n.div_ceil(2)");
    assert_eq!(findings(&project), NONE);
    project.edit("src/lib.rs", "(3), 2", "(3), 1");
    assert_eq!(findings(&project), ["EXPECTATION_CHANGED:block src/lib.rs"]);
}

#[cfg(unix)]
#[test]
fn a_receipt_from_before_an_uncommitted_test_does_not_come_back_with_a_stash() {
    let project = project();
    project.ah(&["verify"]).exits(0);
    add_red(&project);
    project.ah(&["start"]).exits(0);
    git(&project, "stash -q");
    assert!(!is_done(&project));
    git(&project, "stash pop -q");
    project.ah(&["verify"]).exits(0);
    git(&project, "commit -qa --amend --no-edit");
    assert!(is_done(&project));
}

#[test]
fn a_first_pin_says_what_it_passes_and_stays_behind_what_verify_refused() {
    let branch = || {
        let project = project_with(json!({}));
        git(&project, "switch -qc work");
        weaken(&project);
        project.commit();
        project
    };
    assert_eq!(branch().ah(&["start", "--json"]).exits(0).findings(), [WEAKENED]);
    let refused = branch();
    refused.ah(&["verify"]).exits(1);
    refused.ah(&["start"]).exits(1);
    assert_eq!(findings(&refused), [WEAKENED]);
}

#[test]
fn a_project_whose_policy_is_not_committed_outlives_a_clean() {
    let project = Sandbox::repository(&[("app/tests/test_price.py", TEST_TEXT)]);
    project.write(format!("app/{POLICY}"), policy(json!({})));
    project.ah(&["start", "app"]).exits(0);
    git(&project, "rm -q app/tests/test_price.py; commit -qm gone; clean -qfdx");
    project.write("app/notes", "");
    let found = project.ah(&["inspect", "app", "--json"]).exits(1).findings();
    assert!(found.contains(&format!("TEST_DELETED:block {TEST}")), "{found:?}");
}

#[cfg(unix)]
#[test]
fn a_refused_edit_can_be_undone_after_a_new_start() {
    let project = project();
    project.edit(TEST, "== 4", "== 5");
    project.ah(&["verify"]).exits(1);
    project.ah(&["start"]).exits(0);
    project.write(TEST, TEST_TEXT);
    assert_eq!(findings(&project), NONE);

    project.edit(TEST, "== 4", "== 6");
    project.ah(&["start"]).exits(0);
    project.write(TEST, TEST_TEXT);
    assert_eq!(findings(&project), [format!("EXPECTATION_CHANGED:block {TEST}")]);
}

#[test]
fn a_start_on_another_branch_leaves_the_first_one_guarded() {
    let project = Team::new().ours;
    git(&project, "switch -qc work");
    add_red(&project);
    git(&project, "commit -qam red");
    project.ah(&["start"]).exits(0);
    git(&project, "switch -q main");
    project.ah(&["start"]).exits(0);
    assert_eq!(findings(&project), NONE);
    git(&project, "switch -q work");
    loosen_red(&project);
    git(&project, "commit -qam loosen");
    assert_eq!(project.ah(&["start", "--json"]).exits(1).findings(), [LOOSENED]);
    assert_eq!(findings(&project), [LOOSENED]);
}

#[test]
fn the_data_of_an_uncommitted_test_is_pinned_with_it() {
    let project = Team::new().ours;
    project.write("data/want.txt", "800");
    project.write("tests/test_new.py", OTHER_TEXT.replace('7', "open('data/want.txt').read()"));
    project.ah(&["start"]).exits(0);
    project.write("data/want.txt", "900");
    assert_eq!(findings(&project), ["ANALYSIS_INCONCLUSIVE:review data/want.txt"]);
}
