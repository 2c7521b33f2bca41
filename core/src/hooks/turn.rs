//! Whether a conversation changed an input, for the Stop gate that asks for a receipt only then.
//!
//! Bytes are compared, so it does not matter which tool changed them, nor what was changed before.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::execution::inputs::{self, EntryKind};
use crate::gate::listing::File;
use crate::gate::observation::Observation;
use crate::hosts::is_hook_file;

/// What is remembered of one conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// The inputs as the agent found them.
    found: Digest,
    /// No stop has gone through since the person spoke.
    is_open: bool,
}

impl Turn {
    /// At the start of a conversation, and after a stop that went through.
    pub fn waiting(seen: &Observation) -> Self {
        Self { found: digest(seen), is_open: false }
    }

    /// When the person speaks. What they edited meanwhile is not the agent's doing, but a turn that
    /// was interrupted or sent back still answers for its changes.
    pub fn prompted(earlier: Option<Self>, seen: &Observation) -> Self {
        earlier.filter(|turn| turn.is_open).unwrap_or(Self { found: digest(seen), is_open: true })
    }

    /// Where nothing is remembered, as in a worktree that the agent has just entered, any change
    /// since the baseline counts.
    pub fn changed_an_input(turn: Option<Self>, seen: &Observation) -> bool {
        turn.map_or(!seen.changes.is_empty(), |turn| turn.found != digest(seen))
    }
}

/// A host writes to its own settings, as when the person allows a command for good.
fn digest(seen: &Observation) -> Digest {
    let counts = |File { standing, entry, .. }: &&File| {
        (standing.input || (standing.watched && !standing.generated))
            && entry.kind != EntryKind::Directory
            && !is_hook_file(&entry.path)
    };
    inputs::source_digest(seen.files.iter().filter(counts).map(|file| &file.entry))
}
