//! What `ah accept` and `ah review` choose from, clear away, warn of and report.

use schemars::JsonSchema;
use serde::Serialize;

use super::baseline::{Baseline, Reason};
use super::findings::{self, Finding};
use super::inspection::Inspection;
use super::readers::Commit;
use super::receipt::Receipt;
use super::status::Status;
use super::terms::Terms;
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::path::{ProjectPath, place};
use crate::base::text::decode_lossy;
use crate::base::wording::{counted, some_of};
use crate::document::FormatVersion;
use crate::engine::{Side, Trees};
use crate::prelude::*;

const TRUST_FLAG: &str = "--trust-accepted";

pub fn require_reason(reason: &str) -> Result<()> {
    if reason.trim().is_empty() {
        return Err(
            Error::new(ErrorCode::Usage, "--reason is empty").help("say why the change is right")
        );
    }
    Ok(())
}

/// What `ah accept ID` chooses from: the inspection's findings, and those in the last receipt that
/// take a run to find.
pub fn candidates(mut findings: Vec<Finding>, receipt: Option<Receipt>) -> Vec<Finding> {
    findings.extend(
        receipt.into_iter().flat_map(|receipt| receipt.findings).filter(Finding::takes_a_run),
    );
    findings::arrange(&mut findings);
    findings
}

/// The findings that `ids` name, each by its id or an unambiguous start of it.
pub fn select<'a>(ids: &[String], findings: &'a [Finding]) -> Result<Vec<&'a Finding>> {
    let refuse = |cause: String, help| Err(Error::new(ErrorCode::Usage, cause).help(help));
    let mut chosen: Vec<&Finding> = Vec::new();
    for id in ids {
        let wanted = id.to_ascii_lowercase();
        let mut named =
            findings.iter().filter(|finding| wanted.len() >= 4 && finding.id.starts_with(&wanted));
        match (named.next(), named.next()) {
            (None, _) => {
                let help = "run `ah inspect` or `ah verify` for the current ids; an id changes when its test does";
                return refuse(format!("no finding has the id `{}`", id.escape_debug()), help);
            }
            (Some(_), Some(_)) => {
                return refuse(format!("several ids start with `{id}`"), "give the whole id");
            }
            (Some(finding), None) if !finding.can_be_accepted() => {
                return refuse(
                    format!("{} cannot be accepted", finding.code),
                    crate::rules::explanation(finding.code).fix,
                );
            }
            (Some(finding), None) if chosen.contains(&finding) => {}
            (Some(finding), None) => chosen.push(finding),
        }
    }
    Ok(chosen)
}

/// A warning if, as far as the project's files tell, CI will not count an acceptance.
pub fn warning_for_ci(terms: &Terms, trees: &dyn Trees) -> Option<String> {
    let is_settings = |path: &&ProjectPath| {
        let is_at_top = path.as_bytes().starts_with(b".") || path.parent().is_root();
        is_at_top && [&b".yml"[..], b".yaml"].iter().any(|ending| path.name().ends_with(ending))
    };
    let checkout = trees.checkout().map_or(trees, |(_, checkout)| checkout);
    let has_flag = |path: &ProjectPath| {
        let bytes = checkout.read(Side::Before, path).unwrap_or_default();
        decode_lossy(&bytes)
            .lines()
            .filter_map(|it| it.split('#').next())
            .any(|it| it.contains(TRUST_FLAG))
    };
    let will_count = !terms.governing.policy.signers.is_empty()
        || checkout.all_files(Side::Before).iter().filter(is_settings).any(has_flag);
    (!will_count).then(|| {
        format!(
            "`ah ci` will not count this acceptance. Either merge a policy with your key among its \
             `signers` and sign with --key, or have code owners guard {} and run `ah ci {TRUST_FLAG}`",
            place::ACCEPTED
        )
    })
}

