//! The inputs of a policy as they were read, and the digest that binds them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::digest::{Digest, Hasher};
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::path::ProjectPath;
use crate::document::policy::Policy;
use crate::prelude::*;

pub const MAX_ENTRIES: usize = 1_000_000;
pub const MAX_DEPTH: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    File,
    Executable,
    Symlink,
    Directory,
}

impl EntryKind {
    fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Executable => "executable",
            Self::Symlink => "symlink",
            Self::Directory => "directory",
        }
    }
}

/// One input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub path: ProjectPath,
    pub kind: EntryKind,
    /// Of a file's bytes or a link's text; null for a directory.
    pub digest: Option<Digest>,
}

/// Why a path may be left out of a listing. A path inherits it from the folders above.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cover {
    /// By git's ignore rules.
    pub ignored: bool,
    /// By the policy's `exclude`.
    pub excluded: bool,
    /// It lies in a folder of dependencies or caches.
    pub dependency: bool,
}

impl Cover {
    pub fn hides(self) -> bool {
        self.ignored || self.excluded
    }
}

/// The one definition of a policy's inputs.
impl Policy {
    pub fn is_input(&self, path: &ProjectPath, kind: EntryKind, cover: Cover) -> bool {
        let covers = |root: &ProjectPath| match root.is_root() {
            true => !cover.ignored && kind != EntryKind::Directory,
            false => path.is_within(root),
        };
        !cover.excluded && self.inputs.iter().any(covers)
    }

    pub fn may_hold_inputs(&self, folder: &ProjectPath, cover: Cover) -> bool {
        self.is_input(folder, EntryKind::File, cover)
            || (!cover.excluded && self.inputs.iter().any(|root| root.is_within(folder)))
    }

    /// Refuses an input root of which nothing was found. `has_input` is asked about each.
    pub fn require_inputs(&self, has_input: impl Fn(&ProjectPath) -> bool) -> Result<()> {
        let missing =
            self.inputs.iter().find(|root| !self.exclude.matches(root) && !has_input(root));
        let (cause, help) = match missing {
            None => return Ok(()),
            Some(root) if root.is_root() => {
                ("`.` covers no file".into(), "check `exclude` and git's ignore rules")
            }
            Some(root) => (
                format!("`{root}` is missing, lies behind a link, or is no file or folder"),
                "restore it, or take it out of the policy's `inputs`",
            ),
        };
        Err(Error::new(ErrorCode::InputUnreadable, format!("the policy's `inputs`: {cause}"))
            .help(help))
    }
}

/// What the file system says about a file. No write leaves it the same, since none can set `ctime`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub mtime_ns: i64,
    pub ctime_ns: i64,
}

/// The digest of `entries`, which are in byte order of their paths.
pub fn source_digest<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Digest {
    let mut hasher = Hasher::with_purpose("ah-check-inputs-v1");
    for entry in entries {
        hasher.field(&entry.path).field(entry.kind.name());
        match entry.digest {
            Some(digest) => hasher.field(digest.text()),
            None => hasher.field(""),
        };
    }
    hasher.finish()
}

/// The paths that were added, removed or changed between two listings, each in byte order.
pub fn differences<'a, T: PartialEq + 'a>(
    before: impl IntoIterator<Item = &'a T>,
    after: impl IntoIterator<Item = &'a T>,
    path: impl Fn(&T) -> &ProjectPath,
) -> Vec<ProjectPath> {
    let mut after = after.into_iter().peekable();
    let mut changed = Vec::new();
    for old in before {
        while let Some(added) = after.next_if(|new| path(new) < path(old)) {
            changed.push(path(added).clone());
        }
        if after.next_if(|new| path(new) == path(old)) != Some(old) {
            changed.push(path(old).clone());
        }
    }
    changed.extend(after.map(|added| path(added).clone()));
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(path: &str, text: &str) -> Entry {
        let digest = Some(Digest::of(text.as_bytes()));
        Entry { path: path.parse().unwrap(), kind: EntryKind::File, digest }
    }

    #[test]
    fn the_source_digest_has_the_documented_layout() {
        let folder = Entry { kind: EntryKind::Directory, digest: None, ..file("a", "") };
        let mut bytes = b"ah-check-inputs-v1\0".to_vec();
        for field in ["a", "directory", "", "a/b", "file", &Digest::of(b"x").to_string()] {
            bytes.extend((field.len() as u64).to_be_bytes());
            bytes.extend(field.as_bytes());
        }
        assert_eq!(source_digest(&[folder, file("a/b", "x")]), Digest::of(&bytes));
    }

    #[test]
    fn differences_name_added_removed_and_changed_paths() {
        let before = [file("b", "1"), file("c", "1"), file("d", "1")];
        let after = [file("a", "1"), file("c", "2"), file("d", "1"), file("e", "1")];
        let changed = differences(&before, &after, |entry| &entry.path);
        assert_eq!(format!("{changed:?}"), "[a, b, c, e]");
    }
}
