//! The identity of a program, and the limits on reading it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::error::{Error, ErrorCode, Result};
use crate::prelude::*;

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_TOTAL_BYTES: u64 = 512 << 20;

/// A program's file, as it was when it was read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fingerprint {
    /// The path that was asked for, and that the program is started by.
    pub path: String,
    /// The same with every link resolved.
    pub canonical_path: String,
    pub sha256: Digest,
    pub size_bytes: u64,
    /// The permission bits; null where the platform has none.
    pub mode: Option<u32>,
    /// Always null: asking a program for its version would run it.
    pub runtime_version: (),
    /// The script that this program is given as its first argument.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<Box<Fingerprint>>,
}

/// Counts the bytes of tools that one review reads.
#[derive(Debug, Default)]
pub struct ReadAllowance {
    spent: u64,
}

impl ReadAllowance {
    /// Takes a file of `size_bytes` into the count, before it is read.
    pub fn admit(&mut self, path: &str, size_bytes: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(size_bytes);
        let (cause, help) = if size_bytes > MAX_FILE_BYTES {
            ("is larger than the limit of 256 MiB for a tool", "use a smaller build of it")
        } else if self.spent > MAX_TOTAL_BYTES {
            ("takes the tools, ah included, past the limit of 512 MiB", "use fewer tools")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::LimitExceeded, format!("{path} {cause}")).help(help))
    }
}
