use std::path::Path;

use super::*;
use crate::sandbox::AH;

/// Runs `ah doctor` with this build first on `PATH`, and gives the subjects that fail.
fn failures(sandbox: &Sandbox) -> Vec<String> {
    let inherited = std::env::var_os("PATH").unwrap();
    let folders = Path::new(AH).parent().map(Into::into).into_iter();
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&inherited))).unwrap();
    let mut command = sandbox.command(AH);
    command.args(["doctor", "--json"]).env("PATH", path).env("USERPROFILE", &sandbox.home);
    let ran = sandbox.run(&mut command);
    let observations = ran.json()["observations"].as_array().unwrap().clone();
    let failed = observations.iter().filter(|observation| observation["health"] == "failure");
    let subjects: Vec<String> = failed.map(|it| it["subject"].as_str().unwrap().into()).collect();
    ran.exits(if subjects.is_empty() { 0 } else { 1 });
    subjects
}

#[test]
fn the_gate_is_alive_once_policy_and_hooks_are_committed() {
    assert_eq!(failures(&Sandbox::new()), ["policy", "hooks"]);
    let sandbox = Sandbox::repository(&[]);
    sandbox.write(POLICY, project().read(POLICY));
    sandbox.ah(&["install", "claude-code"]).exits(0);
    assert_eq!(failures(&sandbox), ["policy", "committed"]);
    sandbox.commit();
    assert_eq!(failures(&sandbox), [""; 0]);
    sandbox.ah(&["doctor"]).says("CLAUDE_CODE_ENABLE_TODO_TOOLS");
}

#[test]
fn whatever_would_silence_the_hooks_is_named() {
    let sandbox = installed("claude-code", &[]);
    for (old, new, subject) in [
        ("{", "{ // note\n", "settings"),
        ("{", "{\"disableAllHooks\": true,", "settings"),
        ("\"hooks\"", "\"other\"", "hooks"),
    ] {
        sandbox.edit(CLAUDE_SETTINGS, old, new);
        assert_eq!(failures(&sandbox), [subject]);
        sandbox.git(&["checkout", "-q", "."]);
    }
    sandbox.write("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    sandbox.edit(POLICY, "\"git\"", "\"no-such-program\"");
    sandbox.edit(CLAUDE_SETTINGS, "Edit|Write|", "");
    sandbox.commit();
    assert_eq!(failures(&sandbox), ["tools", "hooks", "settings"]);
}

#[cfg(unix)]
#[test]
fn the_launcher_must_be_intact_and_find_this_version() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, launcher) = (installed("gemini", &[]), ".agentic/hooks/gemini.sh");
    let chmod =
        |path, mode| set_permissions(sandbox.path(path), Permissions::from_mode(mode)).unwrap();
    chmod(launcher, 0o644);
    assert_eq!(failures(&sandbox), ["launcher"]);
    sandbox.ah(&["install", "gemini"]).exits(0);
    sandbox.write(".agentic/local/bin/ah", "#!/bin/sh\necho ah 0.0.1\n");
    chmod(".agentic/local/bin/ah", 0o755);
    assert_eq!(failures(&sandbox), ["version"]);
    sandbox.edit(launcher, "for ah", "touch ran\nfor ah");
    assert_eq!(failures(&sandbox), ["launcher"]);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn codex_must_trust_the_project_and_each_hook() {
    let sandbox = installed("codex", &[]);
    let file = sandbox.path(".codex").join("hooks.json");
    let hook =
        |event| format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'a'\n", file.display());
    let project = format!("[projects.'{}']\ntrust_level = 'trusted'\n", sandbox.root.display());
    let mut configuration = String::new();
    for grant in [project, hook("session_start"), hook("pre_tool_use")] {
        assert_eq!(failures(&sandbox), ["trust"]);
        configuration += &grant;
        sandbox.write("../home/.codex/config.toml", &configuration);
    }
    assert_eq!(failures(&sandbox), [""; 0]);
}
