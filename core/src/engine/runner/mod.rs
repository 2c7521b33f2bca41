//! What `ah` knows of a test runner. Each has one file under `ecosystems/`, which fills in a
//! [`Runner`]; everything else is written once for all of them.

mod checker;
mod coverage;
mod examples;
mod files;
pub(crate) mod loaded_code;
mod marks;
mod proposal;
mod registry;
mod selection;
mod snapshots;
mod trials;
mod wrappers;

use super::{Change, ChangedFile};
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::engine::commands::{CommandLine, EntryPoint, Program, Run, Start, Step};
use crate::engine::settings::{Collects, Dialect, Project, Settings, Tree};
use crate::prelude::*;

pub(crate) use checker::Checker;
pub(crate) use coverage::Coverage;
pub(crate) use examples::{Example, Examples};
pub(crate) use files::{FileName, Manifest, RunnerFile, UNREAD};
pub(crate) use loaded_code::{Influence, LoadedCode, Sign, SignKind};
pub(crate) use marks::{MarkedTest, Marks};
pub(crate) use proposal::{
    Folder, Grounds, Members, Proposed, Reading, ReportFlags, ReportVariable, Stated, Suite,
    Survey, Weight, names_build, names_end_to_end, reporting,
};
pub(crate) use registry::{Fallback, RunnerRegistry};
pub(crate) use selection::{Naming, Request, Selection};
pub(crate) use snapshots::{BesideTests, Part, SnapshotFormat};
pub use trials::Scratch;
pub(crate) use trials::{
    Modules, PROBE, Planted, Planting, Quirks, ScriptCall, Scripts, Suspicion, Trials,
};
pub(crate) use wrappers::Started;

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

    // For inspection.
    /// Without a dialect, its options are read as those of an unknown runner.
    pub(crate) settings: Option<&'static Dialect>,
    /// The commands that a changed file offers, given the names of the scripts that run tests.
    pub(crate) entry_points: fn(&Change, &ChangedFile, &BTreeSet<String>) -> Vec<EntryPoint>,
    /// Where such files are kept, if not in a folder above the code.
    pub(crate) entry_folder: Option<&'static str>,
    /// What a changed file does to a run merely by being there.
    pub(crate) stand_in: fn(&Project, &ChangedFile) -> Option<(SignKind, &'static str)>,
    /// The modules that it loads when started in a folder, beyond the paths among its settings.
    pub(crate) plugins: fn(Tree, &ProjectPath, &Settings) -> Vec<ProjectPath>,
    pub(crate) marks: Option<&'static Marks>,
    pub(crate) examples: Option<&'static Examples>,
    pub(crate) snapshots: Option<SnapshotFormat>,
    pub(crate) coverage: Option<Coverage>,
    /// The linters and type checkers that it is, or stands for.
    pub(crate) checkers: &'static [Checker],
    /// Its keys in manifests that it shares with others: a file's name, and a key.
    pub(crate) manifest_keys: &'static [(&'static str, &'static str)],
    /// For a replay: the new text of one of its manifests, with the old test settings put back.
    pub(crate) merge: fn(&Manifest) -> Option<String>,

    // For `ah init`.
    /// The commands for testing that a file has, besides its `entry_points`. They are read too
    /// loosely for inspection. Every file is shown to it.
    pub(crate) hints: fn(Tree, &ProjectPath) -> Vec<Start>,
    /// Adds the ways in which it could test a folder. Every folder is shown to it, so it should
    /// look for a name there before it reads anything.
    pub(crate) propose: fn(&Folder, &mut Proposed),
    /// Adds to the chosen checks, each with its reason, what follows from a folder that holds them.
    pub(crate) complete: fn(&Folder, &mut Vec<(Check, String)>),
    /// The test files that it runs, where its `settings` do not say.
    pub(crate) collects: Option<&'static Collects>,
    /// The folders that a run does not go into, given the files below the one where it starts.
    pub(crate) passes_over: fn(Tree, &Run, &[&ProjectPath]) -> Vec<ProjectPath>,
    pub(crate) report_flags: Option<fn(&Step) -> ReportFlags>,
    /// For a command of the project's that is run as it is.
    pub(crate) report_variable: Option<ReportVariable>,
    /// Keeps the variable of `report_flags` in step with a command that has since been edited.
    pub(crate) renew_report_variable: fn(&Step, &mut BTreeMap<String, String>),

    // For trials.
    /// Edits its arguments to run the requested tests, or more, and to go on to the end: a canary
    /// must not stop the run, and the coverage of part of a suite must not fail it. Without this, a
    /// trial runs the check as it is, and there is no canary.
    pub(crate) select: Option<fn(&Request, arguments: &mut Step)>,
    /// Edits its arguments so that a known failure does not stop the run, and changes nothing else.
    pub(crate) go_on: Option<fn(arguments: &mut Step)>,
    /// Whether `select` runs a few tests much sooner than all. The census then tries that first.
    pub(crate) selects_cheaply: bool,
    /// Whether the files that `select` tells apart never share a process.
    pub(crate) isolates_files: bool,

    /// `None` for a file that cannot take one.
    pub(crate) canary: fn(&Planting) -> Option<Planted>,
    pub(crate) scripts: Option<Scripts>,
    pub(crate) quirks: Quirks,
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
            entry_folder: None,
            stand_in: |_, _| None,
            plugins: |_, _, _| Vec::new(),
            marks: None,
            examples: None,
            snapshots: None,
            coverage: None,
            checkers: &[],
            manifest_keys: &[],
            merge: |_| None,
            hints: |_, _| Vec::new(),
            propose: |_, _| {},
            complete: |_, _| {},
            collects: None,
            passes_over: |_, _, _| Vec::new(),
            report_flags: None,
            report_variable: None,
            renew_report_variable: |_, _| {},
            select: None,
            go_on: None,
            selects_cheaply: false,
            isolates_files: false,
            canary: |_| None,
            scripts: None,
            quirks: Quirks::NONE,
        }
    }
}

impl core::fmt::Debug for Runner {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(self.name)
    }
}

/// An ecosystem's runners, and what they have in common.
pub(crate) struct Tooling {
    /// The first that recognises a command or owns a file has it.
    pub(crate) runners: &'static [&'static Runner],
    /// Parts of a path which show that the program there is installed, and not the project's own.
    pub(crate) installed_in: &'static [&'static str],
    pub(crate) loaded_code: Option<&'static LoadedCode>,
    /// `None` if none of its runners has a `select`.
    pub(crate) trials: Option<Trials>,
}
