//! Claude Code.

use serde::Deserialize;

use super::edit::{Edit, Replacement, Write};
use super::health::{HealthNote, HostSetup, Topic};
use super::json::Json;
use super::payload::ToolCall;
use super::settings::{Handler, Placed};
use super::{Action, Brake, Event, PersonalFile, Profile, Route};
use crate::base::error::Result;
use crate::prelude::*;

pub(crate) static PROFILE: Profile = Profile {
    name: "claude-code",
    title: "Claude Code",
    settings: ".claude/settings.json",
    overrides: Some(".claude/settings.local.json"),
    launcher: ".agentic/hooks/claude-code.sh",
    allows_comments: false,
    allows_byte_order_mark: true,
    personal: PersonalFile {
        folder_variable: Some("CLAUDE_CONFIG_DIR"),
        folder: ".claude",
        name: "settings.json",
    },
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    brake: Brake::Cap,
    may_mask_stop_status: false,
    events: &[
        Event { action: Action::Start, name: "SessionStart", matcher: None },
        Event {
            action: Action::CanWrite,
            name: "PreToolUse",
            matcher: Some("Edit|Write|MultiEdit|NotebookEdit"),
        },
        Event { action: Action::TaskCompleted, name: "TaskCompleted", matcher: None },
        Event { action: Action::CanStop, name: "Stop", matcher: None },
    ],
    without_stop_gate: "Completion is checked on TaskCompleted, which current clients fire only \
        when their task tools are on (CLAUDE_CODE_ENABLE_TODO_TOOLS=1).",
    trust_note: "Start Claude Code in this folder: from one below, it does not load these hooks.",
    handler,
    off_switch,
    writes,
    examine,
};

/// With `args` the program is started without a shell, so no path needs quoting.
fn handler(action: Action, route: Route) -> Handler {
    let (program, leading): (String, &[&str]) = match route {
        Route::Launcher => (format!("${{CLAUDE_PROJECT_DIR}}/{}", PROFILE.launcher), &[]),
        Route::Direct => ("ah".into(), &["hook", PROFILE.name]),
    };
    let args = leading.iter().copied().chain([action.name()]).map(String::from).collect();
    Handler { args, ..Handler::new(program, action.timeout_seconds()).failing_closed(action) }
}

fn off_switch(_file: &str, text: &str) -> Option<String> {
    let disabled = Json::parse(text, false).ok()?.read(&["disableAllHooks"]) == Some(true);
    disabled.then(|| "`disableAllHooks` is true".into())
}

#[derive(Deserialize)]
struct EditInput {
    file_path: String,
    #[serde(flatten)]
    replacement: Option<Replacement>,
}

#[derive(Deserialize)]
struct MultiEditInput {
    file_path: String,
    edits: Option<Vec<Replacement>>,
}

#[derive(Deserialize)]
struct NotebookInput {
    notebook_path: String,
}

fn writes(call: &ToolCall) -> Result<Option<Vec<Write>>> {
    let write = match call.name {
        "Write" => call.whole_file()?,
        "Edit" => {
            let EditInput { file_path, replacement } = call.input()?;
            Write::new(file_path, replacement.map_or(Edit::Unknown, |one| Edit::Replace(vec![one])))
        }
        "MultiEdit" => {
            let MultiEditInput { file_path, edits } = call.input()?;
            Write::new(file_path, edits.map_or(Edit::Unknown, Edit::Replace))
        }
        "NotebookEdit" => Write::new(call.input::<NotebookInput>()?.notebook_path, Edit::Unknown),
        _ => return Ok(None),
    };
    Ok(Some(vec![write]))
}

fn examine(_hooks: &[Placed], setup: &HostSetup) -> Vec<HealthNote> {
    let switch = setup.personal.as_deref().and_then(|text| off_switch("", text));
    Vec::from_iter(switch.map(|switch| {
        let message = format!("in your own Claude Code settings, {switch}");
        HealthNote::failure(Topic::Settings, message, "take it out of ~/.claude/settings.json")
    }))
}
