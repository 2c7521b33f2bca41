//! Finds the project that a folder belongs to.

use std::path::{Path, PathBuf};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::{ProjectPath, place};
use ah_core::gate::authority::policy_in;
use ah_core::gate::baseline::History;

use crate::files;
use crate::git::{Checkout, Repository};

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

    /// The project that holds `folder` at the base, if one is named. A change that removes a
    /// project's policy, or puts a link in its folder's place, is still that project's.
    pub fn at_base(folder: &Path, base_ref: Option<&str>) -> Result<Self> {
        let found = Self::find(folder)?;
        let Some(base_ref) = base_ref else { return Ok(found) };
        let resolved = files::canonical(folder).map_err(files::failed("open", folder))?;
        let spelled = std::path::absolute(folder).map_err(files::failed("open", folder))?;
        let ways = spelled.ancestors().chain(resolved.ancestors());
        let is_real = |way: &Path| files::canonical(way).is_ok_and(|real| real == way);
        let is_plain = |way: &&Path| !way.iter().any(|name| name == "..");
        let is_submodule = |way: &Path| way == found.checkout.root && found.checkout.is_submodule();
        for root in
            ways.filter(is_plain).filter(|way| !found.root.starts_with(way) || is_submodule(way))
        {
            let Some(checkout) = root.ancestors().skip(1).find_map(Checkout::at) else { continue };
            let project = Self { root: root.into(), checkout };
            if !is_real(&project.checkout.root) || !project.has_policy_at(base_ref)? {
                continue;
            }
            if !is_real(root) {
                let cause = format!("{} is a project at the base, and a link here", root.display());
                return Err(Error::new(ErrorCode::PolicyInvalid, cause)
                    .help("name the project's own folder"));
            }
            return Ok(project);
        }
        Ok(found)
    }

    fn has_policy_at(&self, base_ref: &str) -> Result<bool> {
        let repository = Repository::open(self)?;
        let Some(tip) = repository.commit(base_ref)? else { return Ok(false) };
        Ok(policy_in(&*repository.files(tip)?)?.is_some())
    }

    /// Where a copy of the pin is kept. Git cleans and stashes nothing in its own folder.
    pub fn spare_pin(&self) -> PathBuf {
        files::locate(&self.checkout.own.join(place::IN_GIT), &self.prefix()).join("pin.json")
    }

    /// The nearest folder with `.agentic` or a pin at or above a resolved path, or else the top of its
    /// checkout. The search leaves a checkout only for the one that it is a submodule of.
    pub fn holding(path: &Path) -> Option<Self> {
        let mut nearest = None;
        let innermost = path.ancestors().find_map(Checkout::at)?;
        for folder in path.ancestors() {
            let inner = Self { root: folder.into(), checkout: innermost.clone() };
            if folder.starts_with(&innermost.root) && inner.spare_pin().is_file() {
                return Some(inner);
            }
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
