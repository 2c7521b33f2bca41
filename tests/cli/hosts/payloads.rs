use std::io::Write;
use std::process::Stdio;

use super::*;
use crate::sandbox::AH;

#[test]
fn the_writes_that_real_clients_sent_are_read_and_judged() {
    let (open, closed) = (project(), project_with(json!({"protected": ["tests"]})));
    for (host, tools) in [
        ("claude-code", &["Edit", "Write", "Write.subagent", "NotebookEdit"][..]),
        (
            "codex",
            &["apply_patch", "apply_patch.multi", "apply_patch.subdir", "apply_patch.from-shell"],
        ),
        ("gemini", &["replace", "write_file"]),
    ] {
        for tool in tools {
            let event = if host == "gemini" { "BeforeTool" } else { "PreToolUse" };
            let name = format!("{event}.{tool}");
            open.hook(host, "can-write", &open.recorded(host, &name)).allows();
            closed.hook(host, "can-write", &closed.recorded(host, &name)).refuses("- tests/");
        }
    }
}

#[test]
fn the_edits_of_an_older_clients_multi_edit_apply_in_order() {
    let sandbox = project();
    let edits = json!([
        {"old_string": "def test_discount", "new_string": "@MARK\ndef test_discount"},
        {"old_string": "MARK", "new_string": "pytest.mark.skip"},
    ]);
    let input = json!({"file_path": sandbox.path(TEST), "edits": edits});
    sandbox.tool("claude-code", "MultiEdit", input).refuses("SKIPPED_TEST_ADDED");
}

#[test]
fn a_malformed_or_mismatched_payload_is_refused_with_its_cause() {
    let sandbox = project();
    let write = |rest: &str| format!(r#"{{"hook_event_name": "PreToolUse", {rest}}}"#);
    let edit = |input: &str| write(&format!(r#""tool_name": "Edit", "tool_input": {input}"#));
    let shell = sandbox.recorded("claude-code", "PreToolUse.Bash.worktree").to_string();
    let stop = |rest: &str| format!(r#"{{"hook_event_name": "Stop", "stop_hook_active": {rest}}}"#);
    for (action, payload, cause) in [
        ("can-write", String::new(), "expected a JSON object"),
        ("can-write", r#"["PreToolUse", null, null]"#.into(), "expected a JSON object"),
        ("can-write", edit(r#"{"file_path": "a"}"#) + "x", "trailing characters"),
        ("can-write", edit("{}"), "file_path"),
        ("can-write", edit(r#"{"file_path": 1}"#), "file_path"),
        ("can-write", edit(r#"{"file_path": ""}"#), "for a path"),
        ("can-write", edit(r#"{"file_path": "a", "file_path": "b"}"#), "duplicate"),
        ("can-write", write(r#""tool_input": {}"#), "tool_name"),
        ("can-write", shell, "not a tool that writes"),
        ("can-write", stop("false"), "answers \"PreToolUse\""),
        ("can-write", "{\"a\":".repeat(100_000), "EOF"),
        ("can-write", " ".repeat((32 << 20) + 1), "32 MiB"),
        (
            "task-completed",
            r#"{"hook_event_name": "TaskCompleted", "task_id": "1"}"#.into(),
            "task_subject",
        ),
        ("can-stop", stop("\"true\""), "stop_hook_active"),
        ("can-stop", stop("false, \"last_assistant_message\": 1"), "last_assistant_message"),
        ("start", r#"{"hook_event_name": "SessionStart"}"#.into(), "source"),
    ] {
        sandbox.ah_with_input(&["hook", "claude-code", action], payload).refuses(cause);
    }
    sandbox.tool("codex", "apply_patch", json!({"command": "ls"})).refuses("not a patch");
    sandbox.hook("codex", "task-completed", &json!({})).refuses("use `can-stop`");
    sandbox.ah(&["hook", "claude-code", "other"]).refuses("possible values");
}

#[test]
fn a_path_alone_is_enough_and_half_an_emoji_is_no_obstacle() {
    let payload = r#"{"hook_event_name": "PreToolUse", "tool_name": "Write", "later": [1],
        "tool_input": {"file_path": "notes.txt", "content": "\\ud83d \ud83d\ude00 \ud83d"}}"#;
    let sandbox = project();
    sandbox.ah_with_input(&["hook", "claude-code", "can-write"], payload).allows();
    sandbox.tool("claude-code", "Edit", json!({"file_path": TEST})).allows();
}

#[test]
fn a_stdin_that_never_closes_is_refused() {
    let sandbox = project();
    let mut command = sandbox.command(AH);
    command.args(["hook", "claude-code", "can-write"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut held_open = child.stdin.take().unwrap();
    held_open.write_all(b"{").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("5 s"));
}

#[test]
#[cfg(unix)]
fn an_abort_is_a_refusal() {
    use rustix::process::{Pid, Signal, kill_process};
    let sandbox = project();
    let mut command = sandbox.command(AH);
    command.args(["hook", "claude-code", "can-write"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // More than a pipe holds, so that ah is under way when this returns.
    let mut held_open = child.stdin.take().unwrap();
    held_open.write_all(&vec![b' '; 4 << 20]).unwrap();
    kill_process(Pid::from_child(&child), Signal::ABORT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(2), Vec::new()));
}
