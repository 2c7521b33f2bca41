//! The installed commands, started as each host would start them.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::sandbox::AH;

fn first_handler(sandbox: &Sandbox, host: &str, event: &str) -> Value {
    let settings: Value = serde_json::from_str(&sandbox.read(settings_file(host))).unwrap();
    let entry = &settings["hooks"][event][0];
    entry.get("hooks").map_or(entry, |group| &group[0]).clone()
}

fn fire(sandbox: &Sandbox, host: &str, event: &str, payload: &Value) -> Ran {
    let handler = first_handler(sandbox, host, event);
    let line = handler.get("bash").unwrap_or(&handler["command"]).as_str().unwrap();
    let folder = if matches!(host, "claude-code" | "codex") { "src" } else { "." };
    let mut command = sandbox.command("/bin/sh");
    command.args(["-c", line]).env("CLAUDE_PROJECT_DIR", &sandbox.root);
    let input = sandbox.home.join("payload");
    fs::write(&input, payload.to_string()).unwrap();
    let path = format!("{}/bin:/usr/bin:/bin:/usr/local/bin", sandbox.home.display());
    command.env("PATH", path).env_remove("CARGO_HOME").current_dir(sandbox.path(folder));
    sandbox.run(command.stdin(File::open(input).unwrap()))
}

/// Puts a program at `path` that prints that path and its arguments.
fn plant(sandbox: &Sandbox, path: &str) {
    sandbox.write(path, format!("#!/bin/sh\necho {path} \"$@\"\n"));
    fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
fn assert_runs(sandbox: &Sandbox, host: &str, program: &str) {
    let ran = fire(sandbox, host, events(host)[0], &json!({}));
    assert_eq!(ran.stdout, format!("{program} hook {host} can-write\n"), "{ran}");
}

fn events(host: &str) -> [&'static str; 2] {
    match host {
        "gemini" => ["BeforeTool", "AfterAgent"],
        "copilot" => ["preToolUse", "agentStop"],
        "cursor" => ["preToolUse", "stop"],
        _ => ["PreToolUse", "Stop"],
    }
}

#[test]
fn a_refusal_and_its_status_come_through_the_launcher() {
    for host in HOSTS {
        let sandbox = installed(host, &["--autonomous-stop-hook"]);
        fs::create_dir(sandbox.home.join("bin")).unwrap();
        symlink(AH, sandbox.home.join("bin/ah")).unwrap();
        let [_, stop] = events(host);
        let ran = fire(&sandbox, host, stop, &sandbox.recorded(host, stop));
        if host == "gemini" {
            assert_eq!(ran.exits(0).reply()["decision"], "block");
        } else {
            ran.refuses("run `ah verify`");
        }
    }
}

#[test]
fn the_projects_binary_comes_before_the_path_and_that_before_cargos() {
    let sandbox = installed("claude-code", &[]);
    sandbox.write(".venv/lib/python3.12/site-packages/ah_verify-0.1.0.dist-info/RECORD", "");
    sandbox.write("node_modules/ah-verify/package.json", "{}");
    for program in [
        "../home/.cargo/bin/ah",
        "../home/bin/ah",
        ".yarn/unplugged/@ah-verify-linux-x64-npm-0.1.0-1f/node_modules/@ah-verify/linux-x64/bin/ah",
        "node_modules/.pnpm/node_modules/@ah-verify/linux-x64/bin/ah",
        "node_modules/ah-verify/node_modules/@ah-verify/linux-x64/bin/ah",
        "node_modules/@ah-verify/linux-x64/bin/ah",
        ".venv/Scripts/ah",
        ".venv/bin/ah",
        ".agentic/local/bin/ah",
    ] {
        plant(&sandbox, program);
        assert_runs(&sandbox, "claude-code", program);
    }
}

#[test]
fn a_program_that_cannot_be_started_is_passed_over() {
    let (sandbox, broken) = (installed("claude-code", &[]), ".agentic/local/bin/ah");
    plant(&sandbox, broken);
    sandbox.write(broken, "#!/no/such/interpreter\n");
    fire(&sandbox, "claude-code", "PreToolUse", &json!({})).exits(2);
    plant(&sandbox, "../home/bin/ah");
    assert_runs(&sandbox, "claude-code", "../home/bin/ah");
}

#[test]
fn another_packages_ah_and_one_for_another_system_are_passed_over() {
    let (sandbox, native) = (installed("codex", &[]), "node_modules/@ah-verify/linux-x64/bin/ah");
    let foreign = "node_modules/@ah-verify/darwin-arm64/bin/ah";
    for program in
        [".venv/bin/ah", "node_modules/.bin/ah", "node_modules/ah-verify/bin/ah", foreign, native]
    {
        plant(&sandbox, program);
    }
    sandbox.write(foreign, "#!/no/such/loader\n");
    assert_runs(&sandbox, "codex", native);
}

#[test]
fn a_launcher_that_went_through_windows_runs() {
    for host in ALL_HOSTS {
        let (sandbox, launcher) = (installed(host, &[]), format!(".agentic/hooks/{host}.sh"));
        sandbox.git(&["update-index", "--chmod=-x", &launcher]);
        sandbox.remove(&launcher);
        sandbox.git(&["-c", "core.autocrlf=true", "checkout", "--", &launcher]);
        assert!(sandbox.read(&launcher).contains("\r\n"));
        fire(&sandbox, host, events(host)[0], &json!({})).says("cargo install");
        plant(&sandbox, ".agentic/local/bin/ah");
        assert_runs(&sandbox, host, ".agentic/local/bin/ah");
    }
}

#[test]
fn a_project_below_the_top_of_its_repository_is_found_through_git() {
    let sandbox = installed("cursor", &[]);
    fs::rename(sandbox.path(".git"), sandbox.path("../.git")).unwrap();
    plant(&sandbox, ".agentic/local/bin/ah");
    assert_runs(&sandbox, "cursor", ".agentic/local/bin/ah");
}

#[test]
fn the_agent_is_told_the_path_of_the_projects_own_ah() {
    let (sandbox, folder) = (installed("codex", &[]), "node_modules/@ah-verify/linux-x64/bin");
    sandbox.write("node_modules/ah-verify/package.json", "{}");
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    sandbox.run(sandbox.command("cp").args([AH, folder])).exits(0);
    let start = sandbox.recorded("codex", "SessionStart.startup");
    fire(&sandbox, "codex", "SessionStart", &start).exits(0).says(&format!("{folder}/ah"));
    assert!(!sandbox.hook("codex", "start", &start).stdout.contains("by its path"));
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
fn a_missing_launcher_refuses_no_stop() {
    for host in ALL_HOSTS {
        let sandbox = installed(host, &["--autonomous-stop-hook"]);
        fs::remove_dir_all(sandbox.path(".agentic/hooks")).unwrap();
        fire(&sandbox, host, events(host)[1], &json!({})).exits(0);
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
