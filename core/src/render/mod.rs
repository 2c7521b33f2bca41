//! Results as people and other programs read them.

pub mod checks;
pub mod github;
pub mod sarif;
