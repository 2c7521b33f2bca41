//! The completion gate: the baseline and the policy, what changed, findings and their acceptance,
//! the order of `verify`, and whether its receipt still holds.

mod above;
pub mod acceptance;
pub mod accepting;
mod approval;
pub mod authority;
pub mod baseline;
pub mod cache;
pub mod changes;
mod comparison;
pub(crate) mod editions;
pub mod environment;
pub mod failures;
pub mod findings;
pub mod inspection;
pub mod items;
pub mod listing;
pub mod neighbours;
pub mod objects;
pub mod observation;
pub mod pin;
pub mod proof;
#[cfg(test)]
mod properties;
pub mod proposal;
pub mod readers;
pub mod receipt;
mod reprieve;
pub mod reuse;
pub mod review;
#[cfg(test)]
mod samples;
mod seen_failing;
pub mod shards;
pub mod silence;
pub mod start;
pub mod status;
mod strictness;
pub mod tail;
pub mod terms;
pub mod uncommitted;
pub mod verification;
