use crate::sandbox::Sandbox;

const POLICY: &str = ".agentic/checks.json";

#[test]
fn says_what_it_chose() {
    let manifest = r#"{"scripts": {"test": "jest"}}"#;
    let project = Sandbox::repository(&[("go.mod", ""), ("package.json", manifest)]);
    insta::assert_snapshot!(project.ah(&["init"]), @r"
    status: 0
    --- stdout
    Wrote .agentic/checks.json
      test: the `test` script of package.json runs Jest
        $ npm test -- --json '--outputFile={report}'
      go: there is a go.mod
        $ go test -json -count=1 ./...
    Next: read it, commit it, and run `ah verify`.
    --- stderr
    ");
    project.ah(&["checks", "plan"]).exits(0);
}

#[test]
fn overwrites_nothing_unless_forced() {
    let project = Sandbox::repository(&[("Cargo.toml", ""), (POLICY, "mine")]);
    project.ah(&["init"]).exits(2).says("--force");
    assert_eq!(project.read(POLICY), "mine");
    let result = project.ah(&["init", "--force", "--json"]).exits(0).json();
    assert_eq!(result["policy"]["checks"][0]["report"]["format"], "libtest");
    assert!(project.read(POLICY).contains("libtest"));
}

#[test]
fn converts_a_judgelock_policy() {
    let judgelock =
        "version: 1\nvalidation:\n  commands:\n    - name: unit\n      command: make check\n";
    let project = Sandbox::repository(&[("judgelock.yml", judgelock), ("go.mod", "")]);
    let result = project.ah(&["init", "--json"]).exits(0).json();
    assert_eq!(result["policy"]["checks"].as_array().unwrap().len(), 1);
    assert_eq!(result["policy"]["checks"][0]["id"], "unit");
}

#[cfg(unix)]
const SHELL_POLICY: &str = r#"{"format_version": 1, "kind": "check-policy", "inputs": ["."],
    "checks": [CHECK]}"#;

#[cfg(unix)]
fn with_check(check: &str, files: &[(&str, &str)]) -> Sandbox {
    Sandbox::repository(&[&[(POLICY, &*SHELL_POLICY.replace("CHECK", check))], files].concat())
}

#[test]
fn an_offer_is_added_by_its_id() {
    let manifest = r#"{"scripts": {"test": "jest", "typecheck": "tsc --noEmit"}}"#;
    let project = Sandbox::repository(&[("package.json", manifest)]);
    project.ah(&["init", "--with", "lint"]).exits(2).says("on offer are: typecheck");
    project.ah(&["init"]).exits(0).says("$ npm run typecheck");
    assert!(!project.read(POLICY).contains("typecheck"));
    project.ah(&["init", "--force", "--with", "typecheck"]).exits(0);
    assert!(project.read(POLICY).contains("typecheck"));
}

#[test]
#[cfg(unix)]
fn test_files_that_no_check_runs_are_named() {
    let files =
        [("api/test_a.py", "def test_a():\n    assert a()\n"), ("tests/test_helpers.py", "")];
    let notice = "no required check runs 1 test file: api/test_a.py";
    let project = with_check(r#"{"id": "unit", "argv": ["true"]}"#, &files);
    project.ah(&["verify"]).exits(0).says(notice);
    project.ah(&["doctor"]).says(notice);
    let project = Sandbox::repository(&[files[0], ("go.mod", ""), ("a_test.go", "package a")]);
    project.ah(&["init"]).exits(0).says(notice);
}

#[test]
fn an_empty_policy_never_says_that_checks_passed() {
    let project = Sandbox::repository(&[("notes.txt", "")]);
    project.ah(&["init"]).exits(0);
    project.commit();
    project.ah(&["verify"]).exits(0).says("passed: no check ran");
    project.ah(&["status"]).exits(0).says("done: these bytes were only inspected");
}

#[test]
#[cfg(unix)]
fn a_silent_check_shows_its_last_lines() {
    let check =
        r#"{"id": "unit", "argv": ["sh", "-c", "echo watching; sleep 60"], "timeout_ms": 4000}"#;
    let ran = with_check(check, &[]).ah(&["verify"]).exits(1);
    ran.says("waiting unit: silent for").says("of at most 4.0 s; its last lines:\n  | watching\n");
}

#[test]
#[cfg(unix)]
fn a_tool_folder_goes_before_the_path_unless_git_tracks_it() {
    let check = r#"{"id": "unit", "argv": ["false"], "tool_folders": ["tools/bin"]}"#;
    let project = with_check(check, &[(".gitignore", "tools\n")]);
    project.ah(&["verify"]).exits(1);
    project.write("tools/bin/false", "#!/bin/sh\n");
    project.run(project.command("chmod").args(["+x", "tools/bin/false"])).exits(0);
    project.ah(&["verify"]).exits(0);
    project.git(&["add", "--force", "tools"]);
    project.commit();
    project.ah(&["verify"]).exits(1);
}
