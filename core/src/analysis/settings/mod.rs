//! Runner configuration, read as data and compared by meaning.
//!
//! `formats` and `commands` describe files and command lines as settings, to which `vocabulary`
//! gives a meaning, and `compare` hands each difference to its rule. What is known to be harmless
//! is silent, what is known to narrow blocks, and the rest is for review.

mod code;
mod collector;
mod commands;
mod compare;
mod data;
mod formats;
mod patterns;
mod pragmas;
mod project;
mod replay;
mod setting;
mod snapshots;
mod stand_ins;
mod tally;
mod vocabulary;

pub(crate) use compare::{Comparison, Difference, Verdict};
pub(crate) use patterns::{Patterns, Syntax};
pub(crate) use project::{Age, Listed};
pub use replay::{Restored, for_replay};
pub(crate) use setting::{Meaning, is_dynamic, listed};
pub(crate) use snapshots::{Entry, left_behind};

use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::{Change, ChangeKind, Role};
use crate::prelude::*;
use crate::rules::Detection;
use formats::{Source, Unreadable};
use project::{Project, Tree};
use vocabulary::Tool;

pub(crate) struct Changes(pub(crate) Vec<Detection>);

impl Changes {
    pub(crate) fn of(change: &Change) -> Self {
        Self(detect(change))
    }
}

fn detect(change: &Change) -> Vec<Detection> {
    let mut detections = settings_findings(&Project::new(change));
    detections.extend(commands::moved_out_of_reach(change));
    detections.extend(snapshots::judge(change));
    detections.extend(pragmas::judge(change));
    detections
}

fn settings_findings(project: &Project) -> Vec<Detection> {
    let commands::Outcome { mut detections, judged } = commands::judge(project);
    let files = project.change.with_role(Role::Runner);
    let sources: BTreeSet<_> = files.flat_map(|file| Source::of(&file.path)).collect();
    detections
        .extend(sources.difference(&judged).flat_map(|source| configuration(project, source)));
    detections.extend(code::judge(project));
    detections.extend(stand_ins::judge(project));
    // Several checks may reach one script, and several tools may read one file.
    let mut seen = BTreeSet::new();
    detections.retain(|found| {
        seen.insert((found.code, found.path.clone(), found.line, found.message.clone()))
    });
    detections
}

/// Compares settings that no check is known to read.
fn configuration(project: &Project, source: &Source) -> Vec<Detection> {
    let change = project.change;
    // A file that must be asked for by name counts where a command starts or stops asking.
    let must_be_asked_for = |file: &&ProjectPath| {
        source.tool != Tool::Gradle && !file.name().starts_with(b"vitest.workspace.")
    };
    let named = source.named.as_ref().filter(must_be_asked_for).and_then(|file| change.file(file));
    if named.is_some_and(|file| file.kind != ChangeKind::Modified) {
        return Vec::new();
    }
    let [before, after] = Tree::both(change).map(|tree| source.read(tree));
    let unreadable = |code, Unreadable { path, cause }, whose| {
        let message = format!("{whose} settings cannot be read: {cause}");
        Vec::from_iter(
            change.file(&path).map(|_| Detection::of_file(code, change.trees, &path, message)),
        )
    };
    let found = match (before, after) {
        (Ok(before), Ok(after)) => {
            let files = source.files();
            let comparison = Comparison::new(project, &source.folder, [&before, &after], &[]);
            comparison.findings(&files.iter().collect::<Vec<_>>())
        }
        (Ok(_), Err(error)) => unreadable(Code::TestAnalysisFailed, error, "these"),
        (Err(error), _) => unreadable(Code::AnalysisInconclusive, error, "the baseline's"),
    };
    // Asking lists the whole project, so it is left for last.
    if found.is_empty() || project.has_baseline_code_in(&source.folder) {
        found
    } else {
        Vec::new()
    }
}
