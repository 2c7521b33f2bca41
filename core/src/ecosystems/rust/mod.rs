//! Rust.

mod calls;
mod declarations;
mod files;
mod imports;
mod inline;
mod marks;
mod mutations;
mod production;
pub(super) mod runners;
mod semantics;
mod syntax;

pub(super) struct Rust;
