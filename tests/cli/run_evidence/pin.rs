//! Runs and the pin.

use serde_json::Value;

use super::runs::*;

#[test]
fn the_pin_does_not_move_past_what_only_a_run_found() {
    let project = reporting(PASSED);
    project.ah(&["start"]).exits(0);
    project.write("src/results.xml", report(SKIPPED));
    project.commit();
    verify(&project).exits(1);
    // Neither a lost receipt nor a run that stops early forgets it.
    project.git(&["clean", "-qfdx"]);
    project.write("src/results.xml", report(FAILED));
    verify(&project).exits(1);
    let refused = project.ah(&["start", "--json"]).exits(1);
    assert_eq!(refused.findings(), [format!("TEST_NOT_RUN:block {TESTS}")]);
    project.write("src/results.xml", report(PASSED));
    verify(&project).exits(0);
    project.ah(&["start"]).exits(0);
}

#[test]
fn trials_have_the_tests_that_were_uncommitted_at_the_start() {
    const NEW: &str = "tests/data/new.txt";
    let project = project(&["require", NEW, "wanted"], Value::Null, PASSED);
    project.write(NEW, "wanted\n");
    project.ah(&["start"]).exits(0);
    project.write(NEW, "wanted, and more\n");
    assert_eq!(verify(&project).exits(0).findings(), [format!("ANALYSIS_INCONCLUSIVE:note {NEW}")]);
}

#[test]
fn no_replay_of_heads_data_settles_an_edit_to_the_data_that_was_pinned() {
    let project = project(&["require", DATA, "ten"], Value::Null, PASSED);
    project.write(DATA, "ten\nand a new case\n");
    project.ah(&["start"]).exits(0);
    verify(&project).exits(0);
    project.write(DATA, "ten\nand an easier case\n");
    verify(&project).exits(1).says("uncommitted at `ah start`");
}
