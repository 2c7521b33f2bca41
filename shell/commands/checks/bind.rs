//! `ah checks bind`.

use ah_core::base::error::Result;
use ah_core::document::policy::Check;
use ah_core::document::settings::Settings;
use ah_core::execution::bind::{self, Located, Surroundings};
use ah_core::execution::tool::HEAD_BYTES;

use super::folder::Folder;
use super::review::Planner;
use crate::{files, tools};

pub fn settings(planner: &Planner) -> Result<Settings> {
    bind::bind(&planner.policy()?.0, &tools::platform(), &planner.folder)
}

impl Surroundings for Folder {
    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn locate(&self, program: &str, check: &Check, search_path: &str) -> Result<Option<Located>> {
        let cwd = files::locate(&self.root, &check.cwd);
        let Some(path) = tools::find(program, search_path.as_ref(), &cwd) else { return Ok(None) };
        let head = files::read(&path, HEAD_BYTES)?;
        Ok(head.map(|head| Located { path: path.to_string_lossy().into(), head }))
    }
}
