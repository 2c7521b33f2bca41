//! Compares the conditions under which two assertions count.

use super::{Doubt, LossKind};
use crate::engine::Edition;
use crate::engine::chain::segments;
use crate::engine::claim::{Claim, Relation};
use crate::engine::model::{Assertion, Cause, Guard, Test};
use crate::engine::strength::{Strength, compare, differing_part, implies};
use crate::engine::syntax::Kind;
use crate::engine::term::{Link, Term};
use crate::prelude::*;

/// Comparing every pair of more guards than this would be quadratic.
const MAX_COMPARED: usize = 64;

/// `None` if `new` counts whenever `old` did.
pub(super) fn loss<'t>(
    old: &Assertion,
    new: &'t Assertion,
    partners: &[&Test],
    edition: Edition,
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
    if edition >= Edition::Second
        && let Some(is_same) = runs_either_way(old, new, partners)
    {
        return (!is_same).then_some(LossKind::Unclear(Doubt::Conditions));
    }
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
            _ if edition >= Edition::Second && is_for_other_tests(&guard.holds, partners) => false,
            _ if edition >= Edition::Second && is_another_case(guard, old) => false,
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

/// A callback that already returned early for some values of its input, as a fake server does for
/// some paths, now does for one more. That need not be one which the test sends.
fn is_another_case(guard: &Guard, old: &Assertion) -> bool {
    let subjects = |guard: &Guard| {
        let claims = guard.holds.parts.iter().chain([&guard.holds]);
        let cases = claims.filter(|it| it.relation.is_equality() && it.expected.is_scalar());
        let inputs = cases.filter(|it| it.subject.parts().any(|part| part.kind == Kind::Parameter));
        let inputs = inputs.filter(|_| guard.cause == Cause::EarlyExit);
        inputs.map(|it| it.subject.id).collect::<BTreeSet<_>>()
    };
    let own = subjects(guard);
    !own.is_empty()
        && old.guards.iter().take(MAX_COMPARED).any(|it| !subjects(it).is_disjoint(&own))
}

/// Whether `new` holds whenever `old` does.
fn covers(old: &Guard, new: &Guard) -> bool {
    match (old.never_holds(), new.never_holds()) {
        (true, true) => old.cause == new.cause,
        _ => implies(&old.holds, &new.holds),
    }
}

/// If the claim is made in every branch of its new conditions, whether after the same steps.
fn runs_either_way(old: &Assertion, new: &Assertion, partners: &[&Test]) -> Option<bool> {
    let all = partners.iter().flat_map(|test| &test.assertions).take(16 * MAX_COMPARED);
    let twins: Vec<_> = all
        .filter(|it| it.claim.term == new.claim.term && (old.row.is_none() || it.row == new.row))
        .take(16)
        .collect();
    let is_added =
        |guard: &&Guard| !old.guards.iter().take(MAX_COMPARED).any(|own| covers(own, guard));
    let added = |twin: &&Assertion| {
        Claim::all(twin.guards.iter().filter(is_added).map(|it| it.holds.clone()))
    };
    let conditions: Vec<_> = twins.iter().filter(|_| twins.len() > 1).map(added).collect();
    one_holds(&conditions, Claim::constant(true), 6)
        .then(|| twins.iter().all(|it| it.setup == new.setup))
}

/// Whether one of `conditions` is sure to hold, given `known`. It tries each way that a part of them
/// may turn out, up to `depth` parts.
fn one_holds(conditions: &[Claim], known: Claim, depth: u8) -> bool {
    if conditions.iter().any(|it| implies(&known, it)) {
        return true;
    }
    let is_open = |part: &Claim| {
        part.truth().is_none() && !implies(&known, part) && !implies(&known, &part.clone().not())
    };
    let parts = conditions.iter().flat_map(|it| it.clone().conjuncts());
    let Some(part) = parts.into_iter().find(is_open).filter(|_| depth > 0) else { return false };
    [part.clone(), part.not()]
        .into_iter()
        .all(|it| one_holds(conditions, Claim::all([known.clone(), it]), depth - 1))
}

/// Whether a guard lets a test run unless the runner finds it to have some mark or name, which
/// these tests do not have.
fn is_for_other_tests(holds: &Claim, tests: &[&Test]) -> bool {
    const IDENTITY: &[&str] =
        &["mark", "keyword", "tag", "name", "nodeid", "title", "meta", "annotation"];
    let asks_runner = |part: &Term| {
        let chain = segments(part);
        let is_runners = chain.first().is_some_and(|it| {
            matches!(it.term.link, Link::Context | Link::Harness | Link::Instance(_))
        });
        is_runners
            && chain
                .iter()
                .skip(1)
                .any(|link| IDENTITY.iter().any(|it| link.name.to_lowercase().contains(it)))
    };
    let has = |text: &str| {
        let is_marked =
            |test: &Test| test.steps.iter().flat_map(Term::parts).any(|it| it.text == text);
        tests.iter().any(|test| {
            let id = format!("{} {}", test.place.path(), test.title());
            id.contains(text) || text.contains(&test.name) || is_marked(test)
        })
    };
    let lacks = |claim: &Claim| {
        let is_absence =
            claim.negated != (claim.relation.is_equality() && claim.expected.is_null());
        let mut texts: Vec<_> = claim.term.parts().filter_map(Term::as_text).collect();
        // A flag is looked up by its name, as in `meta.slow`.
        texts.extend(Some(claim.subject.last_name()).filter(|_| {
            texts.is_empty() && claim.subject.children.len() == 1 && !claim.subject.has_call
        }));
        is_absence
            && claim.term.parts().take(64).any(asks_runner)
            && !texts.is_empty()
            && !texts.into_iter().any(has)
    };
    lacks(holds) || (holds.relation == Relation::Any && holds.parts.iter().any(lacks))
}
