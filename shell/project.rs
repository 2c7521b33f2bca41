//! Finds the project that a folder belongs to.

use std::path::{Path, PathBuf};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::{ProjectPath, place};

use crate::files;
use crate::git::Checkout;

/// A folder of a git checkout that `ah` guards.
#[derive(Clone)]
pub struct Project {
    /// With every link resolved.
    pub root: PathBuf,
    pub checkout: Checkout,
}

impl Project {
    /// The project that holds `folder`.
    pub fn find(folder: &Path) -> Result<Self> {
        let folder = files::canonical(folder).map_err(files::failed("open", folder))?;
        Self::holding(&folder).ok_or_else(|| {
            Error::new(
                ErrorCode::GitFailed,
                format!("{} is not in a git repository", folder.display()),
            )
            .help("run `git init` and commit the project; a change is judged against a commit")
        })
    }

    /// The nearest folder with `.agentic` at or above a resolved path, or else the top of its
    /// checkout. The search leaves a checkout only for the one that it is a submodule of.
    pub fn holding(path: &Path) -> Option<Self> {
        let mut nearest = None;
        for folder in path.ancestors() {
            if folder.join(place::AGENTIC).is_dir()
                && let Some(checkout) = folder.ancestors().find_map(Checkout::at)
            {
                return Some(Self { root: folder.into(), checkout });
            }
            if let Some(checkout) = Checkout::at(folder) {
                let is_submodule = checkout.is_submodule();
                nearest.get_or_insert(Self { root: folder.into(), checkout });
                if !is_submodule {
                    break;
                }
            }
        }
        nearest
    }

    /// The way from the top of the checkout to the project.
    pub fn prefix(&self) -> ProjectPath {
        files::project_path(&self.checkout.root, &self.root).unwrap_or_default()
    }
}
