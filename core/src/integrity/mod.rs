//! Judges a change: were the baseline's tests, and the way they are run, preserved?

mod change;
mod finding;
pub mod layout;
mod overlay;
pub mod preservation;
pub mod rules;
pub mod runners;
pub mod syntax;

pub use change::{Change, ChangeKind, ChangedFile, MAX_ANALYSED_BYTES, Side, Trees, Unread};
pub use finding::{Detection, Level};
pub use layout::{Layout, Role};
pub use overlay::Overlay;
pub use rules::Code;

#[cfg(test)]
pub(crate) mod memory;
