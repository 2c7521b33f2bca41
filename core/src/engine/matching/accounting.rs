//! Checks what matching takes for granted: that assertions with one identity are the same.
//!
//! An identity leaves out spelling, unknown options, order, and all that a test says outside its
//! assertions. A difference in those is no shown loss, and it is not shown to be harmless either.

use super::{Doubt, Fate, Loss, LossKind};
use crate::engine::model::{Assertion, Test};
use crate::engine::term::{Identity, identity};
use crate::engine::tolerances;
use crate::prelude::*;

/// How many assertions with the same identity or subject each one is compared with.
const MAX_TWINS: usize = 64;

/// Adds to a test's losses the differences that matching did not account for.
pub(super) fn complete(fate: &mut Fate) {
    let heirs = if fate.partners.is_empty() { &fate.holders } else { &fate.partners };
    let (Some(old), Some(new)) =
        (fate.test.assertions.first(), heirs.iter().find_map(|it| it.assertions.first()))
    else {
        return;
    };
    if fate.is_gone() {
        return;
    }
    let mut found = respelled(fate, heirs);
    let mut marks: Vec<_> = found.iter().filter_map(|loss| loss.new).map(spelling).collect();
    let lost = lost_notes(fate.test, heirs);
    if !lost.is_empty() {
        found.push(Loss { old, new: Some(new), kind: LossKind::Unclear(Doubt::Spelling) });
    }
    // What seemed always true may not have been, as when a callback sets a flag.
    let made =
        |test: &Test| test.truisms + test.assertions.iter().filter(|it| it.is_explicit()).count();
    if fate.test.truisms > heirs.iter().map(|it| it.truisms).sum::<usize>()
        && made(fate.test) > heirs.iter().map(|it| made(it)).sum::<usize>()
    {
        found.push(Loss { old, new: None, kind: LossKind::Unclear(Doubt::Fewer) });
    }
    found.extend(heirs.iter().find_map(|heir| reordered(fate.test, heir)));
    marks.extend(lost);
    if !found.is_empty() {
        fate.unaccounted = identity(b"unaccounted", BTreeSet::from_iter(marks));
    }
    let is_only_doubt = fate.losses.is_empty();
    found.retain(|loss| is_only_doubt || !matches!(loss.kind, LossKind::Unclear(_)));
    fate.losses.extend(found);
}

/// How all of an assertion but its expected value was written.
fn spelling_of_input(assertion: &Assertion) -> Identity {
    let options = assertion.options.iter().fold(0, |sum: Identity, it| sum.wrapping_add(it.id));
    options.wrapping_add(assertion.spelling).wrapping_add(assertion.claim.subject.spelling)
}

fn spelling(assertion: &Assertion) -> Identity {
    let expected = &assertion.claim.expected;
    let by_value = assertion.place.source.language.semantics().numbers_compare_by_value;
    let own = if by_value { expected.spelling_as_value() } else { expected.spelling };
    spelling_of_input(assertion).wrapping_add(own)
}

