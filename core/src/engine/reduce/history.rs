//! Sums up the calls that a test makes, to tell apart equal assertions in different tests. It is
//! kept out of an assertion's identity, so that adding or reordering assertions leaves the others
//! the same.

use crate::engine::claim::{Claim, Relation};
use crate::engine::syntax::Kind;
use crate::engine::term::{Identity, Term};
use crate::prelude::*;

/// The calls of one test, row or subtest. Each counts once, and in no order.
#[derive(Default)]
pub(super) struct History {
    steps: Sum,
    /// The results that are kept in variables, and so may be objects with a state.
    kept: BTreeSet<Identity>,
    /// The calls that may have changed such an object from inside an assertion, as `assert
    /// items.next() == 1` does, and the calls that were expected to fail.
    asked: Sum,
}

#[derive(Default)]
struct Sum {
    seen: BTreeSet<Identity>,
    total: Identity,
}

impl Sum {
    fn add(&mut self, id: Identity) {
        if self.seen.insert(id) {
            self.total = self.total.wrapping_add(id);
        }
    }
}

impl History {
    /// The history with which a row or subtest starts.
    pub(super) fn inner(&self) -> Self {
        let total = self.steps.total.wrapping_add(self.asked.total);
        Self { steps: Sum { total, ..Sum::default() }, ..Self::default() }
    }

    pub(super) fn add_step(&mut self, step: &Term) {
        self.steps.add(step.id);
    }

    pub(super) fn add_kept(&mut self, value: &Term) {
        self.kept.insert(value.id);
        self.steps.add(value.id);
    }

    pub(super) fn has_asked(&self, call: &Term) -> bool {
        self.asked.seen.contains(&call.id)
    }

    /// All the steps count for each assertion, since a later one may be what runs its callback.
    pub(super) fn steps(&self) -> Identity {
        self.steps.total
    }

    /// The part of the history that depends on where the claim stands: the calls that earlier
    /// assertions made. Values that the claim itself contains are taken out, so that putting one in
    /// a variable changes nothing.
    pub(super) fn so_far(&mut self, claim: &Claim) -> Identity {
        let (mut own, subject) = (Sum::default(), &claim.subject);
        if !self.kept.is_empty() {
            let kept = claim.term.parts().filter(|it| it.has_call && self.kept.contains(&it.id));
            kept.for_each(|part| own.add(part.id));
        }
        let before = self.asked.total;
        let is_repeat = self.asked.seen.contains(&subject.id);
        let asks = subject.kind == Kind::Call && !own.seen.is_empty();
        if claim.relation == Relation::Throws || (asks && !self.kept.contains(&subject.id)) {
            self.asked.add(subject.id);
        }
        before.wrapping_sub(own.total).wrapping_sub(if is_repeat { subject.id } else { 0 })
    }
}
