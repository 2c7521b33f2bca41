//! Gemini CLI.

use serde::Deserialize;

use super::edit::{Edit, Replacement, Write};
use super::json::Json;
use super::payload::ToolCall;
use super::settings::Handler;
use super::{Action, Event, Host, Profile, Route};
use crate::error::Result;
use crate::prelude::*;

pub(super) static PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    settings: ".gemini/settings.json",
    overrides: None,
    launcher: ".agentic/hooks/gemini.sh",
    allows_comments: true,
    events: &[
        Event { action: Action::Start, name: "SessionStart", matcher: None },
        Event {
            action: Action::CanWrite,
            name: "BeforeTool",
            matcher: Some("^(write_file|replace)$"),
        },
        Event { action: Action::CanStop, name: "AfterAgent", matcher: None },
    ],
    without_stop_gate: "Writes are guarded, but completion is not checked: Gemini CLI has no event \
        for a finished task, so its completion gate is the Stop gate.",
    trust_note: "Start Gemini CLI in this folder and trust it: from one below, or with \
        --skip-trust, it does not load these hooks.",
    handler,
    off_switch,
    writes,
};

fn handler(action: Action, route: Route) -> Handler {
    let program = match route {
        // Without the braces Gemini pastes in a quoted value, which breaks on a path with a space.
        Route::Launcher => format!("\"${{GEMINI_PROJECT_DIR}}/{}\"", PROFILE.launcher),
        Route::Direct => "ah hook gemini".into(),
    };
    // Gemini takes "command not found" for a refusal, and would refuse a stop for ever. The direct
    // form must also parse in PowerShell, so there the refusal travels as JSON on stdout alone.
    let guard = match (action, route) {
        (Action::CanStop, Route::Launcher) => " || [ $? -ne 2 ] || exit 2",
        (Action::CanStop, Route::Direct) => "; exit 0",
        _ => "",
    };
    let milliseconds = action.timeout_seconds() * 1000;
    Handler::new(format!("{program} {}{guard}", action.name()), milliseconds)
}

fn off_switch(_file: &str, text: &str) -> Option<String> {
    let json = Json::parse(text, true).ok()?;
    for key in [["hooksConfig", "enabled"], ["hooks", "enabled"], ["tools", "enableHooks"]] {
        if json.read(&key) == Some(false) {
            return Some(format!("`{}` is false", key.join(".")));
        }
    }
    // A handler without a name is listed by its command.
    let is_ours = |command: &String| Handler::new(command.clone(), 0).role(Host::Gemini).is_some();
    [["hooksConfig", "disabled"], ["hooks", "disabled"]]
        .into_iter()
        .find(|key| json.read::<Vec<String>>(key).is_some_and(|list| list.iter().any(is_ours)))
        .map(|key| format!("`{}` lists a hook of ah", key.join(".")))
}

#[derive(Deserialize)]
struct ReplaceInput {
    file_path: String,
    old_string: Option<String>,
    new_string: Option<String>,
}

fn writes(call: &ToolCall) -> Result<Option<Vec<Write>>> {
    let write = match call.name {
        "write_file" => call.whole_file()?,
        "replace" => {
            let ReplaceInput { file_path, old_string, new_string } = call.input()?;
            // Gemini replaces every occurrence, or none if it was told to expect another number.
            let edit = old_string.zip(new_string).map_or(Edit::Unknown, |(old, new)| {
                Edit::Replace(vec![Replacement { old, new, everywhere: true }])
            });
            Write { found_by_name: true, ..Write::new(file_path, edit) }
        }
        _ => return Ok(None),
    };
    Ok(Some(vec![write]))
}
