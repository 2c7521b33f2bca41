//! What a host sends on stdin. Fields that we do not know are passed over; a known one of the wrong
//! type, or another event than the action's, is refused.

use core::fmt::Display;
use core::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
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
    pub request: Request,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    /// A conversation that is not new carries on a task, whose baseline must stay.
    Start {
        is_new: bool,
    },
    Write(Vec<Write>),
    TaskCompleted,
    /// `follows_refusal` is the host's word that a stop hook has already sent the agent back.
    Stop {
        follows_refusal: bool,
    },
}

#[derive(Deserialize)]
struct Common {
    hook_event_name: String,
    cwd: Option<String>,
    session_id: Option<String>,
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

pub fn parse(host: Host, action: Action, bytes: &[u8]) -> Result<Payload> {
    let event = host.event(action).ok_or_else(|| {
        Error::new(ErrorCode::Usage, format!("{host} has no event for `{}`", action.name()))
            .help("use `can-stop`, which is its completion gate")
    })?;
    if bytes.len() > MAX_BYTES {
        let cause = "the hook's payload is over the limit of 32 MiB";
        return Err(Error::new(ErrorCode::LimitExceeded, cause).help("write the file in parts"));
    }
    let json = mend_surrogates(&text::decode(bytes).map_err(invalid)?);
    let Common { hook_event_name, cwd, session_id } = fields("", &json)?;
    if hook_event_name != event.name {
        let (action, wanted) = (action.name(), event.name);
        return Err(invalid(format_args!(
            "`hook_event_name` is {hook_event_name:?}, and `{action}` answers {wanted:?}"
        )));
    }
    let request = match action {
        Action::Start => {
            let Start { source } = fields("", &json)?;
            Request::Start { is_new: source == "startup" || source == "clear" }
        }
        Action::CanWrite => Request::Write(writes(host, &fields("", &json)?)?),
        Action::TaskCompleted => fields("", &json).map(|Task { .. }| Request::TaskCompleted)?,
        Action::CanStop => {
            let Stop { stop_hook_active } = fields("", &json)?;
            if !stop_hook_active {
                fields::<LastWords>("", &json)?;
            }
            Request::Stop { follows_refusal: stop_hook_active }
        }
    };
    Ok(Payload { cwd, session: session_id, request })
}

fn writes(host: Host, Tool { tool_name, tool_input }: &Tool) -> Result<Vec<Write>> {
    let writes = (host.profile().writes)(&ToolCall { name: tool_name, input: tool_input })?;
    let writes = writes.ok_or_else(|| {
        invalid(format_args!("`tool_name` is {tool_name:?}, which is not a tool that writes files"))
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
fn fields<T: DeserializeOwned>(place: &str, json: &str) -> Result<T> {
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
