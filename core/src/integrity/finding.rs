//! What a rule reports, before the policy gives it a level and acceptances are applied.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Code;
use crate::digest::{Digest, Hasher};
use crate::path::ProjectPath;
use crate::prelude::*;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Not shown.
    Off,
    /// Shown.
    Note,
    /// Changed, and the diff cannot tell: `verify` and `ci` fail unless replay settles it.
    Review,
    /// Fails until it is undone or accepted.
    Block,
}

/// One thing that a rule saw.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Detection {
    pub code: Code,
    pub path: ProjectPath,
    /// Counted from 1: in the candidate's file, or in the baseline's for something that is gone.
    pub line: Option<u32>,
    /// The baseline's name for the test, or the candidate's for a new one.
    pub test: Option<String>,
    /// One sentence, without the path and without a full stop.
    pub message: String,
    /// Source text to show. Long excerpts are cut when they are printed.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Whatever else an acceptance must lapse with, such as the rest of the changed test.
    pub context: Option<Digest>,
    /// The most that this instance deserves, where that is less than its code's level.
    pub at_most: Option<Level>,
    /// A passing replay does not settle it, as when a test lost assertions.
    pub outlives_replay: bool,
}

impl Detection {
    pub fn new(code: Code, path: &ProjectPath, message: impl Into<String>) -> Self {
        Self {
            code,
            path: path.clone(),
            line: None,
            test: None,
            message: message.into(),
            before: None,
            after: None,
            context: None,
            at_most: None,
            outlives_replay: false,
        }
    }

    /// What an acceptance binds. It leaves out the line and the message, so that it survives a
    /// rebase and a reworded message, and line ends, so that every checkout agrees.
    pub fn fingerprint(&self) -> Digest {
        let mut hasher = Hasher::with_purpose("ah-finding-v1");
        hasher.field(self.code.name()).field(&self.path);
        for text in [&self.test, &self.before, &self.after] {
            hasher.field(text.as_deref().unwrap_or_default().replace("\r\n", "\n"));
        }
        hasher.field(self.context.as_ref().map_or(&[][..], |digest| digest.as_bytes())).finish()
    }
}
