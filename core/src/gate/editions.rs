//! Lets an acceptance count that was written for a finding as an earlier [`Edition`] reported it.

use super::acceptance::Acceptance;
use super::findings::{self, Finding};
use crate::base::path::{ProjectPath, place};
use crate::document::{self, Code, Level};
use crate::engine::{Edition, Side, Trees};
use crate::prelude::*;

/// Accepts each open finding that has only changed its id since it was accepted. `judge` gives the
/// findings of the same change, with their acceptances, in another edition.
pub(crate) fn carry_acceptances(
    findings: &mut Vec<Finding>,
    trees: &dyn Trees,
    judge: impl Fn(Edition) -> Vec<Finding>,
) {
    // Reading a change again takes time, so first see whether anything could come of it.
    if !findings.iter().any(Finding::is_open) || !has_stray_acceptance(findings, trees) {
        return;
    }
    for &edition in Edition::EARLIER {
        let earlier = judge(edition);
        let [then, now] = [&earlier, &*findings]
            .map(|it| it.iter().map(|it| it.fingerprint).collect::<BTreeSet<_>>());
        for old in earlier.iter().filter(|old| !now.contains(&old.fingerprint)) {
            let is_heir = |new: &&mut Finding| {
                new.is_open()
                    && !then.contains(&new.fingerprint)
                    && new.level <= old.level
                    && new.path == old.path
                    && (new.test == old.test || is_part_of(new, old))
                    && ((&new.before, &new.after) == (&old.before, &old.after)
                        || (old.level == Level::Block && is_doubt_about_test(new)))
            };
            if let (Some(grounds), Some(heir)) =
                (&old.acceptance, findings.iter_mut().find(is_heir))
            {
                heir.accept(grounds.clone());
            }
        }
    }
    findings::arrange(findings);
}

/// A finding about several tests is named after the first, which a correction may have taken out.
fn is_part_of(new: &Finding, old: &Finding) -> bool {
    let (own, all) = (&new.extent.tests, &old.extent.tests);
    (new.code, new.line) == (old.code, old.line)
        && !own.is_empty()
        && own.iter().all(|it| all.contains(it))
}

/// Such a finding shows the whole test, where the loss that it replaces showed one assertion.
fn is_doubt_about_test(finding: &Finding) -> bool {
    finding.code == Code::AnalysisInconclusive && finding.test.is_some()
}

/// Whether an acceptance that is new since the baseline shows the text of an open finding.
fn has_stray_acceptance(findings: &[Finding], trees: &dyn Trees) -> bool {
    let folder = ProjectPath::from_listing(place::ACCEPTED);
    let old = trees.files_in(Side::Before, &folder);
    let read = |file: &ProjectPath| {
        document::read::<Acceptance>(&file.to_string(), &trees.read(Side::After, file).ok()?).ok()
    };
    let shows = |it: &Acceptance, finding: &Finding| {
        it.fingerprint != finding.fingerprint
            && it.path == finding.path
            && (finding.reads_as(&it.before, &it.after)
                || (it.test == finding.test && is_doubt_about_test(finding)))
    };
    let files = trees.files_in(Side::After, &folder);
    let mut new = files.iter().filter(|file| old.binary_search(file).is_err()).filter_map(read);
    new.any(|it| findings.iter().any(|finding| finding.is_open() && shows(&it, finding)))
}
