//! `ah attest`.

pub mod ssh_keygen;

use std::io::ErrorKind;
use std::path::Path;

use ah_core::error::{Error, ErrorCode, Result};
use ah_core::signing::Signers;

use crate::cli::Exit;
use crate::files;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments, _json: bool) -> Result<Exit> {
    Err(Error::new(ErrorCode::Usage, "not built yet"))
}

/// Reads the caller's list of trusted keys.
pub fn read_signers(file: &Path) -> Result<Signers> {
    Signers::read(&file.display().to_string(), &read(file, Signers::MAX_BYTES)?)
}

fn read(file: &Path, limit: usize) -> Result<Vec<u8>> {
    files::read(file, limit)?.ok_or_else(|| files::failed("read", file)(ErrorKind::NotFound.into()))
}
