//! Lets a run stand when all that has happened since is that the owner accepted findings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::findings::{self, Finding};
use super::listing::{self, Binding};
use super::observation::Observation;
use super::receipt::Receipt;
use super::terms::Terms;
use crate::base::digest::{Digest, Hasher};
use crate::base::path::{ProjectPath, place};
use crate::document::Code;
use crate::prelude::*;

/// What a run rested on, with the acceptances kept apart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Footing {
    /// Of all else that the receipt binds.
    others: Digest,
    /// Of each acceptance that was new since the baseline.
    acceptances: Vec<Digest>,
    /// The files that a replay put back, if a test then failed and accepting them would end the replay.
    restored: Vec<ProjectPath>,
}

pub(super) fn is_acceptance(path: &ProjectPath) -> bool {
    path.is_within(place::ACCEPTED) || path.as_bytes() == place::AGENTIC.as_bytes()
}

impl Footing {
    pub(super) fn new(terms: &Terms, seen: &Observation, restored: Vec<ProjectPath>) -> Self {
        let others =
            Vec::from_iter(seen.files.iter().filter(|it| !is_acceptance(it.path())).cloned());
        let Binding { source_digest, watched_digest, .. } =
            Binding::new(&others, listing::source_digest(&others), Vec::new(), terms.pin.as_ref());
        let others = Hasher::with_purpose("ah-footing-v1")
            .field(source_digest.as_bytes())
            .field(watched_digest.as_bytes())
            .finish();
        let new = seen.changes.iter().filter(|file| is_acceptance(&file.path));
        let acceptances = new.filter_map(|it| listing::find(&seen.files, &it.path)?.entry.digest);
        Self { others, acceptances: acceptances.collect(), restored }
    }
}

/// The receipt as it stands for the files that are here now, or `None` if that takes a run. `accept`
/// looks up the acceptances of open findings.
pub(super) fn carry_over(
    receipt: &Receipt,
    terms: &Terms,
    seen: &Observation,
    accept: impl FnOnce(&mut [Finding]),
) -> Option<Receipt> {
    let then = receipt.footing.as_ref()?;
    let now = Footing::new(terms, seen, then.restored.clone());
    if now.others != then.others || !then.acceptances.iter().all(|it| now.acceptances.contains(it))
    {
        return None;
    }
    let mut findings = receipt.findings.clone();
    accept(&mut findings);
    // The search for further rote answers waits until those that reading found are settled.
    let was_held_up = |(old, new): (&Finding, &Finding)| {
        old.code == Code::AnswerHardCoded && !old.takes_a_run() && old.is_open() && new.accepted
    };
    if receipt.findings.iter().zip(&findings).any(was_held_up) {
        return None;
    }
    // A replay keeps a file whose findings are all accepted, so now there would be none.
    let is_kept = |path: &ProjectPath| {
        let own = || findings.iter().filter(|it| it.path == *path && !it.takes_a_run());
        own().any(|it| it.accepted) && !own().any(Finding::is_open)
    };
    if !then.restored.is_empty() && then.restored.iter().all(is_kept) {
        findings.retain(|it| it.accepted || it.code != Code::BaselineTestFails);
    }
    findings::arrange(&mut findings);

    let Binding { source_digest, watched_digest, .. } = terms.binding(seen);
    let (revision, footing) = (None, Some(now));
    let receipt =
        Receipt { source_digest, watched_digest, revision, footing, findings, ..receipt.clone() };
    Some(receipt.decided(&terms.governing))
}
