//! The identity of a program, and the limits on reading it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode, Result};
use crate::document::settings::Platform;
use crate::prelude::*;

pub(super) const MAX_FILE_BYTES: u64 = 256 << 20;
pub(super) const MAX_TOTAL_BYTES: u64 = 512 << 20;

/// How much of a file's start tells what kind of program it is.
pub const HEAD_BYTES: usize = 512;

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

/// What a script's `#!` line names, looking through `env`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Interpreter<'a> {
    pub(super) program: &'a str,
    pub(super) has_arguments: bool,
}

pub(super) fn interpreter(head: &[u8]) -> Option<Interpreter<'_>> {
    let line = head.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let mut words = str::from_utf8(line).ok()?.split_ascii_whitespace().peekable();
    if words.next_if(|word| word.ends_with("/env")).is_some() {
        words.next_if_eq(&"-S");
    }
    Some(Interpreter { program: words.next()?, has_arguments: words.next().is_some() })
}

/// Whether a file starts with the platform's executable magic.
pub(super) fn is_native(head: &[u8], platform: &Platform) -> bool {
    match platform.os.as_str() {
        "windows" => head.starts_with(b"MZ"),
        "macos" => matches!(
            head,
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe | 0xbf, ..]
        ),
        _ => head.starts_with(b"\x7fELF"),
    }
}

impl Fingerprint {
    /// Refuses anything but a native executable. `head` is the start of the file.
    pub fn require_native(&self, head: &[u8], platform: &Platform) -> Result<()> {
        let path = &self.path;
        let (cause, help) = if let Some(Interpreter { program, .. }) = interpreter(head) {
            let folder = if platform.is_absolute(program) { "" } else { "/absolute/path/to/" };
            let interpreter = format!("{folder}{program}");
            let binding = format!("{{\"interpreter\": {interpreter:?}, \"script\": {path:?}}}");
            ("is a script", format!("bind it as {binding}; `ah checks bind` prints that"))
        } else if !is_native(head, platform) {
            let help = "name one, or bind a script as {\"interpreter\": PATH, \"script\": PATH}";
            ("is not a native executable for this platform", help.into())
        } else if self.mode.is_some_and(|mode| mode & 0o111 == 0) {
            ("has no execute bit", "run `chmod +x` on it".into())
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::ToolInvalid, format!("{path} {cause}")).help(help))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shebang_is_read_through_env() {
        let named = |program, has_arguments| Some(Interpreter { program, has_arguments });
        assert_eq!(interpreter(b"#!/usr/bin/env node\nrequire"), named("node", false));
        assert_eq!(interpreter(b"#! /v/bin/python\r\n"), named("/v/bin/python", false));
        assert_eq!(interpreter(b"#!/usr/bin/env -S node --x\n"), named("node", true));
        assert_eq!(interpreter(b"#!\n"), None);
    }

    #[test]
    fn each_platform_has_its_own_magic() {
        let heads: [&[u8]; 3] = [b"\x7fELF\x02", b"\xcf\xfa\xed\xfe", b"MZ\x90"];
        for (os, own) in ["linux", "macos", "windows"].into_iter().zip(heads) {
            let platform = Platform { os: os.into(), arch: "any".into() };
            assert!(heads.iter().all(|head| is_native(head, &platform) == (*head == own)), "{os}");
        }
    }

    #[test]
    fn the_limits_themselves_are_allowed() {
        let mut allowance = ReadAllowance::default();
        assert!(allowance.admit("a", MAX_FILE_BYTES).and(allowance.admit("b", 256 << 20)).is_ok());
        assert!(allowance.admit("c", 1).unwrap_err().message.contains("512 MiB"));
        let too_large = ReadAllowance::default().admit("d", MAX_FILE_BYTES + 1);
        assert!(too_large.unwrap_err().message.contains("256 MiB"));
    }
}