/// A warning if the acceptances will not reach CI, since git ignores them.
pub fn warning_if_ignored(files: &[ProjectPath], trees: &dyn Trees) -> Option<String> {
    let ignored = Vec::from_iter(files.iter().filter(|file| trees.is_ignored(file)));
    let warning = format!("git ignores {}; add it with `git add --force`", some_of(&ignored));
    (!ignored.is_empty()).then_some(warning)
}

/// A warning if `in_ci`, an inspection against the default branch, blocks what the pin does not.
pub fn warning_of_other_baseline(in_ci: &Inspection, here: &Status) -> Option<String> {
    let known: BTreeSet<_> = here.findings.iter().map(|it| it.fingerprint).collect();
    let others = in_ci.findings.iter().filter(|it| it.blocks() && !known.contains(&it.fingerprint));
    let (count, branch) = (others.count(), in_ci.baseline.reference.as_ref()?);
    (count > 0).then(|| {
        format!(
            "against {branch}, `ah ci` will have {} more; see `ah review --base-ref {branch}`",
            counted(count, "finding")
        )
    })
}

/// The acceptances that can no longer count, and that git can give back. `merged` is the default
/// branch where it meets this one: a pin may hold an acceptance that its pull request still needs.
pub fn spent(
    baseline: &Baseline,
    trees: &dyn Trees,
    merged: Option<&dyn Commit>,
) -> Result<Vec<ProjectPath>> {
    let mut spent = Vec::new();
    for file in trees.files_in(Side::Before, &ProjectPath::from_listing(place::ACCEPTED)) {
        let is_merged = match merged {
            Some(commit) => commit.blob_id(&file)?.is_some(),
            None => baseline.reason == Reason::BaseRef,
        };
        let [old, new] = [Side::Before, Side::After].map(|side| trees.read(side, &file).ok());
        let is_ours = old.as_ref().is_some_and(|bytes| super::acceptance::is_record(bytes));
        if is_merged && is_ours && old == new {
            spent.push(file);
        }
    }
    Ok(spent)
}

crate::document_kind!(AcceptKind, "accept");

/// What `ah accept` or `ah review` did.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Accept {
    pub format_version: FormatVersion,
    pub kind: AcceptKind,
    /// False if the person declined, or there was nothing to accept.
    pub accepted: bool,
    /// The acceptances written, to commit with the change.
    pub files: Vec<ProjectPath>,
    /// The pattern accepted in advance.
    pub path: Option<String>,
    pub signed: bool,
    /// The ids of the findings that were accepted.
    pub findings: Vec<String>,
    /// The acceptances that were deleted, because the baseline holds them already.
    pub cleared: Vec<ProjectPath>,
    /// How many findings are open still.
    pub open: usize,
    pub completion_authorized: bool,
    /// Why CI may judge otherwise.
    pub warnings: Vec<String>,
    pub next_step: Option<String>,
}

impl Accept {
    /// Whether `ah accept` did what it was asked. With `--all`, there may have been nothing to do.
    pub fn is_success(&self, was_for_all: bool) -> bool {
        if was_for_all { self.open == 0 } else { self.accepted }
    }

    /// Adds where the work stands now.
    #[must_use]
    pub fn leaving(self, status: &Status) -> Self {
        let open = status.findings.iter().filter(|it| it.is_open()).count();
        let commit =
            (!self.files.is_empty()).then(|| format!("commit {} with the change", place::ACCEPTED));
        let step = match status.has_run {
            true if open > 0 => Some("have the open findings undone, or review them again".into()),
            true => status.next_step.clone(),
            false => Some(format!("run `{}`", verify_command(&status.baseline))),
        };
        let steps = Vec::from_iter(step.into_iter().chain(commit));
        let next_step = (!steps.is_empty()).then(|| steps.join("; then "));
        Self { open, completion_authorized: status.completion_authorized, next_step, ..self }
    }
}

/// The run that speaks of the same baseline.
pub(crate) fn verify_command(baseline: &Baseline) -> String {
    match (&baseline.reference, baseline.reason) {
        (Some(name), Reason::BaseRef) => format!("ah verify --base-ref {name}"),
        _ => "ah verify".into(),
    }
}
