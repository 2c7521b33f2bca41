//! `ah init`, and reports, census and replay with a stand-in for a test runner. The real runners,
//! and with them the canary, are in `tests/runners`.

#[cfg(unix)]
mod acceptance;
mod init;
#[cfg(unix)]
mod new_tests;
#[cfg(unix)]
mod pin;
#[cfg(unix)]
mod runs;
