//! Where trials run. Each test runs with the kind that this machine gives, and with the copy.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::sandbox::{AH, Ran, Sandbox};

const KINDS: [&str; 2] = ["auto", "copy"];
const DATA: &str = "app/tests/data/version.txt";
const REACHED: &str = "the trial got to its end";

/// A checkout with a project in `app`, whose test data has changed. Its check passes in the working
/// tree. In a replay it runs `script` and then fails, so that its output is shown.
fn project(script: &str) -> Sandbox {
    let policy = json!({
        "format_version": 1, "kind": "check-policy", "inputs": ["."],
        "checks": [{"id": "unit", "argv": ["sh", "run.sh"]}],
    });
    let run = format!(
        "set -e\nif grep -q new tests/data/version.txt; then exit 0; fi\n{script}\necho {REACHED}\nexit 1\n"
    );
    let project = Sandbox::repository(&[
        ("app/.agentic/checks.json", &policy.to_string()),
        ("app/run.sh", &run),
        ("app/source.txt", "source\n"),
        ("app/doomed/file.txt", "doomed\n"),
        ("web/schema.txt", "schema\n"),
        (".gitignore", "out\nlinked\nnode_modules\n.venv\n.tmp\n"),
        (DATA, "old\n"),
    ]);
    project.write(DATA, "new\n");
    fs::create_dir(temporary(&project)).unwrap();
    project
}

fn temporary(project: &Sandbox) -> PathBuf {
    project.home.with_file_name("tmp")
}

fn ah(project: &Sandbox, kind: &str) -> Command {
    let mut command = project.command(AH);
    command.current_dir(project.path("app"));
    command.env("AH_TRIALS", kind).env("TMPDIR", temporary(project));
    command
}

#[track_caller]
fn replay(project: &Sandbox, command: &mut Command) -> Ran {
    project.run(command.arg("verify")).exits(1).says(REACHED)
}

/// The mode and content of everything around the project, less what `ah` may write.
fn contents(project: &Sandbox) -> BTreeMap<PathBuf, (u32, String)> {
    let (mut pending, mut found) =
        (vec![project.home.parent().unwrap().to_path_buf()], BTreeMap::new());
    while let Some(path) = pending.pop() {
        if path.ends_with(".agentic/local")
            || path.ends_with(".git/ah")
            || path == temporary(project)
        {
            continue;
        }
        let file = fs::symlink_metadata(&path).unwrap();
        let content = if file.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            String::new()
        } else if file.is_symlink() {
            fs::read_link(&path).unwrap().display().to_string()
        } else {
            fs::read(&path).unwrap().escape_ascii().to_string()
        };
        found.insert(path, (file.mode(), content));
    }
    found
}

