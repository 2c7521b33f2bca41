//! Python.

mod calls;
mod declarations;
mod files;
mod gaps;
mod imports;
mod marks;
mod mutations;
mod production;
pub(super) mod runners;
mod semantics;
mod syntax;

pub(super) struct Python;
