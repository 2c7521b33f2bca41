//! JavaScript, TypeScript and JSX.

mod blocks;
mod calls;
mod declarations;
mod files;
mod imports;
mod mutations;
mod production;
pub(super) mod runners;
mod semantics;
mod syntax;

pub(super) struct JavaScript;
