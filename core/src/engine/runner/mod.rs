//! What `ah` knows of a test runner. Each has one file under `ecosystems/`, which fills in a
//! [`Runner`]; everything else is written once for all of them.

mod coverage;
mod files;
pub(crate) mod loaded_code;
mod registry;
mod snapshots;

use super::{Change, ChangedFile};
use crate::engine::commands::{CommandLine, EntryPoint, Program};
use crate::engine::settings::{Dialect, Project};
use crate::prelude::*;

pub(crate) use coverage::Coverage;
pub(crate) use files::{FileName, Manifest, RunnerFile, UNREAD};
pub(crate) use loaded_code::{LoadedCode, Reading, Sign, SignKind};
pub(crate) use registry::{Fallback, Registry};
pub(crate) use snapshots::{BesideTests, Part, SnapshotFormat};

/// A test runner, or a tool that stands between a check and its runner: a package manager, a
/// coverage tool, a wrapper. Each fills in what applies to it, and takes the rest from
/// [`Runner::named`].
pub(crate) struct Runner {
    /// As messages spell it.
    pub(crate) name: &'static str,
    /// What a command line starts, if it is this tool's.
    pub(crate) recognises: fn(CommandLine) -> Option<Program>,
    /// A script that projects keep in order to fetch and start it.
    pub(crate) launcher: Option<&'static str>,
    /// Tells its files by their names. This runs for every file of a project, also in a hook, so
    /// it must only compare and never allocate.
    pub(crate) owns: Option<fn(&FileName) -> Option<RunnerFile>>,
    /// Whether it reads those files from among test data, where others' are only samples.
    pub(crate) reads_test_data: bool,
    /// Without a dialect, its options are read as those of an unknown runner.
    pub(crate) settings: Option<&'static Dialect>,
    /// The commands that a changed file offers, given the names of the scripts that run tests.
    pub(crate) entry_points: fn(&Change, &ChangedFile, &BTreeSet<String>) -> Vec<EntryPoint>,
    /// What a changed file does to a run merely by being there.
    pub(crate) stand_in: fn(&Project, &ChangedFile) -> Option<(SignKind, &'static str)>,
    pub(crate) snapshots: Option<SnapshotFormat>,
    pub(crate) coverage: Option<Coverage>,
    /// Its keys in manifests that it shares with others: a file's name, and a key.
    pub(crate) manifest_keys: &'static [(&'static str, &'static str)],
    /// For a replay: the new text of one of its manifests, with the old test settings put back.
    pub(crate) merge: fn(&Manifest) -> Option<String>,
}

impl Runner {
    /// A tool of which nothing is known but its name, to build on with `..`.
    pub(crate) const fn named(name: &'static str) -> Self {
        Self {
            name,
            recognises: |_| None,
            launcher: None,
            owns: None,
            reads_test_data: false,
            settings: None,
            entry_points: |_, _, _| Vec::new(),
            stand_in: |_, _| None,
            snapshots: None,
            coverage: None,
            manifest_keys: &[],
            merge: |_| None,
        }
    }
}

/// An ecosystem's runners, and what they have in common.
pub(crate) struct Tooling {
    /// The first that recognises a command or owns a file has it.
    pub(crate) runners: &'static [&'static Runner],
    /// Parts of a path which show that the program there is installed, and not the project's own.
    pub(crate) installed_in: &'static [&'static str],
    pub(crate) loaded_code: Option<&'static LoadedCode>,
}
