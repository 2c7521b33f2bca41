//! The files in which a baseline differs from its commit.

use alloc::sync::Arc;

use crate::base::digest::{Digest, Hasher};
use crate::base::path::ProjectPath;
use crate::gate::changes::Versions;
use crate::gate::objects::{Mode, ObjectId, Tree, TreeEntry};
use crate::prelude::*;

/// Stands for a folder that no commit has. No working folder has this id, so it is always entered.
const NO_TREE: ObjectId = ObjectId::Sha1([0; 20]);

/// No commit may have all that is guarded: uncommitted tests, or the pinned tests together with a
/// teammate's later edits. `ah` writes nothing into git, so it lays these files over a commit.
#[derive(Debug, Clone, Default)]
pub struct Amendments {
    /// `None` for a file that only the commit has.
    pub(super) files: BTreeMap<ProjectPath, Option<TreeEntry>>,
    /// The blobs that git may not have.
    pub(super) contents: BTreeMap<ObjectId, Arc<[u8]>>,
    /// The committed version of each file that was pinned with uncommitted edits.
    pub(super) committed: BTreeMap<ProjectPath, Option<ObjectId>>,
}

impl Amendments {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// A blob that only these amendments have.
    pub fn content(&self, blob: ObjectId) -> Option<&Arc<[u8]>> {
        self.contents.get(&blob)
    }

    /// What `folder` holds, given what it holds in the commit.
    pub fn lay_over(&self, folder: &ProjectPath, mut tree: Arc<Tree>) -> Arc<Tree> {
        let start = if folder.is_root() { Vec::new() } else { [folder.as_bytes(), b"/"].concat() };
        let later = self.files.range(ProjectPath::from_listing(start.as_slice())..);
        for (rest, file) in
            later.map_while(|(path, it)| Some((path.as_bytes().strip_prefix(&*start)?, it)))
        {
            let tree = Arc::make_mut(&mut tree);
            let name = rest.split(|&byte| byte == b'/').next().unwrap_or_default();
            let subfolder =
                tree.get(name).map(|it| it.mode).filter(|it| !matches!(it, Mode::Blob(_)));
            match (name == rest, file, subfolder) {
                (true, Some(file), _) => tree.insert(name.into(), *file),
                (true, None, None) => tree.remove(name),
                (true, None, Some(_)) | (false, None, None) => None,
                (false, _, mode) => tree.insert(
                    name.into(),
                    TreeEntry { mode: mode.unwrap_or(Mode::Tree), id: NO_TREE },
                ),
            };
        }
        tree
    }

    /// Git compares with the commit. This takes out the versions that are the baseline's own.
    pub fn without_own(&self, mut versions: Versions) -> Versions {
        versions.files.retain(|(path, blob)| {
            self.files.get(path).is_none_or(|file| file.map(|it| it.id) != *blob)
                && self.committed.get(path) != Some(blob)
        });
        versions
    }

    pub(super) fn digest(&self) -> Digest {
        let mut hasher = Hasher::with_purpose("ah-amendments-v1");
        for (path, file) in &self.files {
            hasher.field(path).field(file.as_ref().map_or(&[][..], |file| file.id.as_bytes()));
        }
        hasher.finish()
    }
}
