//! Codex CLI.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::doctor::{Machine, Observation, Subject};
use super::edit::Write;
use super::json::Json;
use super::payload::{ToolCall, invalid};
use super::settings::{Handler, Placed, Position};
use super::stop::Brake;
use super::{Action, Event, PersonalFile, Profile, Route, patch};
use crate::error::Result;
use crate::prelude::*;

pub(super) static PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    settings: ".codex/hooks.json",
    overrides: Some(".codex/config.toml"),
    launcher: ".agentic/hooks/codex.sh",
    allows_comments: false,
    personal: PersonalFile {
        folder_variable: Some("CODEX_HOME"),
        folder: ".codex",
        name: "config.toml",
    },
    project_variable: None,
    brake: Brake::Flag,
    may_mask_stop_status: false,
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
    examine,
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
    projects: BTreeMap<String, ProjectTrust>,
    hooks: Hooks,
}

#[derive(Deserialize)]
struct ProjectTrust {
    trust_level: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hooks {
    /// By `FILE:event:group:handler`.
    state: BTreeMap<String, HookTrust>,
}

#[derive(Deserialize)]
struct HookTrust {
    trusted_hash: Option<String>,
    enabled: Option<bool>,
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

fn examine(hooks: &[Placed], machine: &Machine) -> Vec<Observation> {
    let personal = machine.personal.as_deref().and_then(|text| toml::from_str(text).ok());
    let Configuration { features, projects, hooks: Hooks { state } } = personal.unwrap_or_default();
    let trust = machine.folders.iter().find_map(|it| projects.get(it)?.trust_level.as_deref());
    let is_trusted = |(hook, Position { group, handler }): &&Placed| {
        let event = hook.event.to_lowercase();
        let names_hook = |key: &str| {
            let (file, name) =
                key.strip_suffix(&format!(":{group}:{handler}"))?.rsplit_once(':')?;
            let folder = file.get(..file.len().checked_sub(PROFILE.settings.len() + 1)?)?;
            Some(name.replace('_', "") == event && machine.folders.iter().any(|it| it == folder))
        };
        let counts = |it: &HookTrust| it.trusted_hash.is_some() && it.enabled != Some(false);
        state.iter().any(|(key, trust)| names_hook(key) == Some(true) && counts(trust))
    };
    let waiting: Vec<_> =
        hooks.iter().filter(|it| !is_trusted(it)).map(|it| &*it.0.event).collect();
    let review = "start `codex` in this project, trust it, and accept the hooks when it asks";
    vec![if features.hooks == Some(false) {
        let message = "in your own Codex configuration, `features.hooks` is false";
        Observation::failure(Subject::Settings, message, "take it out of ~/.codex/config.toml")
    } else if trust != Some("trusted") {
        let message = "Codex does not trust this project yet, and so skips its hooks";
        Observation::failure(Subject::Trust, message, review)
    } else if !waiting.is_empty() {
        let message = format!("Codex skips hooks until you trust them: {}", waiting.join(", "));
        Observation::failure(Subject::Trust, message, review)
    } else {
        let message = "the project and its hooks were trusted; Codex asks again if one changed";
        Observation::fine(Subject::Trust, message)
    }]
}
