//! What `ah` knows of a test runner.

/// An ecosystem's runners, and the programs and files around them.
pub(crate) struct Tooling {}
