//! `ah init`.

use std::fs;
use std::path::{Path, PathBuf};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::{ProjectPath, place};
use ah_core::base::text;
use ah_core::document;
use ah_core::document::MIB;
use ah_core::gate::proposal;
use ah_core::gate::proposal::{InitResult, Proposal, judgelock};

use crate::cli::Exit;
use crate::{files, terminal};

/// Find how the project is tested and write its policy, without running anything
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah init && git add .agentic/checks.json")]
pub struct Arguments {
    /// The project's folder
    #[arg(default_value = ".")]
    target: PathBuf,
    /// Replace the policy if there is one
    #[arg(long)]
    force: bool,
}

pub fn run(Arguments { target, force }: Arguments, json: bool) -> Result<Exit> {
    let root = files::canonical(&target).map_err(files::failed("open", &target))?;
    let path = root.join(place::POLICY);
    if !force && fs::symlink_metadata(&path).is_ok() {
        let cause = format!("{} is already there", place::POLICY);
        return Err(Error::new(ErrorCode::Usage, cause).help("edit it, or replace it with --force"));
    }
    let result = InitResult::from(propose(&root)?);
    let staging = files::local_folder(&root)?;
    files::write_atomically(&path, document::to_json(&result.policy).as_bytes(), &staging)?;
    if json {
        terminal::json(&result);
    } else {
        terminal::out(&result);
    }
    Ok(Exit::Yes)
}

/// The policy that `ah init` would write for the project at `root`.
pub fn propose(root: &Path) -> Result<Proposal> {
    let detected = proposal::propose(&WorkingTree(root));
    match files::read(&root.join(judgelock::FILE_NAME), MIB)? {
        Some(bytes) => Ok(detected.under(judgelock::convert(&bytes)?)),
        None => Ok(detected),
    }
}

struct WorkingTree<'a>(&'a Path);

impl proposal::Files for WorkingTree<'_> {
    fn text(&self, path: &ProjectPath) -> Option<String> {
        let bytes = files::read(&files::locate(self.0, path), MIB).ok()??;
        Some(text::decode_lossy(&bytes).into())
    }

    fn names(&self, folder: &ProjectPath) -> Vec<String> {
        let entries = fs::read_dir(files::locate(self.0, folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable();
        names
    }
}
