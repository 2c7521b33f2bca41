//! Saved evidence, and whether it still shows that the work is complete.

pub mod evaluation;
pub mod governance;
pub mod manifest;
pub mod rejection;
#[cfg(test)]
pub(crate) mod samples;
mod saved_run;
pub mod signing;
#[cfg(test)]
mod tests;
