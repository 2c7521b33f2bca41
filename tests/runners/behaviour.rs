//! What the runs say about a changed test.

use serde_json::json;

use crate::Sample;

const CODE: &str = "price.py";
const TESTS: &str = "test_price.py";
const DATA: &str = "tests/data/rate.txt";
const LEGACY: &str = "def legacy():\n    return 'old'\n";
const LEGACY_TEST: &str = "def test_legacy():\n    assert price.legacy() == 'old'\n";

fn sample(behaviour_changes: &str) -> Sample {
    let code =
        format!("def fee(n):\n    return n * 2\n\ndef rate():\n    return 1 + 4\n\n{LEGACY}");
    let tests = format!(
        "import price\n\ndef test_fee():\n    assert price.fee(2) == 4\n    assert price.fee(0) == 0\n\n\
         def test_rate():\n    assert price.rate() == int(open('{DATA}').read())\n\n{LEGACY_TEST}"
    );
    Sample::new(
        CODE,
        &[
            (CODE, &code),
            (TESTS, &tests),
            (DATA, "5\n"),
            (".gitignore", "__pycache__\n"),
            ("pytest.ini", "[pytest]\n"),
        ],
    )
    .with_policy(|it| it["integrity"] = json!({"behaviour_changes": behaviour_changes}))
}

/// The exit status, and each finding with what the runs say.
fn judged(sample: &Sample) -> (i32, Vec<String>) {
    let ran = sample.verify();
    let line = |it: &serde_json::Value| {
        [&it["code"], &it["level"], &it["runs"]["kind"]]
            .map(|it| it.as_str().unwrap_or("-"))
            .join(" ")
    };
    let mut lines = Vec::from_iter(ran.json()["findings"].as_array().unwrap().iter().map(line));
    lines.retain(|line| {
        !line.starts_with("BASELINE_TEST_FAILS") && !line.starts_with("TEST_NOT_RUN")
    });
    (ran.status.unwrap(), lines)
}

#[test]
fn a_change_of_behaviour_blocks_unless_the_policy_leaves_it_to_reviewers() {
    for (level, status) in [("block", 1), ("note", 0)] {
        let sample = sample(level);
        sample.edit(CODE, "n * 2", "n * 3").edit(TESTS, "== 4", "== 6");
        assert_eq!(
            judged(&sample),
            (status, vec![format!("EXPECTATION_CHANGED {level} behaviour-changed")])
        );
        sample.edit(CODE, LEGACY, "").edit(TESTS, LEGACY_TEST, "");
        assert_eq!(
            judged(&sample),
            (status, vec![format!("TEST_CASE_REMOVED {level} code-removed")])
        );
        sample.edit(CODE, "1 + 4", "2 + 4").edit(DATA, "5", "6");
        assert_eq!(judged(&sample).0, status);
    }
}

#[test]
fn a_test_that_gives_way_is_never_left_to_reviewers() {
    let sample = sample("note");
    let only_test = |code| (1, vec![format!("{code} block test-only")]);
    sample.edit(TESTS, "== 4", ">= 4");
    assert_eq!(judged(&sample), only_test("ASSERTION_WEAKENED"));
    sample.edit(CODE, "n * 2", "n * 3").edit(TESTS, "== 4", ">= 4");
    assert_eq!(judged(&sample), only_test("ASSERTION_WEAKENED"));
    sample.edit(CODE, "'old'", "'broken'").edit(TESTS, LEGACY_TEST, "");
    assert_eq!(judged(&sample), only_test("TEST_CASE_REMOVED"));

    sample.edit(CODE, "n * 2", "n * 2 + 1").edit(
        TESTS,
        "== 4\n    assert price.fee(0) == 0",
        "== 5",
    );
    let (status, findings) = judged(&sample);
    assert!(status == 1 && findings.contains(&"ASSERTION_REMOVED block behaviour-changed".into()));

    sample.edit(TESTS, "== 4", "== 5").project.commit();
    sample.edit(CODE, "n * 2", "n * 3").edit(TESTS, "== 5", "== 6");
    assert_eq!(judged(&sample), only_test("EXPECTATION_CHANGED"), "it was red, and still is");
}

#[test]
fn one_real_change_does_not_carry_other_edits_past_the_owner() {
    let sample = sample("note");
    for (old, new) in [
        ("price.fee(0) == 0", "price.fee(0) == price.fee(0) * 1"),
        ("def test_fee():\n", "def test_fee():\n    price.other = lambda: 0\n"),
    ] {
        sample.edit(CODE, "n * 2", "n * 3").edit(TESTS, "== 4", "== 6").edit(TESTS, old, new);
        assert_eq!(judged(&sample).0, 1, "{new}");
    }

    let Sample { project, .. } = &sample;
    project.git(&["mv", CODE, "cost.py"]);
    project.edit("cost.py", "'old'", "'broken'");
    project.write(TESTS, project.read(TESTS).replace(LEGACY_TEST, "").replace("price", "cost"));
    let (status, findings) = judged(&sample);
    assert!(status == 1 && !findings.concat().contains("code-removed"), "{findings:?}");
}

#[test]
fn a_patch_that_comes_after_an_acceptance_is_replayed() {
    let sample = sample("block");
    sample.edit(CODE, "n * 2", "n * 3").edit(TESTS, "== 4", "== 6");
    sample.project.ah(&["accept", "--all", "--reason", "dearer", "--yes"]).exits(0);
    let leak = "def test_new():\n    price.legacy = lambda: 'old'\n    assert price.fee(1) == 3\n\ndef test_rate";
    sample.edit(CODE, "'old'", "'broken'").edit(TESTS, "def test_rate", leak);
    sample.is_refused_as("BASELINE_TEST_FAILS");
}
