//! Running checks: what is reviewed, how one process is supervised, and what the outcomes add up to.

pub mod ledger;
pub mod outcome;
pub mod supervisor;
pub mod tool;
