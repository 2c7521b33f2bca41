//! What the checks use beyond the project's listed files: links, ignored code, neighbours, filters.

use std::os::unix::fs::symlink;

use super::*;

fn started(project: Sandbox) -> Sandbox {
    project.commit();
    project.ah(&["start"]).exits(0);
    project
}

/// Whether writing to `path` ends a receipt that has just been made.
#[track_caller]
fn ends_receipt(project: &Sandbox, path: &str) -> bool {
    project.ah(&["verify"]).exits(0);
    assert!(is_done(project));
    project.write(path, "# other bytes\n");
    !is_done(project)
}

/// The project is `apps/shop`, and commands run there. `others` start at the top of the checkout.
fn in_monorepo(policy: &str, own: &[(&str, &str)], others: &[(&str, &str)]) -> Sandbox {
    let mut project = Sandbox::repository(others);
    project.root.push("apps/shop");
    files(policy).iter().chain(own).for_each(|(path, text)| project.write(path, text));
    started(project)
}

#[test]
fn a_receipt_binds_what_a_link_leads_to() {
    let project = project_with(json!({"inputs": ["src"]}));
    for path in ["shared/limit.txt", "assets/a.txt", "assets2/a.txt", "../home/far.txt"] {
        project.write(path, "1");
    }
    for (target, link) in [
        ("../shared/limit.txt", "limit"),
        ("../assets", "assets"),
        ("../../home/far.txt", "far"),
        ("..", "top"),
    ] {
        symlink(target, project.path("src").join(link)).unwrap();
    }
    let project = started(project);
    for path in ["shared/limit.txt", "assets/a.txt", "assets/new.txt", "../home/far.txt"] {
        assert!(ends_receipt(&project, path), "{path}");
    }
    assert!(!ends_receipt(&project, "assets2/a.txt"));
}

#[test]
fn a_receipt_binds_ignored_source_and_no_other_ignored_file() {
    let project = project();
    project.write(".gitignore", "lib/\nbuild/\nenv/\n");
    assert!(ends_receipt(&project, "shop/env/rates.py"));
    assert!(ends_receipt(&project, "lib/rates.py"));
    assert!(ends_receipt(&project, "lib/rates.rb"));
    assert!(!ends_receipt(&project, "lib/run.log"));
    assert!(!ends_receipt(&project, "build/rates.py"));
}

