//! Ruby, with RSpec and minitest.

mod blocks;
mod calls;
mod declarations;
mod files;
mod imports;
mod matchers;
mod minitest;
mod mutations;
mod production;
pub(super) mod runners;
mod semantics;
mod syntax;

pub(super) struct Ruby;
