//! `ah init`, and reports, census and replay with a stand-in for a test runner. The real runners,
//! and with them the canary, are in `tests/runners`.

mod init;
#[cfg(unix)]
mod runs;
