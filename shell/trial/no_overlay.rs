//! Platforms without overlays, where every trial runs in a copy.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use crate::git::Checkout;
use crate::process::Namespace;

pub struct Overlay {
    pub namespace: Arc<Namespace>,
}

impl Overlay {
    pub fn mount(_: &Path, _: &Checkout, _: &[PathBuf]) -> io::Result<Self> {
        Err(io::Error::other("only Linux has overlays"))
    }
}

pub fn keep_if_asked() -> Option<ExitCode> {
    None
}
