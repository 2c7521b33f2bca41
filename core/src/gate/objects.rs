//! Git's objects, as far as comparing a working tree with a commit needs them.

use alloc::borrow::Cow;
use core::fmt;
use core::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::Digest as _;

use crate::base::digest::{Digest, hex, unhex};
use crate::execution::inputs::EntryKind;
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObjectFormat {
    Sha1,
    Sha256,
}

/// The name of a git object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl ObjectId {
    pub fn of(format: ObjectFormat, kind: &str, content: &[u8]) -> Self {
        let mut hasher = ObjectHasher::new(format, kind, content.len() as u64);
        hasher.update(content);
        hasher.finish()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().map(Self::Sha1).or_else(|_| bytes.try_into().map(Self::Sha256)).ok()
    }

    pub fn from_hex(text: &[u8]) -> Option<Self> {
        Self::from_bytes(&unhex(text)?)
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        }
    }

    pub fn format(&self) -> ObjectFormat {
        match self {
            Self::Sha1(_) => ObjectFormat::Sha1,
            Self::Sha256(_) => ObjectFormat::Sha256,
        }
    }

    /// As people are shown it.
    pub fn short(&self) -> String {
        hex(self.as_bytes().get(..5).unwrap_or_default())
    }
}

impl ObjectFormat {
    pub fn id_length(self) -> usize {
        match self {
            Self::Sha1 => 20,
            Self::Sha256 => 32,
        }
    }
}

/// Makes the id of an object whose content is streamed.
pub enum ObjectHasher {
    Sha1(sha1::Sha1),
    Sha256(sha2::Sha256),
}

impl ObjectHasher {
    pub fn new(format: ObjectFormat, kind: &str, size: u64) -> Self {
        let header = format!("{kind} {size}\0");
        match format {
            ObjectFormat::Sha1 => Self::Sha1(sha1::Sha1::new_with_prefix(header)),
            ObjectFormat::Sha256 => Self::Sha256(sha2::Sha256::new_with_prefix(header)),
        }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Sha1(hasher) => hasher.update(bytes),
            Self::Sha256(hasher) => hasher.update(bytes),
        }
    }

    pub fn finish(self) -> ObjectId {
        match self {
            Self::Sha1(hasher) => ObjectId::Sha1(hasher.finalize().into()),
            Self::Sha256(hasher) => ObjectId::Sha256(hasher.finalize().into()),
        }
    }
}

/// What a tree says that one of its names is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A file or a link.
    Blob(EntryKind),
    Tree,
    Submodule,
}

impl Mode {
    pub fn parse(octal: &[u8]) -> Option<Self> {
        match octal {
            b"40000" | b"040000" => Some(Self::Tree),
            b"160000" => Some(Self::Submodule),
            b"120000" => Some(Self::Blob(EntryKind::Symlink)),
            [b'1', b'0', b'0', b'7', ..] => Some(Self::Blob(EntryKind::Executable)),
            [b'1', b'0', b'0', ..] => Some(Self::Blob(EntryKind::File)),
            _ => None,
        }
    }

    fn octal(self) -> &'static [u8] {
        match self {
            Self::Tree | Self::Blob(EntryKind::Directory) => b"40000",
            Self::Submodule => b"160000",
            Self::Blob(EntryKind::Symlink) => b"120000",
            Self::Blob(EntryKind::Executable) => b"100755",
            Self::Blob(EntryKind::File) => b"100644",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TreeEntry {
    pub mode: Mode,
    pub id: ObjectId,
}

impl TreeEntry {
    /// Adds this entry to the content of a tree object.
    pub(super) fn write(&self, name: &[u8], tree: &mut Vec<u8>) {
        for part in [self.mode.octal(), b" ", name, b"\0", self.id.as_bytes()] {
            tree.extend_from_slice(part);
        }
    }
}

/// A tree object's entries, by name.
pub type Tree = BTreeMap<Box<[u8]>, TreeEntry>;

/// `None` if the content is no tree, or has a name that could leave its folder.
pub fn parse_tree(mut content: &[u8], format: ObjectFormat) -> Option<Tree> {
    let mut entries = Vec::new();
    while !content.is_empty() {
        let (header, rest) = content.split_at_checked(memchr::memchr(0, content)?)?;
        let (mode, name) = header.split_at_checked(memchr::memchr(b' ', header)?)?;
        let name = name
            .get(1..)
            .filter(|name| !matches!(*name, b"" | b"." | b"..") && !name.contains(&b'/'))?;
        let (id, rest) = rest.get(1..)?.split_at_checked(format.id_length())?;
        entries.push((
            name.into(),
            TreeEntry { mode: Mode::parse(mode)?, id: ObjectId::from_bytes(id)? },
        ));
        content = rest;
    }
    Some(entries.into_iter().collect())
}

/// The tree of a commit object.
pub fn tree_of_commit(content: &[u8]) -> Option<ObjectId> {
    ObjectId::from_hex(content.strip_prefix(b"tree ")?.split(|&byte| byte == b'\n').next()?)
}

/// The digest of the file that a Git LFS pointer stands for.
pub fn lfs_target(blob: &[u8]) -> Option<Digest> {
    let pointer = blob.strip_prefix(b"version https://git-lfs.github.com/spec/")?;
    str::from_utf8(pointer).ok()?.lines().find_map(|line| line.strip_prefix("oid ")?.parse().ok())
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex(self.as_bytes()))
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for ObjectId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_hex(text.as_bytes()).ok_or("a git object id is 40 or 64 lowercase hex digits")
    }
}

impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for ObjectId {
    fn schema_name() -> Cow<'static, str> {
        "ObjectId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": "^[0-9a-f]{40}([0-9a-f]{24})?$"})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_gits() {
        let empty_tree = ObjectId::of(ObjectFormat::Sha1, "tree", b"");
        assert_eq!(empty_tree.to_string(), "4b825dc642cb6eb9a060e54bf8d69288fbee4904");
    }

    #[test]
    fn a_tree_cannot_name_its_parent() {
        let entry = TreeEntry { mode: Mode::Tree, id: ObjectId::Sha1([7; 20]) };
        for (name, parses) in [(&b"a b"[..], true), (b"..", false), (b"a/b", false)] {
            let mut content = Vec::new();
            entry.write(name, &mut content);
            let tree = parse_tree(&content, ObjectFormat::Sha1);
            assert_eq!(tree.and_then(|tree| tree.get(name).copied()), parses.then_some(entry));
        }
    }
}
