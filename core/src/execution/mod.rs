//! Running checks: what is reviewed, how one process is supervised, and what the outcomes add up to.

pub mod bind;
pub mod ledger;
pub mod outcome;
pub mod plan;
pub mod review;
pub mod run;
pub mod supervisor;
pub mod tool;
