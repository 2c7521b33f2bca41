//! Runs every rule that needs no check to run, on each version of the candidate.

use schemars::JsonSchema;
use serde::Serialize;

use super::acceptance::Acceptances;
use super::authority::{Authority, Governing};
use super::baseline::{Baseline, Reason};
use super::findings::{self, Finding};
use super::listing::{self, File};
use crate::analysis::Facts;
use crate::base::digest::{Digest, Hasher};
use crate::base::path::ProjectPath;
use crate::document::{Code, FormatVersion, Level};
use crate::engine::{Change, ChangedFile, MAX_ANALYSED_BYTES, Role, Trees};
use crate::execution::inputs::EntryKind;
use crate::prelude::*;
use crate::rules;
use crate::rules::Detection;

crate::document_kind!(InspectionKind, "inspection");

/// What `ah inspect` found.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Inspection {
    pub format_version: FormatVersion,
    pub kind: InspectionKind,
    /// No finding blocks. One at the level `review` may still fail `verify`.
    pub passed: bool,
    pub baseline: Baseline,
    pub authority: Authority,
    pub policy_digest: Digest,
    pub changed_files: usize,
    pub findings: Vec<Finding>,
    pub notices: Vec<String>,
}

/// Where a version of the candidate is kept, other than in the working tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Staged,
    Committed,
}

/// The working tree with what is staged or committed laid over it, where that differs.
pub struct Version<'a> {
    pub stage: Stage,
    pub files: &'a [ChangedFile],
    pub trees: &'a dyn Trees,
}

pub struct Candidate<'a> {
    pub working: Change<'a>,
    pub listing: &'a [File],
    pub other_versions: &'a [Version<'a>],
    pub unmerged: &'a [ProjectPath],
}

impl Inspection {
    pub fn new(
        baseline: &Baseline,
        governing: &Governing,
        candidate: &Candidate,
        acceptances: &Acceptances,
    ) -> Self {
        let working = &candidate.working;
        let mut detections = detect(working, governing);
        detections.extend(links(working, candidate.listing));
        detections.extend(
            candidate
                .unmerged
                .iter()
                .map(|path| rules::unmerged_path::detection(working.trees, path)),
        );
        for version in candidate.other_versions {
            let place = if version.stage == Stage::Staged { "staged" } else { "committed" };
            for mut detection in detect(
                &Change { files: version.files, trees: version.trees, ..*working },
                governing,
            ) {
                detection.message += &format!(" (as {place}; the working tree differs)");
                detections.push(detection);
            }
        }
        detections.iter_mut().for_each(|detection| bind_large_file(detection, candidate.listing));
        let findings = judge(detections, governing, acceptances);
        Self {
            format_version: FormatVersion,
            kind: InspectionKind,
            passed: !findings.iter().any(Finding::blocks),
            baseline: baseline.clone(),
            authority: governing.authority,
            policy_digest: governing.digest,
            changed_files: working.files.len(),
            findings,
            notices: notices(baseline, governing),
        }
    }

    pub fn next_step(&self) -> Option<String> {
        match self.findings.iter().any(Finding::is_open) {
            true if self.passed => {
                Some("run `ah verify`, which may settle what is under review".into())
            }
            _ => findings::next_step(&self.findings),
        }
    }
}

/// What every output says about the limits of its verdict.
pub(super) fn notices(baseline: &Baseline, governing: &Governing) -> Vec<String> {
    let mut notices = Vec::from_iter(governing.notice());
    if baseline.reason == Reason::Head && baseline.commit.is_some() {
        notices.push(
            "committed changes are not judged until a baseline is pinned with `ah start`".into(),
        );
    }
    if governing.policy.integrity.allow_inspection_only && !governing.policy.has_required_check() {
        notices.push(
            "the policy allows inspection alone, so nothing ran to show that the code works".into(),
        );
    }
    let unseen = governing.policy.checks.iter().filter(|check| check.report.is_none());
    let unseen: Vec<_> = unseen.map(|check| format!("`{}`", check.id)).collect();
    if !unseen.is_empty() {
        let checks = crate::base::wording::some_of(&unseen);
        notices.push(format!("{checks}: there is no test report, so only the exit status is seen"));
    }
    notices
}

/// Gives detections their levels and acceptances.
pub fn judge(
    detections: Vec<Detection>,
    governing: &Governing,
    acceptances: &Acceptances,
) -> Vec<Finding> {
    let finding = |detection: Detection| {
        let role = governing.layout.role(&detection.path);
        Finding::new(detection, &governing.policy.integrity, role)
    };
    let mut findings: Vec<_> = detections.into_iter().filter_map(finding).collect();
    findings.iter_mut().for_each(|finding| acceptances.apply(finding));
    findings::arrange(&mut findings);
    findings
}

/// Runs every rule that needs only the two trees.
pub(super) fn detect(change: &Change, governing: &Governing) -> Vec<Detection> {
    let is_on = |code| findings::level(code, &change.policy.integrity, Role::Test) != Level::Off;
    let mut detections = rules::inspect(change, &Facts::of(change), is_on);
    detections.extend(governing.policy_change(change.trees));
    detections
}

/// A runner follows a link and the rules do not, so they have not seen what it will load.
fn links<'a>(change: &'a Change, listing: &'a [File]) -> impl Iterator<Item = Detection> + 'a {
    let loaded = change.files.iter().filter(|file| matches!(file.role, Role::Test | Role::Runner));
    loaded
        .filter(|file| {
            listing::find(listing, &file.path)
                .is_some_and(|now| now.entry.kind == EntryKind::Symlink)
        })
        .map(|file| {
            let message = "this is now a link, and what it leads to was not analysed";
            Detection::of_file(Code::AnalysisInconclusive, change.trees, &file.path, message)
        })
}

/// No rule can read a file past the size limit, and yet its acceptance must lapse when it changes.
fn bind_large_file(detection: &mut Detection, listing: &[File]) {
    if let Some(file) = listing::find(listing, &detection.path)
        .filter(|file| file.stamp.size > MAX_ANALYSED_BYTES as u64)
    {
        let mut context = Hasher::with_purpose("ah-large-file-v1");
        for digest in [detection.context, file.entry.digest].iter().flatten() {
            context.field(digest.as_bytes());
        }
        detection.context = Some(context.finish());
    }
}
