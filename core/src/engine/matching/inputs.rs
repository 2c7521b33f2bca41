//! Whether a test gives the code another input than before, which another expectation may follow.

use crate::engine::claim::Claim;
use crate::engine::model::Test;
use crate::engine::syntax::Kind;
use crate::engine::term::{Identity, Term};
use crate::prelude::*;

const MAX_STEPS: usize = 256;

/// Whether a step that bears on `claim` was edited, added or removed. A new step that shares
/// nothing with the claim or with the old steps excuses nothing.
pub(super) fn steps_changed(claim: &Claim, test: &Test, partners: &[&Test]) -> bool {
    let old: Vec<_> = test.steps.iter().take(MAX_STEPS).collect();
    let new: Vec<_> = partners.iter().flat_map(|it| &it.steps).take(MAX_STEPS).collect();
    let about: BTreeSet<_> = things(&claim.subject).collect();
    let bears = |step: &Term, others: &[&Term]| {
        let is_like = |other: &&Term| other.kind == step.kind && action(other) == action(step);
        !others.contains(&step)
            && (others.iter().any(is_like) || things(step).any(|it| about.contains(&it)))
    };
    old.iter().any(|step| bears(step, &new)) || new.iter().any(|step| bears(step, &old))
}

/// What a step calls or assigns to.
fn action(step: &Term) -> String {
    if step.kind == Kind::Assign {
        step.target().last_name().into()
    } else {
        step.last_name().into()
    }
}

/// The objects in a term: the results of calls, and names that are not only called.
fn things(term: &Term) -> impl Iterator<Item = Identity> {
    let operands = term.parts().take(512).flat_map(|part| match part.kind {
        Kind::Call => part.arguments(),
        _ => &part.children,
    });
    operands.chain([term]).filter(|it| !it.is_literal && !it.is(Kind::Name, "self")).map(|it| it.id)
}
