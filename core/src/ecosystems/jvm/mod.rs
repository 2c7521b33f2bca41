//! Java, and the build tools of the JVM.

mod calls;
mod declarations;
mod files;
mod imports;
mod marks;
mod mutations;
mod production;
pub(super) mod runners;
mod semantics;
mod syntax;

pub(super) struct Java;