/// The assertions that count as preserved, and are not found as they were written.
fn respelled<'t>(fate: &Fate<'t>, heirs: &[&'t Test]) -> Vec<Loss<'t>> {
    let all = |tests: &[&'t Test]| tests.iter().flat_map(|it| &it.assertions).collect::<Vec<_>>();
    let own = all(heirs);
    if fate.test.assertions.iter().chain(own.iter().copied()).all(|it| spelling(it) == 0) {
        return Vec::new();
    }
    let by = |assertions: &[&'t Assertion], key: fn(&Assertion) -> Identity| {
        let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        assertions.iter().for_each(|&it| by_key.entry(key(it)).or_default().push(it));
        by_key
    };
    let (by_id, by_subject) = (by(&own, |it| it.id), by(&own, |it| it.claim.subject.id));
    let elsewhere = core::cell::LazyCell::new(|| by(&all(&fate.holders), |it| it.id));
    let exact: BTreeSet<_> = own.iter().map(|it| (it.id, spelling(it))).collect();
    let lost: BTreeSet<_> = fate.losses.iter().map(|loss| loss.old.id).collect();
    let judge = |old: &'t Assertion| {
        let (twins, key): (_, fn(&Assertion) -> Identity) =
            match by_id.get(&old.id).or_else(|| elsewhere.get(&old.id)) {
                Some(twins) => (twins, spelling),
                // It gave way to a stronger assertion.
                None => (by_subject.get(&old.claim.subject.id)?, spelling_of_input),
            };
        if twins.iter().take(MAX_TWINS).any(|it| key(it) == key(old)) {
            return None;
        }
        let is_own = |new: &&&Assertion| {
            fate.test
                .assertions
                .iter()
                .take(16 * MAX_TWINS)
                .any(|it| it.id == new.id && spelling(it) == spelling(new))
        };
        let fresh = twins.iter().take(MAX_TWINS).find(|it| !is_own(it));
        let kind = match fresh {
            Some(new) if tolerances::is_wider(&old.options, &new.options) && !old.claim.negated => {
                LossKind::Weaker
            }
            Some(new)
                if new.id == old.id
                    && spelling_of_input(old) == spelling_of_input(new)
                    && old.claim.expected.differs_in_type(&new.claim.expected) =>
            {
                LossKind::Different
            }
            _ => LossKind::Unclear(Doubt::Spelling),
        };
        Some(Loss { old, new: fresh.or(twins.first()).copied(), kind })
    };
    let is_open = |it: &&Assertion| {
        it.can_fail() && !lost.contains(&it.id) && !exact.contains(&(it.id, spelling(it)))
    };
    fate.test.assertions.iter().filter(is_open).take(MAX_TWINS).filter_map(judge).collect()
}

/// What the test said of something that its heirs still have, and they say less often.
fn lost_notes(test: &Test, heirs: &[&Test]) -> Vec<Identity> {
    let mut counts: BTreeMap<_, i32> = BTreeMap::new();
    test.notes.iter().for_each(|&(topic, said, _)| *counts.entry((topic, said)).or_default() += 1);
    for &(topic, said, _) in heirs.iter().flat_map(|heir| &heir.notes) {
        counts.entry((topic, said)).and_modify(|count| *count -= 1);
    }
    let is_there = |topic| {
        heirs.iter().any(|it| {
            it.notes.range((topic, 0, 0)..=(topic, Identity::MAX, u32::MAX)).next().is_some()
        })
    };
    let lost = counts.into_iter().filter(|&((topic, _), count)| count > 0 && is_there(topic));
    lost.map(|((topic, said), _)| topic.wrapping_add(said)).collect()
}

/// An assertion that may change what a later one sees, and now comes after that one.
fn reordered<'t>(old: &'t Test, new: &'t Test) -> Option<Loss<'t>> {
    let mut results: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let is_exact = |it: &&Assertion| {
        it.claim.relation.is_equality() && !it.claim.negated && it.claim.subject.has_call
    };
    let row = |it: &Assertion| it.row.as_ref().map(|row| row.id);
    for it in old.assertions.iter().filter(is_exact) {
        results.entry((row(it), it.claim.subject.id)).or_default().insert(it.claim.expected.id);
    }
    // A call that is expected to give two results has a state, wherever that is kept.
    let has_state = |it: &&Assertion| {
        it.may_change_state
            || results.get(&(row(it), it.claim.subject.id)).is_some_and(|it| it.len() > 1)
    };
    let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, it) in new.assertions.iter().enumerate() {
        places.entry((row(it), it.setup, it.claim.term.id)).or_default().push((at, it));
    }
    let mut reached = BTreeMap::new();
    old.assertions.iter().filter(|it| it.can_fail()).filter(has_state).find_map(|it| {
        let places = places.get(&(row(it), it.setup, it.claim.term.id))?;
        let from = reached.entry(row(it)).or_insert(0);
        match places.get(places.partition_point(|(at, _)| at < from)) {
            Some((at, _)) => *from = *at,
            None => {
                return Some(Loss {
                    old: it,
                    new: places.first().map(|(_, it)| *it),
                    kind: LossKind::Unclear(Doubt::Order),
                });
            }
        }
        None
    })
}