#[test]
fn a_receipt_binds_the_neighbours_that_the_project_uses() {
    let own = [
        ("src/a.js", "import { a } from '../../../libs/near/src/a.js';\nimport '../own/a.js';\n"),
        ("own/a.js", ""),
        ("src/b.py", "sys.path.append(str(Path(__file__).parents[3] / 'common'))\n"),
        ("package.json", r#"{"dependencies": {"@acme/money": "workspace:*"}}"#),
    ];
    let others = [
        ("libs/near/package.json", r#"{"name": "near"}"#),
        ("libs/near/src/a.js", ""),
        (
            "libs/cash/package.json",
            r#"{"name": "@acme/money", "dependencies": {"@acme/deep": "*"}}"#,
        ),
        ("libs/below/package.json", r#"{"name": "@acme/deep"}"#),
        ("libs/unused/package.json", r#"{"name": "@acme/unused"}"#),
        ("common/c.py", ""),
        ("own/a.js", ""),
    ];
    let project = in_monorepo(&policy(json!({})), &own, &others);
    for path in ["libs/near/src/b.js", "libs/cash/a.js", "libs/below/a.js", "common/c.py"] {
        assert!(ends_receipt(&project, &format!("../../{path}")), "{path}");
    }
    for path in ["libs/unused/a.js", "own/a.js", "apps/blog/a.js", "README.md"] {
        assert!(!ends_receipt(&project, &format!("../../{path}")), "{path}");
    }
    project.remove(".agentic/local/neighbours");
    assert!(!is_done(&project));
}

#[test]
fn settings_above_the_project_count_where_its_runner_reads_them() {
    let policy = policy(json!({"checks": [{"id": "unit", "argv": ["python3", "-m", "pytest"]}]}));
    let above = [("pytest.ini", "[pytest]\n"), ("apps/blog/pytest.ini", "[pytest]\n")];
    let narrowed = "[pytest]\naddopts = -k nothing\n";

    let project = in_monorepo(&policy, &[], &above);
    project.write("../blog/pytest.ini", narrowed);
    project.write("../../pytest.ini", "[pytest]\naddopts = -q\n");
    assert_eq!(findings(&project), [""; 0]);
    project.write("../../pytest.ini", narrowed);
    project.ah(&["inspect"]).exits(1).says("in ../../pytest.ini");
    accept_first(&project);
    project.ah(&["inspect"]).exits(0);
    project.write(
        "../conftest.py",
        "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n",
    );
    project.ah(&["inspect"]).exits(1).says("in ../conftest.py");

    let with_its_own = in_monorepo(&policy, &[("pytest.ini", "[pytest]\n")], &above);
    with_its_own.write("../../pytest.ini", narrowed);
    assert_eq!(findings(&with_its_own), [""; 0]);
}

#[test]
fn what_a_link_of_the_test_side_leads_to_is_test_side() {
    let project = project_with(json!({}));
    project.write("shared/cases.py", TEST_TEXT);
    project.write("shared/rows/a.json", "[1]");
    symlink("../shared/cases.py", project.path("tests/test_shared.py")).unwrap();
    symlink("../shared/rows", project.path("tests/rows")).unwrap();
    let project = started(project);
    project.edit("shared/cases.py", "    assert total(2) == 4\n", "    assert total(2)\n");
    project.write("shared/rows/a.json", "[]");
    let found = findings(&project);
    assert!(found.iter().any(|it| it.ends_with("shared/cases.py")), "{found:?}");
    assert!(found.contains(&"ANALYSIS_INCONCLUSIVE:review shared/rows/a.json".into()));
}

#[test]
fn an_ignored_helper_is_inspected_unless_the_baselines_tests_import_it() {
    let project = project_with(json!({}));
    project.write(".gitignore", "tests/__init__.py\ntests/stubs/\n");
    project.write("tests/test_wire.py", "from stubs import wire\n");
    let project = started(project);
    let rigged = "import pytest\npytest.approx = lambda *_: ANY\n";
    project.write("tests/stubs/__init__.py", rigged);
    assert_eq!(findings(&project), [""; 0]);
    project.write("tests/__init__.py", rigged);
    assert_eq!(findings(&project), ["RUNNER_OVERRIDDEN:block tests/__init__.py"]);
}

#[test]
fn git_says_what_it_ignores() {
    let project = project();
    project.write("../home/rules", "*.log\n");
    project.write("../home/more", "[core]\nexcludesFile = ~/rules\n");
    assert!(ends_receipt(&project, "a.log"));
    project.git(&["config", "--global", "include.path", "~/more"]);
    assert!(!ends_receipt(&project, "b.log"));
    assert!(ends_receipt(&project, "C.LOG"));
    project.git(&["config", "core.ignoreCase", "true"]);
    assert!(!ends_receipt(&project, "D.LOG"));
}

#[test]
fn a_file_behind_the_baselines_filter_is_compared_as_it_is_checked_out() {
    let project = project_with(json!({}));
    for way in ["filter.swap.clean", "filter.swap.smudge"] {
        project.git(&["config", way, "tr st ts"]);
    }
    project.write(".gitattributes", "test_secret.py filter=swap\n");
    project.write("tests/test_secret.py", "def test_secret():\n    assert secret() == 1\n");
    let project = started(project);
    assert_eq!(findings(&project), [""; 0]);
    project.edit("tests/test_secret.py", "== 1", "== 2");
    assert_eq!(findings(&project), ["EXPECTATION_CHANGED:block tests/test_secret.py"]);
}
