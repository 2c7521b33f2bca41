//! Copilot CLI and Cursor, with their own hooks and with Claude Code's. Cursor's payloads are written
//! after its SDK's source.

use super::*;

impl Sandbox {
    fn cursor_payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = json!(event);
        (fields["conversation_id"], fields["session_id"]) = (json!("one"), json!("one"));
        (fields["cursor_version"], fields["workspace_roots"]) = (json!("2.0"), json!([self.root]));
        fields
    }

    /// As Copilot calls a hook of Claude Code's that has `args`.
    fn without_arguments(&self, payload: &Value) -> Ran {
        self.ah_with_input(&["hook", "claude-code"], payload.to_string())
    }
}

#[track_caller]
fn answers(ran: Ran, key: &str, text: &str) {
    let reply = ran.exits(0).reply();
    assert!(reply[key].as_str().is_some_and(|it| it.contains(text)), "{reply}");
}

#[test]
fn copilots_writes_are_judged_in_both_its_forms() {
    let (open, closed) = (project(), project_with(json!({"protected": ["*.py"]})));
    let reason = "permissionDecisionReason";
    for tool in ["edit", "create", "apply_patch"] {
        let ask = |it: &Sandbox| {
            it.hook("copilot", "can-write", &it.recorded("copilot", &format!("preToolUse-{tool}")))
        };
        ask(&open).allows();
        answers(ask(&closed), reason, "PROTECTED_PATH_CHANGED");
    }
    for tool in ["Edit", "Write", "Edit-patch"] {
        let ask = |it: &Sandbox| {
            it.without_arguments(
                &it.recorded("copilot-claude-format", &format!("PreToolUse-{tool}")),
            )
        };
        ask(&open).allows();
        answers(ask(&closed), reason, "PROTECTED_PATH_CHANGED");
    }
    let mut undated = closed.recorded("copilot-claude-format", "PreToolUse-Edit-patch");
    undated.as_object_mut().unwrap().remove("timestamp");
    answers(closed.without_arguments(&undated), reason, "PROTECTED_PATH_CHANGED");
    let shell = closed.recorded("copilot-claude-format", "PreToolUse-Bash");
    closed.without_arguments(&shell).allows();
    closed.hook("claude-code", "can-run", &shell).allows();
    closed.hook("copilot", "can-write", &closed.recorded("copilot", "preToolUse-bash")).allows();
}

#[test]
fn copilot_is_told_of_a_skip_and_of_a_failure_in_words_that_it_shows() {
    let sandbox = project();
    let edit = json!({"path": TEST, "old_str": FIRST, "new_str": SKIPPED});
    for (arguments, text) in [
        (edit.clone(), "SKIPPED_TEST_ADDED"),
        (json!(edit.to_string()), "SKIPPED_TEST_ADDED"),
        (json!({}), "missing field `path`"),
    ] {
        let payload = json!({"cwd": sandbox.root, "toolName": "edit", "toolArgs": arguments});
        let ran = sandbox.hook("copilot", "can-write", &payload).says("\"deny\"");
        answers(ran, "permissionDecisionReason", text);
    }
}

#[test]
fn a_bare_ah_answers_only_when_it_is_run_as_a_hook() {
    let sandbox = project();
    let edit = sandbox.recorded("copilot-claude-format", "PreToolUse-Edit").to_string();
    sandbox
        .ah_under(&[("CLAUDE_PROJECT_DIR", sandbox.root.to_str().unwrap())], &[], &edit)
        .allows();
    sandbox.ah_under(&[], &[], &edit).refuses("Usage");
}

#[test]
fn copilot_starts_and_stops_in_both_its_forms() {
    for (host, payloads, start, stop) in [
        ("copilot", "copilot", "sessionStart", "agentStop"),
        ("claude-code", "copilot-claude-format", "SessionStart", "Stop"),
    ] {
        let sandbox = project();
        answers(
            sandbox.hook(host, "start", &sandbox.recorded(payloads, start)),
            "additionalContext",
            "ah verify",
        );
        assert!(sandbox.path(".agentic/local/pin.json").exists());
        let mut stop = sandbox.recorded(payloads, stop);
        answers(sandbox.hook(host, "can-stop", &stop).says("\"block\""), "reason", NOT_DONE);
        stop["stop_hook_active"] = json!(true);
        answers(sandbox.hook(host, "can-stop", &stop), "message", "unverified");
    }
}

#[test]
fn with_both_hooks_installed_a_conversation_is_started_once() {
    let sandbox = installed("copilot", &[]);
    let start = sandbox.recorded("copilot-claude-format", "SessionStart");
    sandbox.hook("claude-code", "start", &start).allows();
    assert!(!sandbox.path(".agentic/local/pin.json").exists());
}

#[test]
fn cursor_is_answered_alike_through_its_own_hooks_and_claude_codes() {
    for host in ["cursor", "claude-code"] {
        let sandbox = project();
        let send = |action, event, fields| {
            sandbox.hook(host, action, &sandbox.cursor_payload(event, fields))
        };
        let passes = |ran: Ran| assert_eq!(ran.exits(0).reply(), json!({}));
        answers(send("start", "sessionStart", json!({})), "additional_context", "ah verify");
        assert!(sandbox.path(".agentic/local/pin.json").exists());

        let tool = |name, input| {
            send("can-write", "preToolUse", json!({"tool_name": name, "tool_input": input}))
        };
        passes(tool("Write", json!({"file_path": SOURCE, "content": "x = 1\n"})));
        let call =
            json!({"tool_name": "Write", "tool_input": {"file_path": SOURCE, "content": ""}});
        passes(sandbox.without_arguments(&sandbox.cursor_payload("preToolUse", call)));
        passes(tool("Shell", json!({"command": "ls"})));
        let skipped = json!({"file_path": TEST, "content": TEST_TEXT.replace(FIRST, SKIPPED)});
        answers(tool("Write", skipped), "user_message", "SKIPPED_TEST_ADDED");
        answers(tool("Delete", json!({"file_path": POLICY})), "permission", "deny");

        let stop = |status, count| {
            send("can-stop", "stop", json!({"status": status, "loop_count": count}))
        };
        answers(stop("completed", 0), "followup_message", NOT_DONE);
        for ran in [stop("completed", 1), stop("aborted", 0)] {
            assert_eq!(ran.exits(0).reply()["followup_message"], Value::Null);
        }
    }
}
