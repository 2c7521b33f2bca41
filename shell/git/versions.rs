//! What is staged and committed, as far as it differs from the baseline.

use std::path::PathBuf;
use std::process::Command;

use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::gate::changes::Versions;
use ah_core::gate::objects::{Mode, ObjectId};

use super::{Repository, command};
use crate::files;

impl Repository {
    pub fn staged(&self, baseline: Option<ObjectId>) -> Result<Versions> {
        let mut git = self.diff(&["diff-index", "--cached", "--ita-invisible-in-index"], baseline);
        git.envs(self.index_of_hook().map(|index| ("GIT_INDEX_FILE", index)));
        self.versions(git)
    }

    /// The file that [`Self::staged`] reads.
    pub fn index(&self) -> PathBuf {
        self.index_of_hook().unwrap_or_else(|| self.project.checkout.own.join("index"))
    }

    pub fn committed(&self, baseline: Option<ObjectId>) -> Result<Versions> {
        let Some(head) = self.head.filter(|&head| Some(head) != baseline) else {
            return Ok(Versions::default());
        };
        let mut git = self.diff(&["diff-tree", "-r"], baseline);
        git.arg(head.to_string());
        self.versions(git)
    }

    fn diff(&self, command: &[&str], baseline: Option<ObjectId>) -> Command {
        let mut git = self.project.checkout.git(command);
        git.args(["--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff"]);
        git.arg(baseline.unwrap_or_else(|| ObjectId::of(self.format, "tree", b"")).to_string());
        git
    }

    /// `git commit -a` shows its hooks what it will commit in an index of its own.
    fn index_of_hook(&self) -> Option<PathBuf> {
        let checkout = &self.project.checkout;
        let index =
            files::canonical(&checkout.root.join(std::env::var_os("GIT_INDEX_FILE")?)).ok()?;
        (index.parent()? == files::canonical(&checkout.own).ok()?).then_some(index)
    }

    fn versions(&self, mut git: Command) -> Result<Versions> {
        let prefix = self.project.prefix();
        git.arg("--")
            .args((!prefix.is_root()).then(|| files::os_path(prefix.as_bytes()).into_owned()));
        let output = command::output(&mut git)?;
        let mut versions = Versions::default();
        let mut fields = output.split(|&byte| byte == 0);
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let path = ProjectPath::from_listing(
                ProjectPath::from_listing(path).below(&prefix).unwrap_or(path),
            );
            let words: Vec<_> =
                header.strip_prefix(b":").unwrap_or(header).split(|&byte| byte == b' ').collect();
            let &[old_mode, new_mode, old, new, status] = words.as_slice() else {
                return Err(command::failure(b"its list of differences cannot be read"));
            };
            match (Mode::parse(old_mode), Mode::parse(new_mode)) {
                _ if status == b"U" => versions.unmerged.push(path),
                (_, Some(Mode::Blob(_))) if old != new => {
                    versions.files.push((path, ObjectId::from_hex(new)))
                }
                (Some(Mode::Blob(_)), None | Some(Mode::Submodule)) => {
                    versions.files.push((path, None))
                }
                _ => {}
            }
        }
        Ok(versions)
    }
}
