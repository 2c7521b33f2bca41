//! The installed commands, started as each host would start them.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::sandbox::AH;

fn fire(sandbox: &Sandbox, host: &str, event: &str, payload: &Value) -> Ran {
    let settings: Value = serde_json::from_str(&sandbox.read(settings_file(host))).unwrap();
    let handler = &settings["hooks"][event][0]["hooks"][0];
    let line = handler["command"].as_str().unwrap();
    let mut command;
    if let Some(arguments) = handler["args"].as_array() {
        command =
            sandbox.command(line.replace("${CLAUDE_PROJECT_DIR}", sandbox.root.to_str().unwrap()));
        command.args(arguments.iter().map(|argument| argument.as_str().unwrap()));
    } else {
        command = sandbox.command("/bin/sh");
        command
            .args(["-c", line])
            .envs(["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"].map(|name| (name, &sandbox.root)));
    }
    let input = sandbox.home.join("payload");
    fs::write(&input, payload.to_string()).unwrap();
    let path = format!("{}/bin:/usr/bin:/bin:/usr/local/bin", sandbox.home.display());
    command.env("PATH", path).env_remove("CARGO_HOME").current_dir(sandbox.path("src"));
    sandbox.run(command.stdin(File::open(input).unwrap()))
}

fn events(host: &str) -> [&'static str; 2] {
    if host == "gemini" { ["BeforeTool", "AfterAgent"] } else { ["PreToolUse", "Stop"] }
}

#[test]
fn a_refusal_and_its_status_come_through_the_launcher() {
    for host in HOSTS {
        let sandbox = installed(host, &["--autonomous-stop-hook"]);
        fs::create_dir(sandbox.home.join("bin")).unwrap();
        symlink(AH, sandbox.home.join("bin/ah")).unwrap();
        let [_, stop] = events(host);
        fire(&sandbox, host, stop, &sandbox.recorded(host, stop)).refuses("run `ah verify`");
    }
}

#[test]
fn the_projects_binary_comes_before_the_path_and_that_before_cargos() {
    let sandbox = installed("claude-code", &[]);
    for folder in ["../home/.cargo/bin", "../home/bin", ".agentic/local/bin"] {
        let program = format!("{folder}/ah");
        sandbox.write(&program, format!("#!/bin/sh\necho {folder} \"$@\"\n"));
        fs::set_permissions(sandbox.path(program), fs::Permissions::from_mode(0o755)).unwrap();
        let ran = fire(&sandbox, "claude-code", "PreToolUse", &json!({}));
        assert_eq!(ran.stdout, format!("{folder} hook claude-code can-write\n"));
    }
}

#[test]
fn without_a_binary_writes_are_refused_and_stops_are_not() {
    for host in HOSTS {
        let sandbox = installed(host, &["--autonomous-stop-hook"]);
        let [write, stop] = events(host);
        fire(&sandbox, host, write, &json!({})).refuses("cargo install");
        for event in ["SessionStart", stop] {
            let reply = fire(&sandbox, host, event, &json!({})).exits(0).reply();
            assert!(reply["systemMessage"].to_string().contains("Nothing is verified"));
        }
    }
    let sandbox = installed("claude-code", &[]);
    fire(&sandbox, "claude-code", "TaskCompleted", &json!({})).refuses("cargo install");
}

#[test]
fn without_a_binary_no_command_prompt_or_everyday_stop_is_refused() {
    for host in HOSTS {
        let sandbox = installed(host, &["--stop-on-change"]);
        let prompt = if host == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" };
        assert_eq!(fire(&sandbox, host, prompt, &json!({})).exits(0).stdout, "");
        fire(&sandbox, host, events(host)[1], &json!({})).exits(0).says("Nothing is verified");
    }
}

#[test]
fn gemini_never_sees_a_missing_program_as_a_refused_stop() {
    for flags in [&["--autonomous-stop-hook"][..], &["--autonomous-stop-hook", "--no-launcher"]] {
        let sandbox = installed("gemini", flags);
        let _ = fs::remove_dir_all(sandbox.path(".agentic/hooks"));
        fire(&sandbox, "gemini", "AfterAgent", &json!({})).exits(0);
    }
}
