//! Pairs up the assertions of a very large test that stayed word for word. One new step near its top
//! changes the set-up of thousands, which is too many to weigh against each other.

use alloc::collections::VecDeque;

use crate::engine::model::{Assertion, Test};
use crate::engine::term::{Identity, identity};
use crate::prelude::*;

pub(super) struct Repeats<'t>(BTreeMap<Identity, VecDeque<&'t Assertion>>);

impl<'t> Repeats<'t> {
    pub(super) fn among(tests: &[&'t Test], is_free: impl Fn(&Assertion) -> bool) -> Self {
        let mut by_wording: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
        for assertion in tests.iter().flat_map(|it| &it.assertions).filter(|it| is_free(it)) {
            by_wording.entry(wording(assertion)).or_default().push_back(assertion);
        }
        Self(by_wording)
    }

    pub(super) fn take(&mut self, old: &Assertion) -> Option<&'t Assertion> {
        self.0.get_mut(&wording(old))?.pop_front()
    }
}

/// The claim, its row and its conditions, without the steps before it.
fn wording(assertion: &Assertion) -> Identity {
    let guards = assertion.guards.iter().flat_map(|it| [it.cause as Identity, it.holds.term.id]);
    let row = assertion.row.as_ref().map_or(0, |row| row.id);
    identity(b"wording", [assertion.claim.term.id, row].into_iter().chain(guards))
}
