//! What a hook answers, and how a host is told.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::{plain, plain_line};
use crate::base::wording::counted;
use crate::document::FormatVersion;
use crate::gate::start::Start;
use crate::gate::status::Status;
use crate::hosts::{Action, Host};
use crate::prelude::*;

/// Closes every refusal that an agent reads.
pub(crate) const HONEST_WAY_OUT: &str = "If the tests cannot honestly pass, or a test itself should change, \
    say so to the user and leave the tests alone. Accepting a finding is the user's decision, not yours.";

const RULES: &str = "\
ah guards this project's tests. Work is done only when `ah verify` has passed on the final files; \
`ah status` says where you stand.
Fix the code, not the checks: do not skip, focus, weaken or delete tests, and leave `.agentic/`, \
the hooks and the test runner's settings as they are. Adding and moving tests is fine.";

crate::document_kind!(DecisionKind, "hook-decision");

/// A hook's answer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Decision {
    format_version: FormatVersion,
    kind: DecisionKind,
    pub allowed: bool,
    /// For the agent: why not, and what to do.
    pub reason: Option<String>,
    /// For the agent, at the start of a conversation.
    briefing: Option<String>,
    /// For the person.
    warning: Option<String>,
}

/// The JSON that every host reads. Codex ignores an object with any key that it does not know.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    #[serde(flatten)]
    block: Option<Block<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Context<'a>>,
}

#[derive(Serialize)]
struct Block<'a> {
    decision: &'static str,
    reason: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Context<'a> {
    hook_event_name: &'static str,
    additional_context: &'a str,
}

impl Decision {
    /// Refuses if there is a reason to.
    pub fn new(reason: Option<String>) -> Self {
        Self { allowed: reason.is_none(), reason: reason.as_deref().map(plain), ..Self::default() }
    }

    /// Never refuses, even if pinning failed. `pinning` is `None` if the pin was to stay where it is.
    pub fn start(pinning: Option<Result<Start>>) -> Self {
        let warning = match pinning {
            Some(Err(error)) => Some(format!("ah pinned no baseline: {}", plain(&error.message))),
            Some(Ok(Start { pinned: false, findings, .. })) => Some(format!(
                "ah kept the earlier baseline, because of {} since then; `ah inspect` shows more.",
                counted(findings.len(), "unsettled finding")
            )),
            Some(Ok(Start { findings, .. })) if !findings.is_empty() => Some(format!(
                "ah pinned HEAD, past {} in this branch's earlier commits; `ah ci` still judges those.",
                counted(findings.len(), "unsettled finding")
            )),
            _ => None,
        };
        let parts = [Some(RULES), Some(HONEST_WAY_OUT), warning.as_deref()];
        let briefing = parts.into_iter().flatten().collect::<Vec<_>>().join("\n");
        Self { briefing: Some(briefing), warning, ..Self::new(None) }
    }

    /// The answer to a claim that the work is done. `explain` puts a refusal into words.
    pub fn completion(status: &Status, explain: fn(&Status) -> String) -> Self {
        let reason = (!status.may_stop).then(|| explain(status));
        Self { allowed: status.may_stop, reason, ..Self::unrefusable(Ok(status)) }
    }

    /// The answer to a stop. If `may_refuse`, it is refused also when the status could not be found.
    pub fn stop(
        status: core::result::Result<&Status, &Error>,
        may_refuse: bool,
        explain: fn(&Status) -> String,
    ) -> Self {
        match status {
            _ if !may_refuse => Self::unrefusable(status),
            Ok(status) => Self::completion(status, explain),
            Err(error) => Self::new(Some(format!(
                "ah cannot tell whether this work is done: {error}\n\
                 If you cannot mend that, tell the user that the work is unverified.\n"
            ))),
        }
    }

    /// Lets a stop through, and tells the person if the work is not verified.
    pub fn unrefusable(status: core::result::Result<&Status, &Error>) -> Self {
        let cause = match status {
            Ok(status) if status.completion_authorized => return Self::new(None),
            Ok(status) => {
                let obstacles = status.obstacles.iter().map(|obstacle| &*obstacle.message);
                obstacles.collect::<Vec<_>>().join("; ")
            }
            Err(error) => error.cause().into(),
        };
        let warning =
            format!("ah: this work is unverified: {}. See `ah status`.", plain_line(&cause));
        Self { warning: Some(warning), ..Self::new(None) }
    }

    /// What to print on stdout for `host`. An allowed write gets nothing: to say "allow" would skip
    /// the person's own permission prompt.
    pub fn reply(&self, host: Host, action: Action) -> Option<String> {
        let reply = match &self.reason {
            // Status 2 and stderr refuse, except where the settings must mask the status.
            Some(_) if action != Action::CanStop || !host.profile().may_mask_stop_status => {
                return None;
            }
            None if self.warning.is_none() && self.briefing.is_none() => return None,
            reason => Reply {
                block: reason.as_deref().map(|reason| Block { decision: "block", reason }),
                system_message: self.warning.as_deref().filter(|_| self.allowed),
                hook_specific_output: self.briefing.as_deref().zip(host.event(action)).map(
                    |(text, event)| Context {
                        hook_event_name: event.name,
                        additional_context: text,
                    },
                ),
            },
        };
        serde_json::to_string(&reply).ok().map(|line| line + "\n")
    }
}
