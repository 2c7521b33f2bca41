//! Paths inside a project, apart from any operating system's.

use alloc::borrow::Cow;
use core::fmt::{self, Write as _};
use core::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::prelude::*;

/// A relative path with `/` between its names and no `.` or `..` among them. Names are bytes, and
/// paths sort in byte order. The empty path is the project's root, written `.`.
///
/// In JSON, a path that is not UTF-8 or starts with `"` is quoted as git would: `"a\377"`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectPath(Vec<u8>);

impl ProjectPath {
    pub const ROOT: Self = Self(Vec::new());

    /// Takes a path that a folder listing or git gave, and so is already in normal form.
    pub fn from_listing(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into())
    }

    /// Follows `relative` from this folder, by its text alone. `None` if it leaves the project.
    pub fn resolve(&self, relative: impl AsRef<[u8]>) -> Option<Self> {
        let relative = relative.as_ref();
        if relative.starts_with(b"/") {
            return None;
        }
        relative.split(|&byte| byte == b'/').try_fold(self.clone(), |path, name| match name {
            b"" | b"." => Some(path),
            b".." => (!path.is_root()).then(|| path.parent()),
            name => Some(path.join(name)),
        })
    }

    #[must_use]
    pub fn join(&self, name: impl AsRef<[u8]>) -> Self {
        let name = name.as_ref();
        let separator: &[u8] = if self.is_root() || name.is_empty() { b"" } else { b"/" };
        Self([&self.0, separator, name].concat())
    }

    /// The folder that holds this path. The root is its own parent.
    #[must_use]
    pub fn parent(&self) -> Self {
        Self(self.split().0.to_vec())
    }

    /// The folders that hold this path: the nearest first, and the root last.
    pub fn folders_above(&self) -> impl Iterator<Item = Self> + use<> {
        core::iter::successors(Some(self.parent()), |it| (!it.is_root()).then(|| it.parent()))
    }

    /// The way to this path from `folder`. It may start with `..`, and then serves only to find or to
    /// name a file outside the project: no document can hold it.
    #[must_use]
    pub fn seen_from(&self, folder: &Self) -> Self {
        let shared = self.names().zip(folder.names()).take_while(|(a, b)| a == b).count();
        let up = folder.names().skip(shared).map(|_| &b".."[..]);
        up.chain(self.names().skip(shared)).fold(Self::ROOT, |path, name| path.join(name))
    }

    pub fn name(&self) -> &[u8] {
        self.split().1
    }

    fn split(&self) -> (&[u8], &[u8]) {
        match memchr::memrchr(b'/', &self.0).map(|slash| self.0.split_at(slash)) {
            Some((folder, [_, name @ ..])) => (folder, name),
            _ => (b"", &self.0),
        }
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&byte| byte == b'/').filter(|name| !name.is_empty())
    }

    /// The rest of this path, if it is `folder` or lies below it.
    pub fn below(&self, folder: impl AsRef<[u8]>) -> Option<&[u8]> {
        let folder = folder.as_ref();
        if folder.is_empty() {
            return Some(&self.0);
        }
        match self.0.strip_prefix(folder)? {
            rest @ [] => Some(rest),
            rest => rest.strip_prefix(b"/"),
        }
    }

    /// Whether this path is `folder` or lies below it.
    pub fn is_within(&self, folder: impl AsRef<[u8]>) -> bool {
        self.below(folder).is_some()
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The path as text, for matching names; bytes that are not UTF-8 become U+FFFD.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    fn written(&self, needs_quotes: impl Fn(&str) -> bool) -> Cow<'_, str> {
        match str::from_utf8(&self.0) {
            Ok("") => ".".into(),
            Ok(text) if !text.starts_with('"') && !needs_quotes(text) => text.into(),
            _ => quote(&self.0).into(),
        }
    }
}

fn quote(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\' {
            quoted.push(byte.into());
        } else {
            let _ = write!(quoted, "\\{byte:03o}");
        }
    }
    quoted + "\""
}

fn unquote(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (octal, rest) = part.split_at_checked(3)?;
        bytes.push(u8::from_str_radix(octal, 8).ok()?);
        bytes.extend(rest.as_bytes());
    }
    Some(bytes)
}

impl AsRef<[u8]> for ProjectPath {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Reads a path as a person writes it: `./src/` is `src`.
impl FromStr for ProjectPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = unquote(text).unwrap_or_else(|| text.into());
        let shown = text.escape_debug();
        if bytes.is_empty() || bytes.contains(&0) {
            return Err(format!("`{shown}` is not a path; the project's root is `.`"));
        }
        let has_drive = super::machine_path::is_of_windows(&bytes);
        Self::ROOT.resolve(&bytes).filter(|_| !has_drive).ok_or_else(|| {
            format!("`{shown}` leaves the project; give a path relative to the project's root")
        })
    }
}

/// Safe for a terminal: a path with control characters is quoted.
impl fmt::Display for ProjectPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.written(|text| text.contains(char::is_control)))
    }
}

impl fmt::Debug for ProjectPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for ProjectPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.written(|_| false))
    }
}

impl<'de> Deserialize<'de> for ProjectPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for ProjectPath {
    fn schema_name() -> Cow<'static, str> {
        "ProjectPath".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A path relative to the project's root, with `/` between names.",
            "type": "string",
            "minLength": 1,
        })
    }
}

/// Where `ah` keeps its files, relative to a project's root.
pub mod place {
    pub const AGENTIC: &str = ".agentic";
    pub const POLICY: &str = ".agentic/checks.json";
    pub const SETTINGS: &str = ".agentic/check-execution.json";
    pub const ACCEPTED: &str = ".agentic/accepted";
    pub const LOCAL: &str = ".agentic/local";
    /// The folder, inside a worktree's git folder, that has a copy of each project's pin.
    pub const IN_GIT: &str = "ah";

    /// Whether `path` is git's own folder or local state, of this project or of one inside it.
    pub fn is_never_input(path: &super::ProjectPath) -> bool {
        let mut names = path.names().rev();
        match names.next() {
            Some(b"local") => names.next() == Some(AGENTIC.as_bytes()),
            name => name == Some(b".git"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_paths_as_people_write_them() {
        assert_eq!("./src//a/../".parse::<ProjectPath>().unwrap().to_string(), "src");
        assert!(".".parse::<ProjectPath>().unwrap().is_root());
        for outside in ["..", "a/../..", "/etc", "C:\\x", ""] {
            assert!(outside.parse::<ProjectPath>().is_err(), "{outside}");
        }
    }

    #[test]
    fn a_shared_prefix_is_not_a_folder() {
        assert!(ProjectPath::from_listing("src/a").is_within("src"));
        assert!(!ProjectPath::from_listing("src2/a").is_within("src"));
    }

    proptest! {
        #[test]
        fn any_name_survives_json(name in prop::collection::vec(1u8.., 3..12)) {
            prop_assume!(!name.contains(&b'/') && name[1] != b':' && !name.starts_with(b"\\\\"));
            let path = ProjectPath::from_listing(name);
            let json = serde_json::to_string(&path).unwrap();
            prop_assert_eq!(serde_json::from_str::<ProjectPath>(&json).unwrap(), path);
        }
    }
}
