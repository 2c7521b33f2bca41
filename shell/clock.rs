//! The time: one reading of the wall clock, and monotonic time after it.

use std::sync::LazyLock;
use std::time::{Instant, UNIX_EPOCH};

/// Milliseconds since the Unix epoch. Within one process it never goes back or jumps.
pub fn now_ms() -> u64 {
    static START: LazyLock<(std::time::Duration, Instant)> =
        LazyLock::new(|| (UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()));
    let (wall, monotonic) = *START;
    (wall + monotonic.elapsed()).as_millis() as u64
}
