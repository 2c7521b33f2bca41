//! Which of the caller's variables a check gets, and what is said of the others.

use serde_json::{Value, json};

use super::{POLICY, TEST, check, project_with};
use crate::sandbox::{AH, Ran, Sandbox};

fn verify(project: &Sandbox, variables: &[(&str, &str)]) -> Ran {
    project.run(project.command(AH).envs(variables.iter().copied()).arg("verify"))
}

fn printing_its_variables(environment: &Value) -> Sandbox {
    project_with(
        json!({"checks": [check("unit", &["env", "exit", "1"])], "environment": environment}),
    )
}

#[test]
fn the_environment_is_cleared_and_no_value_is_recorded() {
    let mut unit = check("unit", &["env", "exit", "1"]);
    unit["env"] = json!({"OWN": "1"});
    let project = project_with(
        json!({"checks": [unit], "environment": {"pass": ["LICENCE"], "set": {"MODE": "ci"}}}),
    );
    let variables = [
        ("LICENCE", "correct-horse"),
        ("PYTEST_ADDOPTS", "-k none"),
        ("NODE_OPTIONS", "-r x"),
        ("RUSTUP_AUTO_INSTALL", "0"),
    ];
    let ran = project.run(project.command(AH).envs(variables).args(["verify", "--json"])).exits(1);
    for line in ["LICENCE=correct-horse", "MODE=ci", "OWN=1", "HOME=", "RUSTUP_AUTO_INSTALL=0"] {
        assert!(ran.stderr.contains(line), "{ran}");
    }
    assert!(
        ["PYTEST_ADDOPTS", "NODE_OPTIONS", "GIT_"].iter().all(|name| !ran.stderr.contains(name)),
        "{ran}"
    );
    let stored = project.read(".agentic/local/receipt.json");
    assert!(
        stored == ran.stdout && stored.contains("LICENCE=***") && !stored.contains("correct-horse")
    );
}

#[test]
fn inherited_variables_reach_the_check_and_no_record() {
    let project = printing_its_variables(&json!({"inherit": true}));
    let secret =
        [("DATABASE_URL", "sqlite:///scratch.db"), ("DB_PASSWORD", "abcd"), ("A_B", "x9-k2-m4")];
    let ran = verify(&project, &[&secret[..], &[("APP_ENV", "test")]].concat()).exits(1);
    let stored = project.read(".agentic/local/receipt.json");
    for (name, value) in secret {
        assert!(ran.stderr.contains(&format!("{name}={value}")), "{ran}");
        assert!(stored.contains(&format!("{name}=***")) && !stored.contains(value), "{stored}");
    }
    assert!(stored.contains("APP_ENV=test"));
}

#[test]
fn what_changes_which_tests_run_is_inherited_only_by_name() {
    let variables =
        [("PYTEST_ADDOPTS", "-k none"), ("GOFLAGS", "-run=None"), ("GIT_DIR", "x"), ("PWD", "/")];
    let project = printing_its_variables(&json!({"inherit": true, "pass": ["GOFLAGS"]}));
    let ran = verify(&project, &variables).says("which tests run or pass: PYTEST_ADDOPTS;");
    let arrived = variables.map(|(name, _)| ran.stderr.contains(&format!("\n{name}=")));
    assert_eq!(arrived, [false, true, false, false], "{ran}");
}

#[test]
fn a_dropped_variable_that_the_project_mentions_is_named_before_the_run_and_after_a_failure() {
    let project = project_with(json!({}));
    project.edit(TEST, "\n\n\n", "\nimport os\nURL = os.environ.get('DATABASE_URL')  # NAME\n");
    project.commit();
    let variables = [("DATABASE_URL", "sqlite://"), ("OTHER_URL", "x"), ("NAME", "x")];
    let notice = "the project mentions: DATABASE_URL;";
    let passed = verify(&project, &variables).exits(0);
    assert!(passed.stderr.find(notice).unwrap() < passed.stderr.find("running unit").unwrap());
    assert!(!passed.stdout.contains(notice), "{passed}");

    project.write("src/state.txt", "bad\n");
    assert!(verify(&project, &variables).exits(1).stdout.contains(notice));
    project.ah(&["hook", "can-stop"]).exits(2).says(notice);
}

#[test]
fn init_and_a_project_without_a_policy_inherit() {
    let project = Sandbox::repository(&[("Makefile", "test:\n\ttest -n \"$$DATABASE_URL\"\n")]);
    let inspected = project.ah(&["start"]).exits(0);
    assert!(project.read(".agentic/local/pin.json").contains("\"inherit\": true"), "{inspected}");
    project.ah(&["init"]).exits(0);
    assert!(project.read(POLICY).contains("\"inherit\": true"));
}
