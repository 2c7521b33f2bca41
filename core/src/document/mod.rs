//! The JSON documents that `ah` reads and writes, and the strict way it reads them.

mod codes;
pub mod globs;
pub mod policy;
pub mod sandbox;
pub mod settings;
pub mod signers;
mod strict;

pub use crate::base::header::FormatVersion;
pub use codes::{Code, Level};
pub use strict::{Document, MIB, read, to_json};
