//! What a host sends on stdin. Fields that we do not know are passed over; a known one of the wrong
//! type, or another event than the action's, is refused.

use core::fmt::Display;
use core::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::edit::{Edit, Write};
use super::{Action, Host};
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::text;
use crate::document::MIB;
use crate::prelude::*;

pub const MAX_BYTES: usize = 32 * MIB;
/// How long a payload may take to arrive.
pub const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Payload {
    /// Where the agent is, which need not be where the hook runs.
    pub cwd: Option<String>,
    pub session: Option<String>,
    /// The host's id for a tool call, which is the same before and after it.
    pub call: Option<String>,
    /// A question about this call would be put to a person.
    pub can_prompt: bool,
    pub request: Request,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    /// A conversation that is not new carries on a task, whose baseline must stay.
    Start {
        is_new: bool,
    },
    Write(Vec<Write>),
    Wrote(Vec<Write>),
    Run(ShellCall),
    Prompted,
    TaskCompleted,
    /// `follows_refusal` is the host's word that a stop hook has already sent the agent back.
    Stop {
        follows_refusal: bool,
    },
}

/// The input of a shell tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShellCall {
    pub command: String,
    /// Kept, since a changed call is handed back whole.
    #[serde(flatten)]
    rest: BTreeMap<String, serde_json::Value>,
}

impl Payload {
    pub(crate) fn new(cwd: Option<String>, session: Option<String>, request: Request) -> Self {
        Self { cwd, session, call: None, can_prompt: false, request }
    }
}

#[derive(Deserialize)]
struct Common {
    hook_event_name: String,
    cwd: Option<String>,
    session_id: Option<String>,
    tool_use_id: Option<String>,
    permission_mode: Option<String>,
}

#[derive(Deserialize)]
struct Start {
    source: String,
}

#[derive(Deserialize)]
struct Tool {
    tool_name: String,
    tool_input: Box<RawValue>,
}

#[derive(Deserialize)]
struct Task {
    #[serde(rename = "task_id")]
    _id: String,
    #[serde(rename = "task_subject")]
    _subject: String,
}

#[derive(Deserialize)]
struct Stop {
    stop_hook_active: bool,
}

/// Checked for its type and never read: no wording makes a stop more or less of a claim.
#[derive(Deserialize)]
struct LastWords {
    #[serde(rename = "last_assistant_message")]
    _message: Option<String>,
}

/// The JSON text of a payload.
pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_BYTES {
        let cause = "the hook's payload is over the limit of 32 MiB";
        return Err(Error::new(ErrorCode::LimitExceeded, cause).help("write the file in parts"));
    }
    Ok(mend_surrogates(&text::decode(bytes).map_err(invalid)?))
}

/// Who sent this to a hook that was installed for `host`.
pub fn sender(host: Host, json: &str) -> Host {
    let sent = |other: &Host| {
        other.profile().guest.as_ref().is_some_and(|guest| guest.of == host && (guest.sent)(json))
    };
    Host::ALL.into_iter().find(sent).unwrap_or(host)
}

/// The action of the payload's event, for a hook whose arguments were dropped on the way.
pub fn action(host: Host, json: &str) -> Result<Action> {
    let Common { hook_event_name: name, .. } = fields("", json)?;
    let mut events = [host, sender(host, json)].into_iter().flat_map(|it| it.profile().events);
    let event = events.find(|event| event.name == name);
    event.map(|it| it.action).ok_or_else(|| invalid(format_args!("no hook answers {name:?}")))
}

pub fn parse(host: Host, action: Action, json: &str) -> Result<Payload> {
    if !host.has_event(action) {
        let cause = format!("{host} has no event for `{}`", action.name());
        let error = Error::new(ErrorCode::Usage, cause);
        return Err(match action {
            Action::TaskCompleted => error.help("use `can-stop`, which is its completion gate"),
            _ => error.help(format!("run `ah install {}` for the hooks that it has", host.name())),
        });
    }
    (host.profile().read)(host, action, json)
}

/// Reads the form that most hosts share.
pub(crate) fn usual(host: Host, action: Action, json: &str) -> Result<Payload> {
    let Common { hook_event_name, cwd, session_id, tool_use_id, permission_mode } =
        fields("", json)?;
    require_event(host, action, &hook_event_name)?;
    let request = match action {
        Action::Start => {
            let Start { source } = fields("", json)?;
            Request::Start { is_new: source == "startup" || source == "clear" }
        }
        Action::CanWrite => Request::Write(tool_writes(host, json)?),
        Action::Wrote => Request::Wrote(tool_writes(host, json)?),
        Action::CanRun => {
            let Tool { tool_name, tool_input } = fields("", json)?;
            Request::Run(ToolCall { name: &tool_name, input: &tool_input }.input()?)
        }
        Action::Prompted => Request::Prompted,
        Action::TaskCompleted => fields("", json).map(|Task { .. }| Request::TaskCompleted)?,
        Action::CanStop | Action::CanStopOnChange => {
            let Stop { stop_hook_active } = fields("", json)?;
            if !stop_hook_active {
                fields::<LastWords>("", json)?;
            }
            Request::Stop { follows_refusal: stop_hook_active }
        }
    };
    let can_prompt = tool_use_id.is_some()
        && permission_mode.is_some_and(|mode| host.profile().prompting_modes.contains(&&*mode));
    Ok(Payload { cwd, session: session_id, call: tool_use_id, can_prompt, request })
}

