//! Saved evidence, and whether it still shows that the work is complete.

pub mod completion;
pub mod governance;
pub mod manifest;
pub mod rejection;
mod saved_run;
#[cfg(test)]
mod tests;
