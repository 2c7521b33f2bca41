//! Platforms without mount namespaces.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub enum Namespace {}

impl Namespace {
    pub fn reach(&self, _: &Path) -> io::Result<PathBuf> {
        match *self {}
    }
}
