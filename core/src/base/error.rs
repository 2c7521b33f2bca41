//! The one error type: why `ah` could not judge, and what to do about it.

use schemars::JsonSchema;
use serde::Serialize;

use super::header::FormatVersion;
use crate::prelude::*;

pub type Result<T> = core::result::Result<T, Error>;

/// The stable class of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum ErrorCode {
    Usage,
    PolicyInvalid,
    SettingsInvalid,
    DocumentInvalid,
    UpgradeRequired,
    ApprovalMismatch,
    InputUnreadable,
    ToolInvalid,
    LimitExceeded,
    GitFailed,
    BaselineUnavailable,
    StateDamaged,
    Locked,
    PayloadInvalid,
    InstallRefused,
    SignatureInvalid,
    SandboxUnavailable,
    Cancelled,
    Io,
    Internal,
}

crate::document_kind!(ErrorKind, "error");

/// Why `ah` could not judge. It stands for exit status 2.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[schemars(deny_unknown_fields)]
pub struct Error {
    format_version: FormatVersion,
    kind: ErrorKind,
    pub code: ErrorCode,
    /// The file, the field or line, the cause and, after `help:` on a line of its own, the next step.
    pub message: String,
}

impl Error {
    pub fn new(code: ErrorCode, cause: impl Into<String>) -> Self {
        Self { format_version: FormatVersion, kind: ErrorKind, code, message: cause.into() }
    }

    /// The message without the next step.
    pub fn cause(&self) -> &str {
        self.message.split_once("\nhelp: ").map_or(&self.message, |(cause, _)| cause)
    }

    /// Adds the next step to the message.
    #[must_use]
    pub fn help(mut self, next_step: impl AsRef<str>) -> Self {
        self.message.push_str("\nhelp: ");
        self.message.push_str(next_step.as_ref());
        self
    }
}
