//! What every other module builds on.

pub mod diff;
pub mod digest;
pub mod error;
pub(crate) mod header;
pub(crate) mod machine_path;
pub mod path;
pub mod text;
pub(crate) mod wording;
