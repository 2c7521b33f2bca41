//! Platforms without mount namespaces.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub enum Namespace {}

impl Namespace {
    #[cfg(target_os = "macos")]
    pub(super) fn join(&self) -> rustix::io::Result<()> {
        match *self {}
    }

    pub fn reach(&self, _: &Path) -> io::Result<PathBuf> {
        match *self {}
    }
}
