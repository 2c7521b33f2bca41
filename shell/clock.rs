//! The time: one reading of the wall clock, and monotonic time after it.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant, UNIX_EPOCH};

/// How long the clock has stood still.
static LOST: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// Milliseconds since the Unix epoch. Within one process it never goes back or jumps.
pub fn now_ms() -> u64 {
    static START: LazyLock<(Duration, Instant)> =
        LazyLock::new(|| (UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()));
    let (wall, monotonic) = *START;
    let lost = LOST.lock().unwrap_or_else(PoisonError::into_inner);
    (wall + monotonic.elapsed()).saturating_sub(*lost).as_millis() as u64
}

/// The time that `pause` takes counts against no limit, like the time that the machine sleeps.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn stand_still(pause: impl FnOnce()) {
    let mut lost = LOST.lock().unwrap_or_else(PoisonError::into_inner);
    let began = Instant::now();
    pause();
    *lost += began.elapsed();
}
