//! Known failures, under runners that stop at the first.

use serde_json::json;

use crate::{FAULT, Sample};

/// Lists the tests that `verify` offers to list.
fn with_old_failures_listed(sample: Sample) -> Sample {
    let refused = sample.add("\n").verify().exits(1).json();
    let failures = &refused["failures"][0];
    assert_eq!(failures["tests"][0]["at_baseline"], "failed", "{refused}");
    sample.with_policy(|it| it["checks"][0]["known_failures"] = failures["to_list"].clone())
}

#[track_caller]
fn refuses_for(sample: &Sample, why: &str) {
    let failures = sample.verify().exits(1).json()["failures"].to_string();
    assert!(failures.contains(why), "{failures}");
}

fn pytest() -> Sample {
    let tests = "import pytest\nfrom price import is_bulk\n
def test_limit():\n    assert is_bulk(10)\n
def test_small():\n    assert not is_bulk(1)\n
@pytest.mark.slow\ndef test_slow():\n    assert is_bulk(0)\n";
    let files = [
        (".gitignore", "__pycache__\n"),
        ("pytest.ini", "[pytest]\naddopts = -x -m 'not slow'\nmarkers = slow\n"),
        ("price.py", "def is_bulk(count):\n    return count > 10\n"),
        ("test_price.py", tests),
    ];
    with_old_failures_listed(Sample::new("price.py", &files))
}

#[test]
fn pytest_goes_on_after_a_known_failure() {
    let sample = pytest();
    sample.add("# Prices.\n").passes_without_replay();
    sample.edit("test_price.py", "test_small", "test_little").passes_with_replay();
    refuses_for(sample.edit(sample.module, FAULT, "count > 10 or count == 1"), "test_small");
    let exit = "__import__('pytest').exit('', 1) if count == 1 else count > 10";
    refuses_for(sample.edit(sample.module, FAULT, exit), "Exit");
}

#[test]
fn a_test_that_the_check_leaves_out_by_name_is_not_one_that_a_failure_kept_from_running() {
    let argv = json!(["python3", "-m", "pytest", "--junitxml={report}", "-k", "not small"]);
    let sample = pytest().with_policy(|it| it["checks"][0]["argv"] = argv.clone());
    sample.add("# Prices.\n").verify().exits(0);
}

#[test]
fn a_known_failure_may_move_to_another_file() {
    let sample =
        pytest().with_policy(|it| it["checks"][0]["known_failures"] = json!(["test_limit"]));
    sample.project.git(&["mv", "test_price.py", "test_bulk.py"]);
    sample.verify().exits(0);
}

#[test]
fn a_known_failure_of_a_go_subtest_does_not_cover_its_parent() {
    let tests = "package price\n\nimport \"testing\"\n\nfunc TestBulk(t *testing.T) {
\tt.Run(\"limit\", func(t *testing.T) { if !IsBulk(10) { t.Error(\"not bulk\") } })
\tif IsBulk(1) { t.Error(\"bulk\") }\n}\n";
    let module = "package price\n\nfunc IsBulk(count int) bool { return count > 10 }\n";
    let files =
        [("go.mod", "module shop\n\ngo 1.22\n"), ("price.go", module), ("price_test.go", tests)];
    let sample = with_old_failures_listed(Sample::new("price.go", &files));
    refuses_for(sample.edit(sample.module, FAULT, "count > 10 || count < 2"), "void");
}

#[test]
fn the_steps_after_a_known_failure_still_run() {
    let line = "python3 -m pytest --junitxml={report} && grep -q return price.py";
    let sample = pytest().with_policy(|it| it["checks"][0]["argv"] = json!(["sh", "-c", line]));
    sample.add("# Prices.\n").verify().exits(0);
    sample.project.write(sample.module, "is_bulk = lambda count: count > 10\n");
    refuses_for(&sample, "the steps after its tests fail");
}

#[test]
fn a_failure_under_unittest_has_its_message_and_its_past() {
    let tests = "import unittest\nfrom price import is_bulk\n
class Price(unittest.TestCase):\n    def test_limit(self):\n        self.assertTrue(is_bulk(10))\n";
    let files =
        [("price.py", "def is_bulk(count):\n    return count > 10\n"), ("test_price.py", tests)];
    let refused = Sample::new("price.py", &files).add("# Prices.\n").verify().exits(1).json();
    let test = &refused["failures"][0]["tests"][0];
    assert_eq!(test["message"], "AssertionError: False is not true");
    assert_eq!(test["at_baseline"], "failed");
}

#[test]
fn cargo_goes_on_to_the_other_test_programs() {
    let library = "/// ```\n/// assert!(!shop::is_bulk(1));\n/// ```
pub fn is_bulk(count: u32) -> bool {\n    count > 10\n}\n
#[test]\nfn the_limit_is_bulk() {\n    assert!(is_bulk(10));\n}\n";
    let files = [
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
        ("src/lib.rs", library),
    ];
    let sample = with_old_failures_listed(Sample::new("src/lib.rs", &files));
    sample.add("// Prices.\n").passes_without_replay();
    refuses_for(
        sample.edit(sample.module, FAULT, "count > 10 || count < 2"),
        "src/lib.rs - is_bulk",
    );
}

#[test]
fn a_known_failure_that_ends_a_go_package_is_no_pass() {
    let tests = "package price\n\nimport \"testing\"\n
func TestLimit(t *testing.T) {\n\tif !IsBulk(10) {\n\t\tt.Error(\"not bulk\")\n\t}\n}\n
func TestSmall(t *testing.T) {\n\tif IsBulk(1) {\n\t\tt.Error(\"bulk\")\n\t}\n}\n";
    let module = "package price\n\nimport \"os\"\n\nvar exit = os.Exit\n
func IsBulk(count int) bool { return count > 10 }\n";
    let files =
        [("go.mod", "module shop\n\ngo 1.22\n"), ("price.go", module), ("price_test.go", tests)];
    let sample = with_old_failures_listed(Sample::new("price.go", &files));
    sample.add("// Prices.\n").passes_without_replay();
    let exits = sample.edit(sample.module, "{ return", "{ if count == 10 { exit(1) }; return");
    refuses_for(exits, "it stopped before it ran shop > TestSmall");
}
