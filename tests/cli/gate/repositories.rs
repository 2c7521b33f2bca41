//! The shapes that repositories come in.

use super::*;
use crate::sandbox::AH;

/// A clone of `origin`, made with these options.
fn clone(origin: &Sandbox, options: &[&str]) -> Sandbox {
    let clone = Sandbox::new();
    let url = format!("file://{}", origin.root.display());
    clone.git(&[&["clone", "-q"], options, &[&url, "."]].concat());
    clone
}

#[test]
fn a_project_below_the_git_root_is_found_from_inside_and_judged_alone() {
    let text = policy(json!({}));
    let project = Sandbox::repository(&[
        ("other/tests/test_a.py", TEST_TEXT),
        (".gitignore", "*.log\n/app/out.txt\n"),
    ]);
    files(&text).iter().for_each(|(path, text)| project.write(format!("app/{path}"), text));
    project.commit();
    project.remove("other/tests/test_a.py");
    project.git(&["add", "-A"]);
    project.write("app/run.log", "");
    project.write("app/out.txt", "");
    assert_eq!(project.ah(&["inspect", "app", "--json"]).exits(0).json()["changed_files"], 0);
    project.edit("app/tests/test_price.py", "    assert total(2) == 4\n", "");
    let inside = project
        .run(project.command(AH).current_dir(project.path("app/src")).args(["inspect", "--json"]));
    assert_eq!(inside.findings(), [WEAKENED]);
}

#[test]
fn each_worktree_has_its_own_pin() {
    let project = project();
    let linked = project.home.join("linked");
    let linked = linked.to_str().unwrap();
    project.git(&["worktree", "add", "-q", linked]);
    assert_eq!(
        project.ah(&["inspect", linked, "--json"]).exits(0).json()["baseline"]["reason"],
        "head"
    );
    project.ah(&["start", linked]).exits(0);
    project.git(&["-C", linked, "rm", "-q", TEST]);
    project.git(&["-C", linked, "commit", "-qm", "gone"]);
    assert_eq!(
        project.ah(&["inspect", linked, "--json"]).findings(),
        ["TEST_DELETED:block tests/test_price.py"]
    );
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_sha256_repository_works() {
    let project = Sandbox::new();
    project.git(&["init", "-q", "--object-format=sha256"]);
    files(&policy(json!({}))).iter().for_each(|(path, text)| project.write(path, text));
    project.commit();
    project.ah(&["start"]).exits(0);
    weaken(&project);
    project.commit();
    assert_eq!(findings(&project), [WEAKENED]);
}

#[test]
fn converted_line_ends_are_no_change() {
    let origin = project_with(json!({"integrity": {"existing_tests": "immutable"}}));
    let project = clone(&origin, &["-c", "core.autocrlf=true"]);
    assert!(project.read(TEST).contains("\r\n"));
    assert_eq!(project.ah(&["inspect", "--json"]).exits(0).json()["changed_files"], 0);
    project.edit(TEST, "    assert total(2) == 4\r\n", "");
    project.git(&["add", "-A"]);
    weaken(&origin);
    let ids =
        |project: &Sandbox| project.ah(&["inspect", "--json"]).exits(1).json()["findings"].clone();
    assert_eq!(ids(&project), ids(&origin));
}

#[test]
fn a_file_fetched_from_lfs_is_no_change() {
    let digest = ah_core::base::digest::Digest::of(b"picture");
    let project = project_with(json!({"integrity": {"protected": ["logo.png"]}}));
    project.write(
        "logo.png",
        format!("version https://git-lfs.github.com/spec/v1\noid {digest}\nsize 7\n"),
    );
    project.commit();
    project.write("logo.png", "picture");
    assert_eq!(findings(&project), [""; 0]);
    project.write("logo.png", "another");
    assert_eq!(findings(&project), ["PROTECTED_PATH_CHANGED:block logo.png"]);
}

#[test]
fn shallow_and_partial_clones_work_or_say_what_is_missing() {
    let origin = project();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.git(&["switch", "-qc", "work"]);
    weaken(&origin);
    origin.commit();
    let against_main = ["inspect", "--base-ref", "origin/main", "--json"];

    let shallow = clone(&origin, &["--depth=1", "--no-single-branch"]);
    shallow.ah(&against_main).exits(2).says("git fetch --unshallow");
    shallow.git(&["fetch", "-q", "--unshallow"]);
    assert_eq!(shallow.ah(&against_main).findings(), [WEAKENED]);

    assert_eq!(clone(&origin, &["--filter=blob:none"]).ah(&against_main).findings(), [WEAKENED]);
    let cut_off = clone(&origin, &["--filter=blob:none"]);
    cut_off.git(&["remote", "set-url", "origin", "gone"]);
    cut_off.ah(&against_main).exits(2).says("partial clone");
}

#[cfg(unix)]
#[test]
fn unshallowing_keeps_the_receipt() {
    let origin = project();
    origin.commit();
    let project = clone(&origin, &["--depth=1"]);
    project.ah(&["start"]).exits(0);
    project.ah(&["verify"]).exits(0);
    project.git(&["fetch", "-q", "--unshallow"]);
    assert!(is_done(&project));
}

#[cfg(unix)]
#[test]
fn a_submodules_files_are_inputs_and_its_tests_are_guarded() {
    let library = Sandbox::repository(&[(TEST, TEST_TEXT), ("data", "0")]);
    let project = project_with(json!({}));
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "lib",
    ]);
    project.commit();
    project.write("lib/data", "1");
    project.ah(&["verify"]).exits(0);
    project.write("lib/data", "2");
    assert!(!is_done(&project));
    project.remove("lib/tests/test_price.py");
    assert_eq!(
        project.ah(&["inspect", "lib", "--json"]).findings(),
        ["TEST_DELETED:block lib/tests/test_price.py"]
    );
    clone(&project, &[]).ah(&["verify"]).exits(0);
}

#[cfg(unix)]
#[test]
fn a_git_hook_can_run_it() {
    use std::os::unix::fs::PermissionsExt;
    let project = project();
    let hook = ".git/hooks/pre-commit";
    project.write(hook, format!("#!/bin/sh\ncd src && exec '{AH}' verify\n"));
    std::fs::set_permissions(project.path(hook), PermissionsExt::from_mode(0o755)).unwrap();
    let commit = || project.run(project.command("git").args(["commit", "-qam", "work"]));
    project.write("README.md", "more\n");
    commit().exits(0);
    weaken(&project);
    commit().exits(1).says("ASSERTION_REMOVED");
}
