//! How a runner stores snapshots.

use crate::base::path::ProjectPath;
use crate::prelude::*;

pub(crate) struct SnapshotFormat {
    /// The entries of a file with this extension and text. `None` if it is not in this format.
    pub(crate) entries: fn(extension: &str, text: &str) -> Option<Vec<Part>>,
    pub(crate) beside_tests: Option<BesideTests>,
}

/// One entry: its key, its line and its value. The key is empty if the file is one snapshot.
pub(crate) type Part = (String, u32, String);

/// The snapshots of `a/b.x` are in `a/{folder}/b.x{suffix}`, each under its test's title and
/// a number.
pub(crate) struct BesideTests {
    pub(crate) folder: &'static str,
    pub(crate) suffix: &'static str,
}

impl BesideTests {
    pub(crate) fn snapshots_of(&self, tests: &ProjectPath) -> ProjectPath {
        tests.parent().join(self.folder).join([tests.name(), self.suffix.as_bytes()].concat())
    }

    pub(crate) fn tests_of(&self, snapshots: &ProjectPath) -> Option<ProjectPath> {
        Some(
            snapshots
                .parent()
                .parent()
                .join(snapshots.name().strip_suffix(self.suffix.as_bytes())?),
        )
    }
}
