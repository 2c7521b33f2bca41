//! What a run of reviewed checks needs done.

use crate::base::error::Result;
use crate::document::policy::Check;
use crate::document::sandbox::Sandbox;
use crate::execution::outcome::Finished;
use crate::execution::procedure::{Ask, Effects, wrong_answer};
use crate::execution::review::Review;
use crate::execution::supervisor::Limits;
use crate::prelude::*;

pub enum Effect {
    ReadClock,
    /// Read the policy, the settings, the inputs and the tools anew.
    Review,
    Execute(Box<ReviewedCommand>),
}

pub enum Answer {
    /// In milliseconds since the Unix epoch.
    Time(u64),
    Reviewed(Result<Box<Review>>),
    Executed(Box<Finished>, Printed),
}

/// What a command wrote to stdout and to stderr, if that was to be kept.
pub type Printed = [Vec<u8>; 2];

/// A command exactly as it was reviewed.
pub struct ReviewedCommand {
    pub check: Check,
    pub program: String,
    pub arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub sandbox: Sandbox,
    /// The check's own, with the time cut to what is left of the budget.
    pub limits: Limits,
    pub keeps_output: bool,
}

impl Ask for Effect {
    type Answer = Answer;
}

impl Effects<Effect> {
    pub(super) async fn now_ms(&self) -> u64 {
        match self.ask(Effect::ReadClock).await {
            Answer::Time(now_ms) => now_ms,
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn review(&self) -> Result<Review> {
        match self.ask(Effect::Review).await {
            Answer::Reviewed(review) => Ok(*review?),
            _ => wrong_answer().await,
        }
    }

    pub(super) async fn execute(&self, command: ReviewedCommand) -> (Finished, Printed) {
        match self.ask(Effect::Execute(command.into())).await {
            Answer::Executed(finished, printed) => (*finished, printed),
            _ => wrong_answer().await,
        }
    }
}
