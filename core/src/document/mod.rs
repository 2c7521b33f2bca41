//! The JSON documents that `ah` reads and writes, and the strict way it reads them.

pub mod globs;
mod header;
pub mod policy;
pub mod settings;
mod strict;
pub mod text;

pub use header::FormatVersion;
pub use strict::{Document, MIB, read, to_json};
