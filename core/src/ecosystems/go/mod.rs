//! Go.

pub(super) mod runners;
pub(crate) mod syntax;
