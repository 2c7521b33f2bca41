use super::*;
use crate::document;

impl Files for &[(&str, &str)] {
    fn text(&self, path: &ProjectPath) -> Option<String> {
        self.iter().find(|(name, _)| *name == path.text()).map(|&(_, text)| text.into())
    }

    fn names(&self, folder: &ProjectPath) -> Vec<String> {
        let name = |(path, _): &(&str, &str)| {
            let rest = ProjectPath::from_listing(ProjectPath::from_listing(*path).below(folder)?);
            rest.names().next().map(|name| String::from_utf8_lossy(name).into())
        };
        self.iter().filter_map(name).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Each check as `id: command`, once the policy has been read back as a valid one.
fn checks(files: &[(&str, &str)]) -> Vec<String> {
    let written = serde_json::to_vec(&InitResult::from(propose(&files)).policy).unwrap();
    let policy: Policy = document::read("checks.json", &written).unwrap();
    policy.checks.iter().map(|check| format!("{}: {}", check.id, check.argv.join(" "))).collect()
}

fn scripts(scripts: &str) -> Vec<String> {
    checks(&[("package.json", &format!(r#"{{"scripts": {{{scripts}}}}}"#))])
}

#[test]
fn python_runs_in_the_environment_that_the_project_has() {
    let with = |file| checks(&[("pytest.ini", ""), file]).concat();
    assert_eq!(with(("a", "")), "pytest: python3 -m pytest --junitxml={report}");
    assert!(with((".venv/pyvenv.cfg", "")).contains(": .venv/bin/python -m"));
    assert!(with(("uv.lock", "")).contains(": uv run --frozen python -m"));
    assert!(with(("poetry.lock", "")).contains(": poetry run python -m"));
}

#[test]
fn a_unittest_project_does_not_need_pytest() {
    let test = ("tests/test_a.py", "import unittest\n");
    assert!(checks(&[test]).concat().ends_with("{report} discover -s tests"));
    assert!(checks(&[test, ("requirements-dev.txt", "pytest")]).concat().starts_with("pytest"));
}

#[test]
fn flags_go_through_the_script_when_it_ends_with_the_runner() {
    assert_eq!(
        scripts(r#""test": "tsc && cross-env A=1 c8 jest --ci""#),
        ["test: npm test -- --json --outputFile={report}"]
    );
}

#[test]
fn a_script_that_goes_on_after_its_runner_is_spelled_out() {
    assert_eq!(
        scripts(r#""test": "run-s lint unit && tsd", "lint": "xo", "unit": "ava test/*.js""#),
        ["test: npm exec --call xo && ava test/*.js --tap", "after-test: npm exec --call tsd"]
    );
}

#[test]
fn a_pattern_stands_for_the_scripts_that_it_matches() {
    assert_eq!(
        scripts(r#""test": "pnpm run '/^test:.*/'", "test:lint": "xo", "test:unit": "ava""#),
        ["test: npm exec --call xo && ava --tap"]
    );
}

#[test]
fn scripts_that_call_each_other_in_a_ring_end() {
    assert_eq!(scripts(r#""test": "npm run a && npm run a", "a": "npm test""#), ["test: npm test"]);
}

#[test]
fn each_member_of_a_workspace_gets_a_check() {
    let member = r#"{"scripts": {"test": "node --test"}}"#;
    let files = [
        ("package.json", r#"{"scripts": {"test": "pnpm -r test"}}"#),
        ("pnpm-lock.yaml", ""),
        ("pnpm-workspace.yaml", "packages:\n  - 'packages/*'\n"),
        ("packages/a/package.json", member),
        ("packages/b/package.json", member),
    ];
    assert_eq!(checks(&files), ["packages/a:test: pnpm test", "packages/b:test: pnpm test"]);
}

#[test]
fn subfolders_are_searched_only_when_the_root_has_no_tests() {
    let below = [("api/go.mod", ""), ("examples/go.mod", "")];
    assert_eq!(checks(&below), ["api:go: go test -json -count=1 ./..."]);
    assert_eq!(checks(&[below[0], ("Makefile", "all test: x\n")]), ["make: make test"]);
}

#[test]
fn a_manifest_that_does_not_parse_is_named() {
    let files: &[(&str, &str)] = &[("package.json", "{,}")];
    assert!(propose(&files).choices.concat().starts_with("package.json is not"));
}

#[test]
fn placeholders_are_not_tests() {
    assert!(scripts(r#""test": "echo \"Error: no test specified\" && exit 1""#).is_empty());
    assert!(checks(&[("Makefile", "test := 1\n.PHONY: test\n")]).is_empty());
}

#[test]
fn a_runner_behind_a_wrapper_is_asked_for_its_report() {
    assert_eq!(scripts(r#""test": "timeout 60 env A=b npx ava""#), ["test: npm test -- --tap"]);
    assert_eq!(scripts(r#""test": "./with-database.sh ava""#), ["test: npm test"]);
}
