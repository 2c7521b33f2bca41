//! JavaScript and TypeScript.

pub(super) mod runners;
pub(crate) mod syntax;
