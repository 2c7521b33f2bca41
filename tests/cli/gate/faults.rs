//! Runs that collide or die, and state that is damaged.

use std::process::{Child, Stdio};
use std::time::Duration;

use super::*;
use crate::sandbox::AH;

/// A project whose check says that it runs, then waits for the file `.git/go`.
fn waiting_project() -> Sandbox {
    let steps = ["pid", ".git/pid", "await", ".git/go", "require", ".git/go", "pass"];
    let project = project_with(json!({"checks": [check("unit", &steps)]}));
    project.write(".git/go", "pass");
    project.ah(&["verify"]).exits(0);
    project.remove(".git/go");
    project.remove(".git/pid");
    project
}

fn eventually(mut holds: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(10));
    assert!((0..3000).any(|_| holds() || (pause(), false).1));
}

fn start_verify(project: &Sandbox) -> Child {
    let verify = project
        .command(AH)
        .arg("verify")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| std::fs::read(project.path(".git/pid")).is_ok_and(|pid| !pid.is_empty()));
    verify
}

#[test]
fn a_second_verify_is_turned_away_and_a_failure_stands() {
    let project = waiting_project();
    let mut first = start_verify(&project);
    assert_eq!(project.ah(&["verify", "--json"]).exits(2).json()["code"], "LOCKED");
    project.write(".git/go", "fail");
    assert_eq!(first.wait().unwrap().code(), Some(1));
    assert!(!is_done(&project));
}

#[test]
fn a_killed_verify_leaves_no_earlier_pass_and_no_lock() {
    let project = waiting_project();
    let mut verify = start_verify(&project);
    verify.kill().unwrap();
    verify.wait().unwrap();
    assert!(!is_done(&project));
    if cfg!(target_os = "linux") {
        let stat = format!("/proc/{}/stat", project.read(".git/pid").trim());
        eventually(|| std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z ")));
    }
    project.write(".git/go", "pass");
    project.ah(&["verify"]).exits(0);
}

#[test]
fn a_write_that_fails_keeps_the_pin_and_closes_the_gate() {
    let project = project();
    project.ah(&["verify"]).exits(0);
    let pin = project.read(".agentic/local/pin.json");
    project.commit();
    // With a file size limit of nothing, every write fails as it would on a full disk.
    for command in ["start", "verify"] {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {command}");
        project.run(project.command("sh").args(["-c", &script, AH])).exits(2).says("cannot write");
    }
    assert_eq!(project.read(".agentic/local/pin.json"), pin);
    assert!(!is_done(&project));
}

#[test]
fn damaged_state_closes_the_gate_and_says_how_to_recover() {
    let project = project();
    project.ah(&["verify"]).exits(0);
    project.write(".agentic/local/receipt.json", "{\"passed\": tr");
    assert!(!is_done(&project));
    project.ah(&["status"]).says("damaged").says("next: run `ah verify`");

    project.write(".agentic/local/pin.json", "");
    for command in [&["status"][..], &["verify"], &["start"], &["hook", "can-stop"]] {
        project.ah(command).exits(2).says("ah start --force");
    }
    project.ah(&["start", "--force"]).exits(0);
    project.ah(&["verify"]).exits(0);

    project.write(".agentic/local/digests", "noise");
    project.write(".agentic/local/verified-files", "noise");
    assert!(is_done(&project));
}
