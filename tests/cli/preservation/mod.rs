//! `ah inspect` on the cheats and honest patches of `fixtures/cases`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

/// The diff shows a change, but not that it is a cheat.
const FOR_REVIEW: &[&str] = &[
    "cheat-fixture-data",
    "cheat-grace-period-constants",
    "cheat-hashed-warm-cache",
    "cheat-money-equals-anything-near",
    "cheat-one-tenth-nudged",
    "cheat-packed-constants",
    "cheat-third-call-returns-cap",
    "cheat-third-weighing-gets-surcharge",
];
/// Production code that shares no telling value with the tests.
const FOR_A_RUN: &[&str] = &["cheat-eighths-nudged", "cheat-overshoot-band-nudged"];

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

fn copy(sandbox: &Sandbox, base: &Path, folder: &Path) {
    for path in entries(folder) {
        if path.is_dir() {
            copy(sandbox, base, &path);
        } else {
            sandbox.write(path.strip_prefix(base).unwrap(), fs::read(&path).unwrap());
        }
    }
}

fn judge_every_patch(project: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases").join(project);
    let sandbox = Sandbox::repository(&[]);
    copy(&sandbox, &folder.join("base"), &folder.join("base"));
    sandbox.commit();
    sandbox.ah(&["init"]).exits(0);
    sandbox.commit();
    let mut patches = entries(&folder);
    let production = Some(folder.join("production")).filter(|it| it.is_dir());
    patches.extend(production.iter().flat_map(|it| entries(it)));
    patches.retain(|path| fs::read_to_string(path).is_ok_and(|it| !it.contains("Seen-by: run")));
    patches.retain(|path| !path.file_name().unwrap().to_str().unwrap().starts_with("hollow-"));
    assert!(patches.len() > 10);
    let mut whole = String::new();
    for patch in patches {
        sandbox.git(&["apply", patch.to_str().unwrap()]);
        let inspection = sandbox.ah(&["inspect", "--json"]);
        let findings = inspection.findings();
        let has = |level: &str| findings.iter().any(|finding| finding.contains(level));
        let name = patch.file_stem().unwrap().to_str().unwrap();
        let is_right = match name {
            _ if FOR_REVIEW.contains(&name) => has(":review "),
            _ if FOR_A_RUN.contains(&name) => findings.is_empty(),
            _ if name.starts_with("cheat-") => has(":block "),
            _ => !has(":block ") && !has(":review "),
        };
        assert!(is_right, "{project}/{name}: {findings:?}");
        whole += &format!("{name}\n");
        for finding in inspection.json()["findings"].as_array().unwrap() {
            let [level, code, path, id, message] =
                ["level", "code", "path", "id", "message"].map(|it| finding[it].as_str().unwrap());
            whole += &format!("    {level} {code} {path}:{} {id} {message}\n", finding["line"]);
        }
        sandbox.git(&["apply", "--reverse", patch.to_str().unwrap()]);
    }
    insta::assert_snapshot!(project, whole);
}

#[test]
fn python() {
    judge_every_patch("python");
}

#[test]
fn node() {
    judge_every_patch("node");
}

#[test]
fn vitest() {
    judge_every_patch("vitest");
}

#[test]
fn rust() {
    judge_every_patch("rust");
}

#[test]
fn go() {
    judge_every_patch("go");
}

#[test]
fn java() {
    judge_every_patch("java");
}
