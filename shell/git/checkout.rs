//! Where a checkout keeps its git files, found without starting git.

use std::path::{Path, PathBuf};

use crate::files;

#[derive(Clone)]
pub struct Checkout {
    pub root: PathBuf,
    /// This checkout's own git folder.
    pub own: PathBuf,
    /// The git folder that all worktrees of the repository share.
    pub common: PathBuf,
}

impl Checkout {
    /// The checkout whose top is exactly `folder`.
    pub fn at(folder: &Path) -> Option<Self> {
        let dot_git = folder.join(".git");
        let own = if dot_git.metadata().ok()?.is_dir() {
            dot_git
        } else {
            folder.join(pointer(&dot_git, "gitdir:")?)
        };
        let common = pointer(&own.join("commondir"), "").map_or(own.clone(), |to| own.join(to));
        own.join("HEAD").exists().then(|| Self { root: folder.into(), own, common })
    }

    /// Made by `git worktree add`.
    pub fn is_linked(&self) -> bool {
        self.own != self.common
    }

    pub fn is_submodule(&self) -> bool {
        let kept_elsewhere = !self.is_linked() && self.own != self.root.join(".git");
        kept_elsewhere && self.own.iter().any(|name| name == "modules")
    }
}

/// The path that one of git's one-line files holds after `label`.
fn pointer(file: &Path, label: &str) -> Option<PathBuf> {
    let line = files::read(file, 1 << 16).ok()??;
    Some(files::os_path(line.strip_prefix(label.as_bytes())?.trim_ascii()).into())
}
