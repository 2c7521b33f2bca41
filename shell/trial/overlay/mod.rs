//! Linux: a trial at the project's own path, under overlays that catch every write.
//!
//! Links and variables can lead anywhere, so the whole file system is covered, as far as it can be.
//! The overlays are mounted in a namespace of their own by a keeper, which is `ah` started again:
//! only a process with one thread may make a user namespace.

mod covers;
mod keeper;
mod mounts;

use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

pub use keeper::keep_if_asked;

use crate::git::Checkout;
use crate::process::{Namespace, OWN_PROGRAM};
use covers::Covers;

/// When it is dropped, whatever still runs in it is killed.
pub struct Overlay {
    pub namespace: Arc<Namespace>,
    _keeper: Keeper,
}

struct Keeper(Child);

impl Overlay {
    /// Writes go to the empty folder `layers`. `written` are places outside the checkout where a
    /// trial is likely to write. It fails unless all of the checkout is covered.
    pub fn mount(layers: &Path, checkout: &Checkout, written: &[PathBuf]) -> io::Result<Self> {
        let covers = Covers::plan(&[&checkout.root, &checkout.own, &checkout.common], written)?;
        let mut command = Command::new(OWN_PROGRAM);
        command.arg0("ah").args(keeper::arguments(layers, &covers)).env_clear();
        // In a group of its own, it outlasts a Ctrl-C and clears up after it.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut keeper = Keeper(command.spawn()?);

        let mut answer = String::new();
        if let Some(stdout) = keeper.0.stdout.take() {
            BufReader::new(stdout).read_line(&mut answer)?;
        }
        match answer.trim_end().strip_prefix(keeper::READY) {
            Some(name) => {
                let namespace = Namespace::of(keeper.0.id(), name.as_ref())?.into();
                Ok(Self { namespace, _keeper: keeper })
            }
            None if answer.is_empty() => {
                Err(io::Error::other("the attempt to mount one was killed"))
            }
            None => Err(io::Error::other(answer.trim_end())),
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        // This closes its input first, which tells it to end.
        let _ = self.0.wait();
    }
}
