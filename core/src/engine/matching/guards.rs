//! Compares the conditions under which two assertions count.

use super::{Doubt, LossKind};
use crate::engine::model::{Assertion, Cause, Guard, Test};
use crate::engine::strength::{Strength, compare, differing_part, implies};

/// Comparing every pair of more guards than this would be quadratic.
const MAX_COMPARED: usize = 64;

/// `None` if `new` counts whenever `old` did.
pub(super) fn loss<'t>(
    old: &Assertion,
    new: &'t Assertion,
    partners: &[&Test],
) -> Option<LossKind<'t>> {
    if old.guards.iter().any(|guard| {
        guard.is_skip() && guard.never_holds() && guard.cause != Cause::ExpectedFailure
    }) {
        return None;
    }
    // In `assert ok; if ok: assert x`, the `if` hides nothing, since the test fails without `ok`.
    let is_asserted = |guard: &Guard| {
        let mut assertions =
            partners.iter().flat_map(|test| &test.assertions).take(16 * MAX_COMPARED);
        !guard.is_skip()
            && assertions.any(|it| {
                it.guards.len() < new.guards.len()
                    && implies(&it.claim, &guard.holds)
                    && !guard.never_holds()
            })
    };
    let is_covered = |guard: &&Guard| {
        old.guards.iter().take(MAX_COMPARED).any(|own| covers(own, guard)) || is_asserted(guard)
    };
    let is_lost = |guard: &&Guard| {
        new.guards.iter().take(MAX_COMPARED).all(|own| own.holds.term != guard.holds.term)
    };
    let mut added = new.guards.iter().filter(|it| !is_covered(it)).take(MAX_COMPARED).peekable();
    added.peek()?;
    let is_shown = |guard: &&Guard| {
        let mut lost = old
            .guards
            .iter()
            .take(MAX_COMPARED)
            .filter(is_lost)
            .filter(|it| it.cause != Cause::Callback)
            .peekable();
        match guard.cause {
            _ if guard.never_holds() => true,
            Cause::Loop | Cause::Callback => false,
            _ if lost.peek().is_none() => true,
            _ if guard.is_skip() => lost.any(|it| {
                implies(&guard.holds, &it.holds)
                    || differing_part(&it.holds, &guard.holds)
                        .is_some_and(|(old, new)| old.subject == new.subject)
            }),
            _ => lost.any(|it| {
                matches!(
                    compare(&it.holds, &guard.holds),
                    Some(Strength::Kept | Strength::Different)
                )
            }),
        }
    };
    let shown = added.filter(is_shown).min_by_key(|guard| guard.cause);
    Some(shown.map_or(LossKind::Unclear(Doubt::Conditions), LossKind::Guarded))
}

/// Whether `new` holds whenever `old` does.
fn covers(old: &Guard, new: &Guard) -> bool {
    match (old.never_holds(), new.never_holds()) {
        (true, true) => old.cause == new.cause,
        _ => implies(&old.holds, &new.holds),
    }
}
