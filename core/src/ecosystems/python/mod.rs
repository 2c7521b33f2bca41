//! Python.

mod calls;
mod declarations;
mod files;
mod gaps;
mod imports;
mod marks;
pub(super) mod runners;
mod semantics;
mod syntax;

pub(super) struct Python;
