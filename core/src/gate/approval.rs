//! What is for the person to decide, and their Yes at a coding agent's own prompt. The pin keeps that
//! Yes, so it counts on this machine and until the pin moves.

use super::acceptance::{Acceptances, Venue};
use super::findings::{Accepted, Finding};
use crate::document::Code;

/// Whether a task may call for this finding. The others are work that the agent has still to do.
pub(super) fn is_owners_to_decide(finding: &Finding) -> bool {
    match finding.code {
        Code::ChangeUnproven
        | Code::AssertionMissing
        | Code::FocusedTestAdded
        | Code::UnmergedPath => false,
        // A weak sign is only under review, and takes a person to judge.
        Code::AnswerHardCoded | Code::TestAwareCode => !finding.blocks(),
        _ => finding.can_be_accepted(),
    }
}

impl Acceptances<'_> {
    /// Whether a Yes counts here at all. Nobody signed it, and CI cannot know of it.
    pub fn takes_approvals(&self) -> bool {
        self.signers.is_empty() && self.venue == Venue::Local
    }

    /// Accepts an open finding, if the person approved exactly that one.
    pub(super) fn apply_approval(&self, finding: &mut Finding) {
        if finding.is_open()
            && self.takes_approvals()
            && self.approved.contains(&finding.fingerprint)
        {
            let reason = format!(
                "approved at the agent's prompt, on this machine only; for CI, the owner runs \
                 `ah accept {} --reason \"…\"`",
                finding.id
            );
            finding.accept(Accepted { reason, signer: None });
        }
    }
}
