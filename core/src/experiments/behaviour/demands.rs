//! Whether a test that follows a change of behaviour also came to ask less.

use crate::engine::claim::{Claim, Relation};
use crate::engine::idioms::PATCHING;
use crate::engine::matching::{Doubt, Fate, LossKind};
use crate::engine::model::{Assertion, Test};
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::prelude::*;

/// The names of the production code that a change altered, and of what it removed.
pub(super) struct Names<'a> {
    pub(super) changed: BTreeSet<&'a str>,
    pub(super) removed: &'a BTreeSet<String>,
}

/// One new expectation is enough to fail on the old code, so the runs vouch for none of the test's
/// other edits. What it asserted of removed code need not be kept.
pub(super) fn asks_less(fate: &Fate, names: &Names) -> bool {
    let still_applies = |it: &&Assertion| !names_in(it).any(|name| names.removed.contains(name));
    let is_loss = |kind| match kind {
        LossKind::Unclear(doubt) => doubt == Doubt::Merged,
        LossKind::Different | LossKind::TestGone => false,
        _ => true,
    };
    let old = Vec::from_iter(fate.test.assertions.iter().filter(still_applies));
    let new = Vec::from_iter(fate.partners.iter().flat_map(|test| &test.assertions));
    let spelled_out =
        |all: &[&Assertion]| all.iter().filter(|it| is_spelled_out(&it.claim)).count();
    let reached = BTreeSet::from_iter(new.iter().flat_map(|it| names_in(it)));
    let mut were_reached = old.iter().flat_map(|it| names_in(it));
    !fate.is_gone()
        && (fate.losses.iter().any(|it| is_loss(it.kind) && still_applies(&it.old))
            || spelled_out(&new) < spelled_out(&old)
            || were_reached.any(|name| names.changed.contains(name) && !reached.contains(name))
            || fate.partners.iter().any(|test| patches(test) > patches(fate.test)))
}

fn is_spelled_out(claim: &Claim) -> bool {
    claim.expected.is_literal || (claim.relation == Relation::Throws && !claim.negated)
}

fn names_in(assertion: &Assertion) -> impl Iterator<Item = &str> {
    assertion.claim.term.parts().map(Term::last_name)
}

/// How many of its steps put something in another thing's place.
fn patches(test: &Test) -> usize {
    let is_patch = |part: &Term| match part.kind {
        Kind::Call => PATCHING.contains(&part.last_name()),
        Kind::Assign => part.target().kind == Kind::Member,
        _ => false,
    };
    test.steps.iter().filter(|step| step.parts().any(is_patch)).count()
}
