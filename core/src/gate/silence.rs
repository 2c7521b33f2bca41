//! When to tell the user about a check that prints nothing. It may be waiting for input, or
//! watching for changes.

use super::tail::Tail;
use crate::prelude::*;

const FIRST_REMINDER_MS: u64 = 30_000;
const LINES: usize = 5;

pub struct Silence {
    started_at_ms: u64,
    last_output_ms: u64,
    first_wait_ms: u64,
    /// How long the present silence must have lasted for the next reminder. It doubles with each.
    wait_ms: u64,
    tail: Tail,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Reminder {
    pub(crate) silent_ms: u64,
    pub(crate) running_ms: u64,
    pub(crate) last_lines: Vec<String>,
}

impl Silence {
    /// Under a short time limit, the first reminder comes halfway to it.
    pub fn new(now_ms: u64, timeout_ms: u64) -> Self {
        let wait_ms = FIRST_REMINDER_MS.min(timeout_ms / 2).max(1);
        let tail = Tail::default();
        Self {
            started_at_ms: now_ms,
            last_output_ms: now_ms,
            first_wait_ms: wait_ms,
            wait_ms,
            tail,
        }
    }

    pub fn hear(&mut self, now_ms: u64, output: &[u8]) {
        (self.last_output_ms, self.wait_ms) = (now_ms, self.first_wait_ms);
        self.tail.push(output);
    }

    /// How long nothing can be due.
    pub fn patience_ms(&self, now_ms: u64) -> u64 {
        (self.last_output_ms + self.wait_ms).saturating_sub(now_ms).min(self.first_wait_ms)
    }

    pub fn reminder(&mut self, now_ms: u64) -> Option<Reminder> {
        let silent_ms = now_ms.saturating_sub(self.last_output_ms);
        if silent_ms < self.wait_ms {
            return None;
        }
        self.wait_ms = silent_ms.saturating_mul(2);
        let text = self.tail.shown();
        let lines = text.lines().rev().filter(|line| !line.trim().is_empty()).take(LINES);
        let mut last_lines: Vec<_> = lines.map(|line| format!("{line:.200}")).collect();
        last_lines.reverse();
        Some(Reminder {
            silent_ms,
            running_ms: now_ms.saturating_sub(self.started_at_ms),
            last_lines,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reminders_grow_rarer_until_the_check_speaks_again() {
        let mut silence = Silence::new(0, 1_800_000);
        silence.hear(5000, b"1\n2\n3\n\n4\n5\nWaiting for changes");
        let due = |silence: &mut Silence, seconds: core::ops::Range<u64>| -> Vec<u64> {
            seconds.filter(|second| silence.reminder(second * 1000).is_some()).collect()
        };
        let last_lines = ["2", "3", "4", "5", "Waiting for changes"].map(String::from).into();
        let first = Reminder { silent_ms: 30_000, running_ms: 35_000, last_lines };
        assert_eq!((silence.reminder(34_999), silence.reminder(35_000)), (None, Some(first)));
        assert_eq!(due(&mut silence, 36..200), [65, 125]);
        silence.hear(200_000, b".");
        assert_eq!(due(&mut silence, 200..240), [230]);
    }
}
