//! Python.

mod calls;
mod declarations;
mod files;
mod gaps;
mod imports;
mod marks;
mod mutations;
pub(super) mod runners;
mod semantics;
mod syntax;

pub(super) struct Python;
