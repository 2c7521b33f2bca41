//! When a stop may be refused. A refusal sends the agent back to work, so one that can repeat for
//! ever would trap the conversation.

use crate::hosts::payload::{Payload, Request};
use crate::hosts::{Brake, Host};

/// Refusals in a row, after which a stop goes through.
const MOST_REFUSALS: u64 = 3;
/// Payloads that cannot be read share one count, whichever conversations they came from.
const MOST_REFUSALS_UNREAD: u64 = 8;

/// Whether this stop may be refused. `payload` is `None` if it could not be read. `count` records
/// the attempt and gives how many there have been in a row, or `None` if it cannot be recorded.
pub fn may_refuse(
    host: Host,
    payload: Option<&Payload>,
    count: impl FnOnce() -> Option<u64>,
) -> bool {
    let brake = host.profile().brake;
    match payload.map(|payload| &payload.request) {
        Some(Request::Stop { follows_refusal: true }) => false,
        _ if brake == Brake::Cap => true,
        Some(_) => count().map_or(brake == Brake::Flag, |attempts| attempts <= MOST_REFUSALS),
        None => count().is_some_and(|attempts| attempts <= MOST_REFUSALS_UNREAD),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stop(follows_refusal: bool) -> Payload {
        Payload::new(None, None, Request::Stop { follows_refusal })
    }

    #[test]
    fn a_stop_that_follows_a_refusal_always_goes_through() {
        assert!(Host::ALL.iter().all(|&host| !may_refuse(host, Some(&stop(true)), || Some(1))));
    }

    #[test]
    fn without_a_count_only_the_hosts_own_brake_permits_a_refusal() {
        let hosts = [Host::ClaudeCode, Host::Codex, Host::Gemini];
        let uncounted = |payload| hosts.map(|host| may_refuse(host, payload, || None));
        let readable = stop(false);
        assert_eq!(uncounted(Some(&readable)), [true, true, false]);
        assert_eq!(uncounted(None), [true, false, false]);
    }
}
