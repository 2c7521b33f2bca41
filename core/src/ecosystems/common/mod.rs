//! What projects in any language use.

pub(super) mod runners;
