//! What a tool leads to, and the version that it says it has.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::*;

fn complete(project: &Sandbox) -> Ran {
    let approval = digest(project.read(MANIFEST));
    project.ah(&["checks", "complete", "--evidence", MANIFEST, "--approve-evidence", &approval])
}

fn save_run(project: &Sandbox) -> Value {
    let ran = run(project).exits(0);
    project.write(RUN, &ran.stdout);
    save_manifest(project, &[]);
    complete(project).exits(0);
    ran.json()
}

/// A project whose tool is a C program that needs a library beside it.
#[cfg(target_os = "linux")]
fn linked_project() -> Sandbox {
    let project = project(&[check("unit", &[])]);
    project.write("part.c", "int part(void) { return 0; }");
    project.write("main.c", "int part(void); int main(void) { return part(); }");
    for arguments in
        ["-shared -fPIC part.c -o libpart.so", "main.c -L. -lpart -Wl,-rpath,$ORIGIN -o main"]
    {
        project.run(project.command("cc").args(arguments.split(' '))).exits(0);
    }
    amend(&project, SETTINGS, json!({"tools": {"tool": project.path("main")}}));
    project
}

#[cfg(target_os = "linux")]
#[test]
fn a_changed_library_is_named_and_a_missing_one_is_not_checked() {
    let project = linked_project();
    let uses = &save_run(&project)["review"]["tools"]["tool"]["uses"];
    assert_eq!(column(uses, "/role")[..2], ["loader", "library"]);
    let approved = approval(&project);
    let library = fs::read(project.path("libpart.so")).unwrap();
    project.write("libpart.so", [&library[..], b"more"].concat());
    let rejections = &complete(&project).exits(1).json()["rejections"];
    assert_eq!(column(rejections, "/code"), ["TOOL_CHANGED"]);
    assert!(column(rejections, "/message")[0].contains("libpart.so"), "{rejections}");
    project.ah(&run_arguments(&approved)).exits(2);

    let not_checked =
        || project.ah(&["checks", "prepare"]).exits(0).json()["not_checked"].to_string();
    let file = fs::File::options().write(true).open(project.path("libpart.so")).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    assert!(not_checked().contains("libpart.so is larger than the limit of 256 MiB"));
    project.remove("libpart.so");
    assert!(not_checked().contains("libpart.so"));
}

#[test]
fn the_program_behind_a_shim_is_bound_without_starting_the_shim() {
    let project = project(&[check("unit", &[])]);
    project.write("pyenv/shims/python", "#!/bin/sh\nPYENV_ROOT=pyenv\n: > ran\n");
    project.write("pyenv/version", "3.12");
    let python = "pyenv/versions/3.12.1/bin/python";
    project.write(python, "#!/bin/sh\n");
    fs::set_permissions(project.path(python), fs::Permissions::from_mode(0o755)).unwrap();
    let binding = json!({"interpreter": "/bin/sh", "script": project.path("pyenv/shims/python")});
    amend(&project, SETTINGS, json!({"tools": {"tool": binding}}));
    approval(&project);
    assert!(!project.path("ran").exists());
    save_run(&project);
    project.write(python, "#!/bin/sh\n# another\n");
    complete(&project).exits(1).says("TOOL_CHANGED").says(python);
}

fn asking(version_args: &[&str]) -> Sandbox {
    let project = project(&[check("unit", &["write", "ran", ""])]);
    let binding = json!({"path": helper::path(), "version_args": version_args});
    amend(&project, SETTINGS, json!({"tools": {"tool": binding}}));
    project
}

#[test]
fn a_version_is_asked_for_only_after_approval() {
    let steps = ["write", "asked", "", "warn", "a warning", "print", "\n\u{1b}[1mtool 1.2\nmore"];
    let project = asking(&steps);
    let tool = &project.ah(&["checks", "prepare"]).exits(0).json()["tools"]["tool"];
    assert_eq!((&tool["version_args"], &tool["runtime_version"]), (&json!(steps), &json!(null)));
    project.ah(&run_arguments(&digest("another"))).exits(2);
    assert!(!project.path("asked").exists());
    assert_eq!(save_run(&project)["review"]["tools"]["tool"]["runtime_version"], "tool 1.2");
    assert_eq!(
        save_run(&asking(&["warn", "v8"]))["review"]["tools"]["tool"]["runtime_version"],
        "v8"
    );
}

#[test]
fn a_tool_that_gives_no_version_fails_nothing() {
    for (steps, why) in
        [(&["print", "1", "exit", "3"][..], "status 3"), (&["flood", "99999"], "printed more")]
    {
        let report = save_run(&asking(steps));
        assert_eq!(report["review"]["tools"]["tool"]["runtime_version"], json!(null));
        assert!(report["not_checked"].to_string().contains(why), "{report}");
    }
}

#[test]
fn a_question_that_changes_the_inputs_halts_the_run() {
    let project = asking(&["write", "src/a.txt", "two"]);
    assert_eq!(run(&project).exits(1).json()["halt_reason"], "InputRevalidation");
    assert!(!project.path("ran").exists());
}
