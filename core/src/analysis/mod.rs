//! What a change did to the tests and to the way they are run.

pub mod settings;
pub mod tests;
