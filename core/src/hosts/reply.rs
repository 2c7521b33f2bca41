//! How a host is told a hook's answer.

use serde_json::{Value, json};

use super::Action;
use super::payload::ShellCall;

/// An answer, before it is put into one host's words.
pub(crate) struct Answer<'a> {
    pub(crate) action: Action,
    /// The host's name for the event.
    pub(crate) event: &'a str,
    pub(crate) says: Says<'a>,
}

pub(crate) enum Says<'a> {
    /// For the agent.
    Refusal(&'a str),
    /// For the person. After a Yes, `instead` runs in place of the agent's command.
    Question { text: &'a str, instead: Option<&'a ShellCall> },
    /// The work goes on. `briefing` is for the agent, and `warning` for the person.
    Remarks { briefing: Option<&'a str>, warning: Option<&'a str> },
}

/// The way in which one host takes answers.
pub(crate) struct Voice {
    /// Whether a refusal is status 2 with the reason on stderr, whatever stdout has.
    pub(crate) refuses_by_status: bool,
    /// What to print on stdout.
    pub(crate) words: fn(&Answer) -> Option<Value>,
}

impl Voice {
    pub(crate) const USUAL: Self = Self { refuses_by_status: true, words: usual };
}

/// Codex ignores an object with any key that it does not know. An allowed call gets nothing: to say
/// "allow" would skip the person's own permission prompt.
pub(crate) fn usual(&Answer { action, event, ref says }: &Answer) -> Option<Value> {
    let of_event =
        |fields| json!({"hookSpecificOutput": with(fields, "hookEventName", Some(event))});
    let permission = |decision, reason| json!({"permissionDecision": decision, "permissionDecisionReason": reason});
    match *says {
        Says::Refusal(_) if !action.fails_open() => None,
        Says::Refusal(reason) if action.is_stop() => Some(blocked_stop(reason)),
        Says::Refusal(reason) => Some(of_event(permission("deny", reason))),
        Says::Question { text, instead } => {
            Some(of_event(with(permission("ask", text), "updatedInput", instead)))
        }
        Says::Remarks { briefing: None, warning } => Some(json!({"systemMessage": warning?})),
        Says::Remarks { briefing, warning } => {
            Some(with(of_event(json!({"additionalContext": briefing})), "systemMessage", warning))
        }
    }
}

pub(crate) fn blocked_stop(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

fn with(mut object: Value, key: &str, value: Option<impl serde::Serialize>) -> Value {
    if let (Some(object), Some(value)) = (object.as_object_mut(), value) {
        object.insert(key.into(), json!(value));
    }
    object
}
