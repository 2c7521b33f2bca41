//! Accepting findings, without signatures.

use super::*;

#[test]
fn an_acceptance_survives_other_edits_and_lapses_with_its_test() {
    let project = project();
    weaken(&project);
    let id = accept_first(&project);
    crate::schemas::validate(
        &serde_json::from_str(&project.read(&format!(".agentic/accepted/{id}.json"))).unwrap(),
    );
    project.edit(TEST, "\n\n", "\n\n\n# A comment moves every line.\n\n");
    project.commit();
    project.ah(&["inspect"]).exits(0).says("accepted[ASSERTION_REMOVED]").says("reason: wanted");
    project.edit(TEST, "total(0) == 0", "total(0) == 0\n    total(1)");
    project.ah(&["inspect"]).exits(1);
}

#[test]
fn it_asks_first_and_needs_a_real_id_and_reason() {
    let project = project();
    weaken(&project);
    let id =
        project.ah(&["inspect", "--json"]).json()["findings"][0]["id"].as_str().unwrap().to_owned();
    project
        .ah(&["accept", &id, "--reason", "wanted"])
        .exits(2)
        .says("-     assert total(2) == 4")
        .says("--yes");
    project.ah(&["accept", &id, "--reason", " ", "--yes"]).exits(2).says("--reason");
    project
        .ah(&["accept", "0123456789ab", "--reason", "wanted", "--yes"])
        .exits(2)
        .says("no finding");
    project.ah(&["accept", "--reason", "wanted", "--yes"]).exits(2);
    project.ah(&["inspect"]).exits(1);
}

#[test]
fn one_from_before_the_baseline_does_not_count() {
    let project = project();
    weaken(&project);
    let file = format!(".agentic/accepted/{}.json", accept_first(&project));
    project.write(TEST, TEST_TEXT);
    project.commit();
    project.ah(&["start"]).exits(0);
    weaken(&project);
    project.edit(&file, "{", "{ ");
    project.ah(&["inspect"]).exits(1).says("from before the baseline");
    accept_first(&project);
    project.ah(&["inspect"]).exits(0);
}

#[test]
fn one_that_misdescribes_its_finding_does_not_count() {
    let project = project();
    weaken(&project);
    let file = format!(".agentic/accepted/{}.json", accept_first(&project));
    project.edit(&file, "ASSERTION_REMOVED", "TEST_RENAMED");
    project.ah(&["inspect"]).exits(1).says("does not count");
}

#[test]
fn a_path_is_accepted_in_advance_until_the_pin_moves() {
    let project = project();
    project.ah(&["accept", "--path", "tests/**", "--reason", "new prices", "--yes"]).exits(0);
    project.ah(&["start"]).exits(0);
    weaken(&project);
    project.ah(&["inspect"]).exits(0).says("new prices");
    project.git(&["commit", "-q", "--allow-empty", "-m", "other work"]);
    project.ah(&["start"]).exits(0);
    project.ah(&["inspect"]).exits(1);
}

#[test]
fn an_acceptance_of_a_file_too_large_to_read_lapses_too() {
    let project = project_with(json!({"integrity": {"protected": ["data"]}}));
    let large = |last: u8| [vec![b'x'; 8 << 20], vec![last]].concat();
    project.write("data", large(b'1'));
    accept_first(&project);
    project.ah(&["inspect"]).exits(0);
    project.write("data", large(b'2'));
    project.ah(&["inspect"]).exits(1);
}

#[test]
fn a_path_accepted_in_advance_does_not_cover_a_test_that_moves_into_it() {
    const MOVED: &str = "tests/legacy/test_price.py";
    const OLD: &str = "tests/legacy/test_old.py";
    for (old, new) in [("== 4", ">= 0"), ("def test_total", "@pytest.mark.skip\ndef test_total")] {
        let project = project_with(json!({}));
        project.write(OLD, "def test_old():\n    assert old() == 1\n");
        project.commit();
        project.ah(&["accept", "--path", "tests/legacy", "--reason", "old", "--yes"]).exits(0);
        project.edit(OLD, "== 1", ">= 0");
        project.git(&["mv", TEST, MOVED]);
        project.ah(&["start"]).exits(0);
        project.ah(&["inspect"]).exits(0);
        project.edit(MOVED, old, new);
        project.ah(&["inspect"]).exits(1);
    }
}

#[test]
fn a_deletion_stays_accepted_once_its_language_has_an_analyser() {
    let spec =
        "RSpec.describe \"x\" do\n  it(\"y\") { expect(Shop::Cart.new.total).to eq(0) }\nend\n";
    let project = super::project_with(serde_json::json!({}));
    project.write("spec/other_spec.rb", spec);
    project.commit();
    project.remove("spec/other_spec.rb");
    project.ah(&["inspect"]).exits(1);
    let released = include_str!("../../../fixtures/formats/1/acceptance-of-deleted-spec.json");
    project.write(".agentic/accepted/7c4097ad5f64.json", released);
    project.ah(&["inspect"]).exits(0);
}
