//! How a command tells that a coding agent started it. An agent can remove a mark, so this keeps it
//! from a mistake and not from a deception.

use super::Host;

/// Set by several agents, also by some that have no hooks of ours.
const COMMON_MARK: &str = "AI_AGENT";

/// `variable` gives the value of one in the command's environment.
pub fn is_agents_shell<V: AsRef<str>>(variable: impl Fn(&str) -> Option<V>) -> bool {
    let marks = Host::ALL.map(|host| host.profile().mark).into_iter().chain([COMMON_MARK]);
    marks.filter_map(variable).any(|value| !matches!(value.as_ref(), "" | "0" | "false"))
}
