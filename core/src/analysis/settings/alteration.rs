//! What a change did to the way that tests are run, and where.

use super::multiset::Multiset;
use crate::base::path::ProjectPath;
use crate::engine::runner::SignKind;
use crate::engine::settings::Tree;
use crate::engine::{Change, ChangeKind, Side};
use crate::prelude::*;

/// One thing that is different about how the tests run.
pub(crate) struct Alteration {
    pub(crate) impact: Impact,
    /// Whether the diff alone shows that the run is weaker.
    pub(crate) is_certain: bool,
    pub(crate) site: Site,
}

impl Alteration {
    pub(super) fn new(impact: Impact, site: Site) -> Self {
        Self { is_certain: impact.weakens(), impact, site }
    }

    pub(super) fn of_file(impact: Impact, path: &ProjectPath) -> Self {
        Self::new(impact, Site { path: path.clone(), extent: Extent::File })
    }

    /// The same, unless `is_sure` is false: then something unseen may make up for it.
    pub(super) fn certain_if(self, is_sure: bool) -> Self {
        Self { is_certain: self.is_certain && is_sure, ..self }
    }
}

pub(crate) enum Impact {
    /// A setting has other values. `name` is as the file or the command line spells it.
    Setting { name: String, on_command_line: bool, shift: Shift },
    /// A script, a recipe or a workflow treats `command` differently.
    Command { command: String, shift: CommandShift },
    /// Code that the runner loads, or a file by being there, does what the sentence says.
    Sign(SignKind, String),
    /// Baseline tests moved to a file that the checks do not collect.
    TestsMovedOutOfReach,
    /// A script that stands between a check and its tests changed.
    HarnessChanged,
    /// One side's settings cannot be read.
    Unreadable { side: Side, cause: String },
}

impl Impact {
    fn weakens(&self) -> bool {
        use CommandShift::{AltersTests, FailureIgnored, Gone, InSubfolder, OnlyAfterMerge};
        match self {
            Self::Setting { shift, .. } => !matches!(shift, Shift::Unclear(_)),
            Self::Command { shift, .. } => {
                matches!(shift, Gone | FailureIgnored | InSubfolder | AltersTests | OnlyAfterMerge)
            }
            Self::Sign(kind, _) => *kind != SignKind::Unclear,
            Self::TestsMovedOutOfReach => true,
            Self::HarnessChanged => false,
            Self::Unreadable { side, .. } => *side == Side::After,
        }
    }
}

/// What the new values of a setting do.
pub(crate) enum Shift {
    Narrows(Narrowing),
    Overrides(Override),
    /// `to` is `None` if the threshold is gone.
    ThresholdFell {
        from: String,
        to: Option<String>,
    },
    /// Coverage is no longer collected or checked, so this threshold does not hold.
    StopsMeasuring(String),
    /// It takes what this pattern matches out of coverage.
    ExcludesFromCoverage(String),
    /// Its list of sources no longer has this file.
    NoLongerMeasures(String),
    /// `None` is the runner's default.
    TimeoutRose {
        from: Option<String>,
        to: Option<String>,
    },
    /// Only a run can tell. The setting is new, gone or changed.
    Unclear(ChangeKind),
}

/// How a setting makes fewer tests run.
pub(crate) enum Narrowing {
    /// It names these parts, where all ran before.
    RunsOnly(Vec<String>),
    NoLongerRuns(String),
    Filters(String),
    Skips,
    /// A switch that ran more tests is gone.
    NoLongerWidens,
    /// The first of the baseline's test files that is left out, and how many more are.
    LeavesOutFiles(String, usize),
    /// An entry is gone that some tests need, such as a feature.
    LeavesOutTestsUnder(String),
    /// A pattern that matches no file yet, but is named for tests.
    LeavesOutPattern(String),
    /// Tests whose names start with this are no longer collected.
    DropsPrefix(String),
}

/// How a setting takes the result out of the tests' hands.
pub(crate) enum Override {
    ToleratesFailure,
    RewritesSnapshots,
    HandsRunTo(String),
}

pub(crate) enum CommandShift {
    Gone,
    FailureIgnored,
    /// It starts in a folder that lacks some of the tests that it ran.
    InSubfolder,
    /// It is new, and changes tests, snapshots or hooks.
    AltersTests,
    /// Its pipeline no longer starts for a change that is proposed.
    OnlyAfterMerge,
    /// Its pipeline has this new limit.
    ForFewerChanges(String),
    InOtherFolder,
    UnderOtherCondition,
    /// Nothing is known about the program.
    WithOtherArguments,
    ReplacedBy(String),
    /// It is new, and nothing is known about it.
    Added,
}

pub(crate) struct Site {
    pub(crate) path: ProjectPath,
    pub(crate) extent: Extent,
}

/// How much of a file an alteration rests on.
pub(crate) enum Extent {
    File,
    /// One setting or command, whatever else the file holds.
    Entry(Excerpt),
    /// A piece of code, which the rest of its file may bear on.
    Code(Excerpt),
}

pub(crate) struct Excerpt {
    pub(crate) line: Option<u32>,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

impl Site {
    /// Places an entry on a changed line that has one of `clues`, in a changed file among
    /// `suspects`. Failing that, it goes on the first of those files.
    pub(in crate::analysis) fn locate(
        change: &Change,
        suspects: &[&ProjectPath],
        clues: &[&str],
        [before, after]: [Option<String>; 2],
    ) -> Option<Self> {
        let changed = || suspects.iter().copied().filter(|path| change.file(path).is_some());
        let found = clues.iter().filter(|clue| !clue.is_empty()).find_map(|clue| {
            changed().find_map(|path| {
                let [old, new] = Tree::both(change).map(|tree| tree.text(path).unwrap_or_default());
                let line = fresh_line(&new, &old, clue).or_else(|| fresh_line(&old, &new, clue))?;
                Some((path, Some(line)))
            })
        });
        let (path, line) = found.or_else(|| Some((changed().next()?, None)))?;
        Some(Self { path: path.clone(), extent: Extent::Entry(Excerpt { line, before, after }) })
    }
}

/// The number of a line with `clue` that `other` does not have as often.
fn fresh_line(text: &str, other: &str, clue: &str) -> Option<u32> {
    let mut known: Multiset<_> =
        other.lines().filter(|line| line.contains(clue)).map(str::trim).collect();
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains(clue));
    lines.find(|(_, line)| !known.take(&line.trim())).map(|(number, _)| number)
}
