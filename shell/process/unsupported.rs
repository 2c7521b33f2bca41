//! Platforms where a command's descendants cannot be owned, so none is started.

use std::process::ExitCode;

use ah_core::execution::outcome::{Finished, Trouble};

use super::{Cancellation, Launch, Sink};

pub const SUPPORTED: bool = false;
pub const CANCELLING_SIGNALS: &[i32] = &[];

pub fn run(_: &Launch, _: &Cancellation, _: Sink<'_>) -> Result<Finished, Trouble> {
    Err(Trouble::Unsupported)
}

pub fn serve_if_asked() -> Option<ExitCode> {
    None
}