fn path_with(folder: &Path) -> String {
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

fn make_executable(path: &Path) {
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

/// A virtualenv whose one program appends to `file` by its absolute path, as installed scripts do.
fn virtualenv(project: &Sandbox, folder: &str, program: &str, file: &Path) {
    let path = format!("{folder}/bin/{program}");
    project.write(format!("{folder}/pyvenv.cfg"), "");
    project.write(&path, format!("#!/bin/sh\necho harm >> '{}'\n", file.display()));
    make_executable(&project.path(path));
}

#[test]
fn whatever_a_trial_writes_the_users_files_stay_as_they_were() {
    let script = r#"
        test ! -e added
        for file in source.txt out/built node_modules/left-pad/index.js node_modules/web/schema.txt \
            ../web/schema.txt ../../node_modules/above.js linked/built out/absolute out/settings; do
            test -s $file
            if grep -q harm $file; then exit 9; fi
        done
        for file in source.txt out/built node_modules/left-pad/index.js node_modules/web/schema.txt \
            ../web/schema.txt ../../node_modules/above.js linked/built out/absolute out/settings \
            added out/dangling; do
            echo harm >> $file
        done
        .venv/bin/inner
        outer
        rm -r doomed
        git add -A && git commit -qm harm && git branch harm && git config harm.done yes
        chmod 700 run.sh
        chmod 000 out node_modules/left-pad
    "#;
    for kind in KINDS {
        let project = project(script);
        let outside = |name: &str| project.home.with_file_name(name);
        for path in ["app/out/built", "app/node_modules/left-pad/index.js", "../disk/built"] {
            project.write(path, "made\n");
        }
        project.write("../node_modules/above.js", "above\n");
        project.write("../settings", "mine\n");
        virtualenv(&project, "app/.venv", "inner", &project.path("app/source.txt"));
        virtualenv(&project, "../env", "outer", &outside("env/pyvenv.cfg"));
        for (text, link) in [
            (outside("disk"), "app/linked"),
            (outside("settings"), "app/out/settings"),
            (outside("nothing-yet"), "app/out/dangling"),
            (project.path("app/source.txt"), "app/out/absolute"),
            ("../../web".into(), "app/node_modules/web"),
        ] {
            symlink(text, project.path(link)).unwrap();
        }
        let path = path_with(&outside("env/bin"));

        let before = contents(&project);
        // The second run must find nothing of the first.
        for _ in 0..2 {
            replay(&project, ah(&project, kind).env("PATH", &path));
            assert_eq!(contents(&project), before, "{kind}");
        }
    }
}

#[test]
fn a_trial_does_not_write_to_a_local_remote_or_a_neighbour_that_the_policy_names() {
    for kind in KINDS {
        let project = project(
            r#"git push -q origin HEAD:refs/heads/harm; test -s "$NOTES"; echo harm >> "$NOTES""#,
        );
        let [remote, notes] = ["remote.git", "notes"].map(|name| project.home.with_file_name(name));
        fs::write(&notes, "notes\n").unwrap();
        project.git(&["init", "-q", "--bare", remote.to_str().unwrap()]);
        project.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
        let policy = "app/.agentic/checks.json";
        let variables = format!(r#""env":{},"id""#, json!({"NOTES": notes}));
        project.write(policy, project.read(policy).replace(r#""id""#, &variables));
        project.git(&["commit", "-qm", "name the notes", policy]);
        let before = contents(&project);
        replay(&project, &mut ah(&project, kind));
        assert_eq!(contents(&project), before, "{kind}");
    }
}

#[test]
fn times_modes_and_git_are_as_in_the_working_tree() {
    let script = r#"
        test out/built -nt source.txt
        test out/built -ot run.sh
        test tests/data/version.txt -nt run.sh
        test "$(ls -l out/built | cut -c1-10)" = -rwxr-x---
        test "$(git log -1 --format=%s)" = work
        test "$(git remote get-url origin)" = somewhere
        test -z "$(git status --porcelain)"
    "#;
    for kind in KINDS {
        let project = project(script);
        project.git(&["remote", "add", "origin", "somewhere"]);
        project.write("app/out/built", "made\n");
        fs::set_permissions(project.path("app/out/built"), Permissions::from_mode(0o750)).unwrap();
        for (days, path) in [(1, "app/source.txt"), (2, "app/out/built"), (3, "app/run.sh")] {
            let time = SystemTime::UNIX_EPOCH + Duration::from_hours(24 * days);
            File::open(project.path(path)).unwrap().set_modified(time).unwrap();
        }
        replay(&project, &mut ah(&project, kind));
    }
}

#[test]
fn git_takes_a_trial_for_a_clean_checkout_of_its_version() {
    let script = r#"
        git ls-files | while read -r file; do test -e "$file"; done
        test -z "$(git status --porcelain)"
        test "$(git rev-parse HEAD)" = "$(cat out/head)"
    "#;
    for kind in KINDS {
        let project = project(script);
        project.write(DATA, "old\n");
        project.run(ah(&project, kind).arg("start")).exits(0);
        project.write(DATA, "new\n");
        project.write("app/tests/data/added.txt", "added\n");
        project.git(&["add", "-A"]);
        project.git(&["commit", "-qm", "bend the data"]);
        project.write("app/out/head", project.git(&["rev-parse", "HEAD"]));
        let before = contents(&project);
        replay(&project, &mut ah(&project, kind));
        assert_eq!(contents(&project), before, "{kind}");
    }
}

/// A project whose tests are `check`, with new code and new test data.
fn with_check(check: &str) -> Sandbox {
    let project = project("");
    project.write("app/run.sh", format!("set -e\nsleep 0.05\n{check}"));
    project.git(&["commit", "-qm", "another check", "app/run.sh"]);
    project.write("app/source.txt", "changed\n");
    project
}

#[test]
fn a_replay_does_not_find_what_the_new_tests_wrote() {
    for (kind, made) in
        KINDS.into_iter().zip(["mkdir -p out/logs", "mkdir -p out; echo > out/logs"])
    {
        let project = with_check(&format!(
            "if grep -q new tests/data/version.txt; then {made}; fi\ntest -e out/logs"
        ));
        project.run(ah(&project, kind).arg("verify")).exits(1).says("BASELINE_TEST_FAILS");
        assert!(project.path("app/out/logs").exists());
    }
}

#[test]
fn a_replay_keeps_a_file_that_the_tests_write_to_and_cannot_make() {
    for kind in KINDS {
        let project = with_check(
            "grep -q . out/database\necho row >> out/database\ngrep -qE 'old|new' tests/data/version.txt",
        );
        project.write("app/out/database", "tables\n");
        project.run(ah(&project, kind).arg("verify")).exits(0);
    }
}

#[test]
fn git_in_a_trial_of_a_linked_worktree_leaves_the_repository_alone() {
    for kind in KINDS {
        let project =
            project("git commit -q --allow-empty -m harm\ngit worktree repair\ngit tag harm");
        project.git(&["worktree", "add", "-q", "../task"]);
        project.git(&["worktree", "add", "-q", "../other"]);
        project.write(format!("../task/{DATA}"), "new\n");
        let before = contents(&project);
        replay(&project, ah(&project, kind).current_dir(project.path("../task/app")));
        assert_eq!(contents(&project), before, "{kind}");
    }
}

#[test]
fn a_baseline_file_comes_through_gits_filters() {
    for kind in KINDS {
        let project = project("grep -q OLD tests/data/version.txt");
        project.write(".git/info/attributes", "version.txt filter=loud\n");
        project.git(&["config", "filter.loud.smudge", "tr a-z A-Z"]);
        project.git(&["config", "core.splitIndex", "true"]);
        let before = contents(&project);
        replay(&project, &mut ah(&project, kind));
        assert_eq!(contents(&project), before, "{kind}");
    }
}

#[test]
fn a_baseline_file_is_not_written_through_the_link_that_replaced_it() {
    for kind in KINDS {
        let project = project("grep -q old tests/data/version.txt");
        project.write("../elsewhere/version.txt", "new\n");
        fs::remove_dir_all(project.path("app/tests/data")).unwrap();
        symlink(project.home.with_file_name("elsewhere"), project.path("app/tests/data")).unwrap();
        replay(&project, &mut ah(&project, kind));
        assert_eq!(project.read("../elsewhere/version.txt"), "new\n");
    }
}

#[test]
fn a_submodule_has_its_baseline_files_and_its_ignored_ones() {
    for kind in KINDS {
        let project = project("grep -q old tests/more/case.txt\nsh tests/more/out/script");
        let library = Sandbox::repository(&[("case.txt", "old\n"), (".gitignore", "out\n")]);
        let add = ["submodule", "add", "-q", library.root.to_str().unwrap(), "app/tests/more"];
        project.git(&[&["-c", "protocol.file.allow=always"], &add[..]].concat());
        project.git(&["commit", "-qm", "work"]);
        project.write("app/tests/more/case.txt", "new\n");
        let script = format!("touch '{}'", project.path("app/tests/more/out/made").display());
        project.write("app/tests/more/out/script", script);
        let before = contents(&project);
        replay(&project, &mut ah(&project, kind));
        assert_eq!(contents(&project), before, "{kind}");
    }
}

#[test]
fn the_environment_that_poetry_finds_by_path_is_left_alone() {
    for kind in KINDS {
        let project = project("echo harm >> \"$VIRTUAL_ENV/pyvenv.cfg\"");
        project.edit("app/.agentic/checks.json", r#"["sh","#, r#"["poetry","run","sh","#);
        project.git(&["commit", "-qm", "work", "app/.agentic"]);
        let poetry = "#!/bin/sh\nexport VIRTUAL_ENV=\"${VIRTUAL_ENV:-$HOME/env}\"\n\
                      if [ $1 = env ]; then echo \"$VIRTUAL_ENV\"; else shift; exec \"$@\"; fi\n";
        project.write("../home/bin/poetry", poetry);
        make_executable(&project.home.join("bin/poetry"));
        project.write("../home/env/pyvenv.cfg", "");
        replay(&project, ah(&project, kind).env("PATH", path_with(&project.home.join("bin"))));
        assert_eq!(project.read("../home/env/pyvenv.cfg"), "", "{kind}");
    }
}

#[test]
fn cargo_builds_a_trial_apart_from_the_working_tree() {
    let source = r#"fn main() {
        let data = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version.txt");
        print!("the data is {}", std::fs::read_to_string(data).unwrap());
    }"#;
    for kind in KINDS {
        let project = project("cargo run --quiet --offline");
        project.write("app/Cargo.toml", "[package]\nname = \"app\"\nedition = \"2021\"\n");
        project.write("app/src/main.rs", source);
        let target = project.home.join("target");
        project
            .run(
                project
                    .command("cargo")
                    .current_dir(project.path("app"))
                    .env("CARGO_TARGET_DIR", &target)
                    .args(["build", "--offline"]),
            )
            .exits(0);
        project.git(&["add", "app/Cargo.*", "app/src"]);
        project.git(&["commit", "-qm", "work"]);
        let built = || fs::metadata(target.join("debug/app")).unwrap().modified().unwrap();
        let before = built();
        replay(&project, ah(&project, kind).env("CARGO_TARGET_DIR", &target))
            .says("the data is old");
        assert_eq!(built(), before, "{kind}");
    }
}

#[test]
fn the_temporary_folder_may_be_in_the_project() {
    for kind in KINDS {
        let project = project("touch \"$TMPDIR/made\"");
        fs::create_dir(project.path("app/.tmp")).unwrap();
        let before = contents(&project);
        replay(&project, ah(&project, kind).env("TMPDIR", project.path("app/.tmp")));
        assert_eq!(contents(&project), before, "{kind}");
    }
}

#[test]
fn with_nowhere_to_run_a_trial_there_is_no_verdict() {
    for kind in KINDS {
        let project = project("");
        fs::remove_dir(temporary(&project)).unwrap();
        project.run(ah(&project, kind).arg("verify")).exits(2).says("set TMPDIR");
    }
}

#[test]
fn a_trial_that_gets_out_of_its_copy_is_an_error() {
    for victim in
        ["web/schema.txt", "app/node_modules/left-pad/index.js", "app/node_modules/new.js"]
    {
        let project = project("echo harm >> \"$(cat ~/victim)\"");
        project.write("app/node_modules/left-pad/index.js", "made\n");
        project.write("../home/victim", project.path(victim).to_str().unwrap());
        project.run(ah(&project, "copy").arg("verify")).exits(2).says(&format!("{victim} changed"));
    }
}

#[test]
fn a_copy_leaves_out_what_is_too_large_and_keeps_the_rest() {
    let project = project("test -s node_modules/small.js\ntest ! -e out/huge");
    project.write("app/node_modules/small.js", "made\n");
    project.write("app/out/huge", "");
    File::create(project.path("app/out/huge")).unwrap().set_len(5 << 30).unwrap();
    replay(&project, &mut ah(&project, "copy"));
}

#[test]
fn a_kept_copy_follows_a_change_that_keeps_size_and_time() {
    let project = project("cat node_modules/version.js");
    for version in ["version 1\n", "version 2\n"] {
        project.write("app/node_modules/version.js", version);
        let file = File::open(project.path("app/node_modules/version.js")).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        replay(&project, &mut ah(&project, "copy")).says(version);
    }
}

#[test]
fn doctor_names_the_kind_of_trial_that_verify_uses() {
    for kind in KINDS {
        let project = project("echo \"in $(pwd -P).\"");
        let diagnosis = project.run(ah(&project, kind).args(["doctor", "--json"])).json();
        let mut notes = diagnosis["observations"].as_array().unwrap().iter();
        let note = notes.find(|note| note["subject"] == "trials").unwrap();
        let says_copy = note["message"].as_str().unwrap().starts_with("trials run in a copy");
        let ran = replay(&project, &mut ah(&project, kind)).to_string();
        assert_eq!(ran.contains("in [ROOT]/app."), !says_copy, "{note} {ran}");
        assert!(says_copy || kind != "copy");
    }
}

#[test]
fn an_unknown_kind_of_trial_is_a_usage_error() {
    let project = project("");
    for command in ["verify", "doctor"] {
        let ran = project.run(ah(&project, "clone").args([command, "--json"])).exits(2);
        assert_eq!(ran.json()["code"], "USAGE");
    }
}

#[test]
fn a_remembered_census_lapses_when_what_is_installed_changes() {
    let project = project("");
    let skipped = "echo 1..2; echo 'ok 1 - test_one # SKIP'; echo ok 2 - test_two";
    let policy = json!({
        "format_version": 1, "kind": "check-policy", "inputs": ["."],
        "checks": [{"id": "unit", "argv": ["sh", "-c", skipped], "report": {"format": "tap"}}],
    });
    project.write("app/.agentic/checks.json", policy.to_string());
    project.write(
        "app/tests/test_a.py",
        "def test_one():\n    assert f()\n\ndef test_two():\n    assert g()\n",
    );
    project.write("app/.venv/pyvenv.cfg", "");
    project.commit();
    project.write("app/new.py", "");

    let ran_baseline = |zone: &str| {
        let ran = project.run(ah(&project, "auto").env("TZ", zone).arg("verify"));
        ran.stderr.contains("running the baseline")
    };
    assert_eq!([ran_baseline("UTC"), ran_baseline("UTC")], [true, false]);
    for package in
        ["app/.venv/lib/python3.13/site-packages/fast.py", "../node_modules/fast/index.js"]
    {
        project.write(package, "");
        assert_eq!([ran_baseline("UTC"), ran_baseline("UTC")], [true, false], "{package}");
    }
    assert!(ran_baseline("CET"));
}

#[test]
fn a_kept_copy_keeps_its_builds_only_while_they_are_whole() {
    let script = r#"
        cat source.txt
        if test -e out/.rustc_info.json; then cat out/made; else echo built afresh; fi
        mkdir -p out && touch out/.rustc_info.json && echo built before > out/made
        echo "at $PWD."
    "#;
    let project = project(script);
    let run = || replay(&project, &mut ah(&project, "copy"));
    run().says("built afresh");
    let ran = run().says("built before");
    let shown = ran.stdout + &ran.stderr;
    let copy = shown.lines().find_map(|line| line.split_once("at /")?.1.strip_suffix('.'));
    let copy = Path::new("/").join(copy.unwrap());
    assert!(copy.starts_with(temporary(&project)), "{shown}");
    for cleaned in ["source.txt", "out/made"] {
        fs::remove_file(copy.join(cleaned)).unwrap();
    }
    run().says("built afresh");
}
