//! The runners, and the programs and files around them.

use crate::engine::runner::Tooling;

pub(in crate::ecosystems) static TOOLING: Tooling = Tooling {};
