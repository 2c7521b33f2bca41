//! `ah attest`.

pub mod ssh_keygen;

use ah_core::error::{Error, ErrorCode, Result};

use crate::cli::Exit;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments, _json: bool) -> Result<Exit> {
    Err(Error::new(ErrorCode::Usage, "not built yet"))
}
