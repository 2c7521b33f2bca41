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