pub(crate) fn require_event(host: Host, action: Action, name: &str) -> Result<()> {
    match host.event(action).map(|event| event.name) {
        Some(wanted) if wanted != name => Err(invalid(format_args!(
            "`hook_event_name` is {name:?}, and `{}` answers {wanted:?}",
            action.name()
        ))),
        _ => Ok(()),
    }
}

/// The files that the tool of the payload `json` writes, where it has the usual fields for that.
pub(crate) fn tool_writes(host: Host, json: &str) -> Result<Vec<Write>> {
    let Tool { tool_name, tool_input } = fields("", json)?;
    writes(host, &tool_name, &tool_input)
}

pub(crate) fn writes(host: Host, name: &str, input: &RawValue) -> Result<Vec<Write>> {
    let writes = (host.profile().writes)(&ToolCall { name, input })?;
    let writes = writes.ok_or_else(|| {
        invalid(format_args!("`tool_name` is {name:?}, which is not a tool that writes files"))
    })?;
    for path in writes.iter().flat_map(|write| [&write.path].into_iter().chain(&write.destination))
    {
        if path.is_empty() || path.contains('\0') {
            return Err(invalid(format_args!("`tool_input` has {path:?} for a path")));
        }
    }
    Ok(writes)
}

pub(crate) struct ToolCall<'a> {
    pub(crate) name: &'a str,
    input: &'a RawValue,
}

impl ToolCall<'_> {
    pub(crate) fn input<T: DeserializeOwned>(&self) -> Result<T> {
        fields("`tool_input`: ", self.input.get())
    }

    /// The input, if it is one string and not an object.
    pub(crate) fn text(&self) -> Option<String> {
        serde_json::from_str(self.input.get()).ok()
    }

    /// Reads the call of a tool that takes `file_path` and `content`.
    pub(crate) fn whole_file(&self) -> Result<Write> {
        #[derive(Deserialize)]
        struct Input {
            file_path: String,
            content: Option<String>,
        }
        let Input { file_path, content } = self.input()?;
        Ok(Write::new(file_path, content.map_or(Edit::Unknown, Edit::Overwrite)))
    }
}

/// Reads some fields of a JSON object. `place` leads any message.
pub(crate) fn fields<T: DeserializeOwned>(place: &str, json: &str) -> Result<T> {
    if !json.trim_start().starts_with('{') {
        return Err(invalid(format_args!("{place}expected a JSON object")));
    }
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        match error.path().iter().next() {
            Some(_) => invalid(format_args!("{place}`{}`: {}", error.path(), error.inner())),
            None => invalid(format_args!("{place}{}", error.inner())),
        }
    })?;
    reader.end().map(|()| value).map_err(invalid)
}

/// A JavaScript host escapes half of a surrogate pair on its own, as when it has cut a message
/// inside an emoji. No Rust string holds that, so it becomes U+FFFD, as it would in the file.
fn mend_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((plain, escape)) = rest.find('\\').and_then(|at| rest.split_at_checked(at)) {
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (2, false),
        };
        let Some((escape, after)) = escape.split_at_checked(length) else { break };
        mended.extend([plain, if is_lone { "\\ufffd" } else { escape }]);
        rest = after;
    }
    mended + rest
}

pub fn invalid(cause: impl Display) -> Error {
    // The cause may quote a value, and a value may be a whole file.
    let cause: String = cause.to_string().chars().filter(|c| !c.is_control()).take(300).collect();
    Error::new(
        ErrorCode::PayloadInvalid,
        format!("the hook's payload on stdin is refused: {cause}"),
    )
    .help("run `ah doctor`; `ah install` writes hooks that match the host's events")
}

pub fn late() -> Error {
    let cause = "the hook's payload did not end within the limit of 5 s";
    Error::new(ErrorCode::LimitExceeded, cause).help("send one JSON object on stdin, and close it")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::edit::Content;
    use super::*;

    fn made_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|it| it.concat())
    }

    const ESCAPES: &[&str] = &["\\ud83d", "\\ude00", "\\\\", "ud83d", "\\n", "\\u00e9", "한"];
    const LINES: &[&str] = &["a\n", " a\n", "한", "\n", "\r\n", "  "];
    const HUNK_LINES: &[&str] =
        &["@@\n", "@@ a\n", "-a\n", "+한\n", " a\n", "\n", "-\n", "한\n", "*** End of File\n"];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn mending_makes_any_escapes_readable_and_changes_no_readable_ones(text in made_of(ESCAPES)) {
            let json = format!("\"{text}\"");
            let mended = mend_surrogates(&json);
            prop_assert!(serde_json::from_str::<String>(&mended).is_ok());
            prop_assert_eq!(mended == json, serde_json::from_str::<String>(&json).is_ok());
        }

        #[test]
        fn no_hunk_hides_a_later_file_or_applies_beyond_its_lines(
            hunks in made_of(HUNK_LINES),
            text in made_of(LINES),
        ) {
            let patch = format!("*** Begin Patch\n*** Update File: a\n{hunks}*** Delete File: b\n");
            let writes = super::super::patch::parse(&patch).unwrap();
            prop_assert_eq!(&writes[1], &Write::new("b".into(), Edit::Delete));
            if let Content::Text(result) = writes[0].edit.apply(&Content::text(&text)) {
                prop_assert!(result.lines().count() <= text.lines().count() + hunks.lines().count());
            }
        }
    }
}
