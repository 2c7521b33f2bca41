//! A project's repository: its history, and the files of its commits.

use std::sync::Arc;

use ah_core::base::error::Result;
use ah_core::gate::baseline::History;
use ah_core::gate::objects::{ObjectFormat, ObjectId};

use super::objects::Objects;
use super::{CommitFiles, command};
use crate::files;
use crate::project::Project;

pub struct Repository {
    pub(super) project: Project,
    objects: Arc<Objects>,
    /// `None` before the first commit.
    pub head: Option<ObjectId>,
    pub format: ObjectFormat,
}

impl Repository {
    pub fn open(project: &Project) -> Result<Self> {
        let objects = Arc::new(Objects::open(&project.checkout)?);
        let head = objects.commit("HEAD")?;
        let git = |arguments| project.checkout.git(arguments);
        let format = match head {
            Some(head) => head.format(),
            // HEAD names a commit that is missing, which is not the same as having no commit yet.
            None if command::answer(&mut git(&["rev-parse", "-q", "--verify", "HEAD"]))?
                .is_some() =>
            {
                return Err(command::failure(b"HEAD names a commit that is missing"));
            }
            None if command::output(&mut git(&["rev-parse", "--show-object-format"]))?
                .starts_with(b"sha256") =>
            {
                ObjectFormat::Sha256
            }
            None => ObjectFormat::Sha1,
        };
        Ok(Self { project: project.clone(), objects, head, format })
    }

    /// The project's files at a commit; none without one.
    pub fn files_at(&self, commit: Option<ObjectId>) -> Result<CommitFiles> {
        let tree = commit.map(|commit| self.tree_of(commit)).transpose()?;
        CommitFiles::new(&self.project, &self.objects, tree)
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        self.objects.tree_of(commit)
    }

    /// `None` if the blob is larger than `limit`.
    pub fn blob(&self, id: ObjectId, limit: usize) -> Result<Option<Vec<u8>>> {
        self.objects.read(id, limit)
    }

    /// A value of git's configuration.
    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        let value = command::answer(&mut self.project.checkout.git(&["config", "--get", name]))?;
        Ok(value.map(|value| String::from_utf8_lossy(&value).trim().into()))
    }
}

impl History for Repository {
    fn commit(&self, name: &str) -> Result<Option<ObjectId>> {
        self.objects.commit(name)
    }

    fn merge_base(&self, left: ObjectId, right: ObjectId) -> Result<Option<ObjectId>> {
        let mut git =
            self.project.checkout.git(&["merge-base", &left.to_string(), &right.to_string()]);
        Ok(command::answer(&mut git)?.and_then(|line| ObjectId::from_hex(line.trim_ascii())))
    }

    /// Read from the configuration file, which spares every hook a process.
    fn remotes(&self) -> Vec<String> {
        let config =
            files::read(&self.project.checkout.common.join("config"), 1 << 20).ok().flatten();
        let name = |line: &str| {
            Some(line.trim().strip_prefix("[remote \"")?.strip_suffix("\"]")?.to_owned())
        };
        let mut remotes: Vec<_> =
            String::from_utf8_lossy(&config.unwrap_or_default()).lines().filter_map(name).collect();
        if remotes.is_empty() && self.project.checkout.common.join("refs/remotes/origin").exists() {
            remotes.push("origin".into());
        }
        remotes
    }

    fn is_shallow(&self) -> bool {
        self.project.checkout.common.join("shallow").exists()
    }
}
