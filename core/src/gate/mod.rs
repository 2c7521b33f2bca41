//! The completion gate: baseline, findings, acceptances, receipts and the hook decisions.

pub mod acceptance;
pub mod authority;
pub mod baseline;
pub mod cache;
pub mod comparison;
pub(crate) mod editions;
mod environment;
pub mod findings;
pub mod inspection;
pub mod listing;
pub mod objects;
pub mod observation;
pub mod pin;
pub mod proposal;
pub mod receipt;
pub mod replay;
pub mod shards;
pub mod status;
pub mod tail;
pub mod terms;
