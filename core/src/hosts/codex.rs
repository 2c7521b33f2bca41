//! Codex CLI.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::edit::Write;
use super::json::Json;
use super::payload::{ToolCall, invalid};
use super::settings::Handler;
use super::{Action, Event, Profile, Route, patch};
use crate::error::Result;
use crate::prelude::*;

pub(super) static PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    settings: ".codex/hooks.json",
    overrides: Some(".codex/config.toml"),
    launcher: ".agentic/hooks/codex.sh",
    allows_comments: false,
    events: &[
        Event { action: Action::Start, name: "SessionStart", matcher: None },
        Event { action: Action::CanWrite, name: "PreToolUse", matcher: Some("apply_patch") },
        Event { action: Action::CanStop, name: "Stop", matcher: None },
    ],
    without_stop_gate: "Writes are guarded, but completion is not checked: Codex has no event for \
        a finished task, so its completion gate is the Stop gate.",
    trust_note: "Codex skips hooks until you trust the project and each hook: start `codex` here \
        and review them, now and after any change.",
    handler,
    off_switch,
    writes,
};

fn handler(action: Action, route: Route) -> Handler {
    let (launcher, name) = (PROFILE.launcher, action.name());
    let command = match route {
        // Codex names no project folder, and runs hooks wherever below it the person started.
        Route::Launcher => format!(
            "sh -c 'until [ -e {launcher} ] || [ . -ef / ]; do cd .. || exit 1; done; \
             exec {launcher} {name}'"
        ),
        Route::Direct => format!("ah hook codex {name}"),
    };
    Handler::new(command, action.timeout_seconds()).failing_closed(action)
}

/// The parts of a `config.toml` that bear on hooks.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration {
    features: Features,
}

#[derive(Default, Deserialize)]
struct Features {
    #[serde(alias = "codex_hooks")]
    hooks: Option<bool>,
}

fn off_switch(file: &str, text: &str) -> Option<String> {
    if file != PROFILE.settings {
        let features = toml::from_str::<Configuration>(text).ok()?.features;
        return (features.hooks == Some(false)).then(|| "`features.hooks` is false".into());
    }
    let keys: BTreeMap<String, IgnoredAny> = Json::parse(text, false).ok()?.read(&[])?;
    let stray = keys.into_keys().find(|key| key != "hooks" && key != "description")?;
    Some(format!("Codex drops a file with the top-level key {stray:?}"))
}

#[derive(Deserialize)]
struct PatchInput {
    command: String,
}

fn writes(call: &ToolCall) -> Result<Option<Vec<Write>>> {
    if call.name != "apply_patch" {
        return Ok(None);
    }
    let writes = patch::parse(&call.input::<PatchInput>()?.command);
    writes.map(Some).ok_or_else(|| invalid("`tool_input.command` is not a patch that names a file"))
}
