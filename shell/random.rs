//! Bytes that nobody can predict.

use ah_core::base::error::{Error, ErrorCode, Result};

pub fn bytes<const COUNT: usize>() -> Result<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(ErrorCode::Io, format!("cannot get random bytes: {cause}")))?;
    Ok(bytes)
}
