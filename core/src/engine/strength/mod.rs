//! Compares two claims: does the new one accept anything that the old one refused?

#[cfg(test)]
mod tests;

use super::claim::{Claim, Relation as R};
use super::expectations::{
    compare_errors, compare_matchers, compare_parts, compare_tolerances, compare_values,
    is_any_error, is_match, is_other_null, is_partial, matches_anything, tolerance,
};
use super::idioms::{LOSSY, ORDERLESS, QUANTIFIERS, names_error};
use super::syntax::Kind;
use super::term::Term;
use super::{fold, tolerances};
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// As strong, or stronger.
    Kept,
    /// It is about the same thing, and nothing more can be shown.
    Unclear,
    /// It expects something else.
    Different,
    Weaker,
}

/// `None` if the claims are about different things.
pub(crate) fn compare(old: &Claim, new: &Claim) -> Option<Strength> {
    if implies(new, old) {
        return Some(Strength::Kept);
    }
    if !old.parts.is_empty() || !new.parts.is_empty() {
        return compare_compound(old, new);
    }
    if let Some(strength) = tolerances::compare(&old.term, &new.term).filter(|_| !old.negated) {
        return Some(strength);
    }
    if (old.relation, new.relation) == (R::Unknown, R::Unknown)
        && let Some((old, new)) = tolerances::expected_values(&old.subject, &new.subject)
    {
        return Some(compare_values(old, new).max(Strength::Unclear));
    }
    if is_any_for_all(old, new) {
        return Some(Strength::Weaker);
    }
    let (old, new) = &aligned(old, new);
    if old.subject != new.subject {
        return compare_views(old, new);
    }
    let is_exact = |claim: &Claim| !claim.negated && claim.relation.is_equality();
    let is_precise =
        |claim: &Claim| is_exact(claim) || matches!(claim.relation, R::Near | R::Snapshot);
    let strength = match (old.relation, new.relation) {
        (R::Unknown | R::Runs, _) | (_, R::Unknown | R::Runs) => Strength::Unclear,
        // `x != 1` became `x !== 1`, which only lets values such as `"1"` through.
        (R::Coerces, R::Identical) if old.negated && new.negated => {
            compare_values(&old.expected, &new.expected).max(Strength::Unclear)
        }
        _ if new.is_circular() || implies(old, new) => Strength::Weaker,
        _ if is_exact(old) && is_exact(new) => compare_values(&old.expected, &new.expected),
        (before, after) if before == after && old.negated != new.negated => {
            match old.expected == new.expected || before == R::Throws {
                true => Strength::Different,
                false if is_exact(old) => Strength::Weaker,
                false => Strength::Unclear,
            }
        }
        (R::Near, R::Near) => {
            compare_values(&old.near_value(), &new.near_value()).max(compare_tolerances(old, new))
        }
        (R::Near, _) if is_exact(new) => compare_values(&old.near_value(), &new.expected),
        (R::Throws, R::Throws) => compare_errors(&old.expected, &new.expected),
        (R::Matcher, R::Matcher) => compare_matchers(&old.expected, &new.expected),
        // One of them is in a file, which has a rule of its own.
        (R::Snapshot, R::Snapshot) if old.expected.is_nothing() || new.expected.is_nothing() => {
            Strength::Unclear
        }
        (R::Contains, R::Contains) if old.expected.kind == Kind::Map => {
            compare_parts(&old.expected, &new.expected)
        }
        (R::Matches, R::Matches) if matches_anything(&new.expected) => Strength::Weaker,
        (before, after) if before == after => compare_values(&old.expected, &new.expected),
        (R::Throws, _) if !old.negated => Strength::Different,
        (_, R::Throws) if !new.negated => Strength::Different,
        (_, R::Snapshot | R::Matcher) | (R::Matcher, _) if !is_vague(new) => Strength::Unclear,
        _ if is_exact(new) && holds(old, &new.expected) == Some(false) => Strength::Different,
        _ if is_exact(new) => Strength::Unclear,
        _ if is_precise(old) || (is_vague(new) && !is_vague(old)) => Strength::Weaker,
        (R::Less | R::Greater, R::Less | R::Greater) if old.expected.is_literal => {
            Strength::Different
        }
        _ => Strength::Unclear,
    };
    // Only an implication shows that nothing was lost.
    Some(strength.max(Strength::Unclear))
}

/// What had to hold for every item now has to for one.
fn is_any_for_all(old: &Claim, new: &Claim) -> bool {
    let is_true = |it: &Claim| {
        !it.negated && (it.relation == R::Truthy || it.expected == Term::boolean(true))
    };
    let (before, after) = (&old.subject, &new.subject);
    is_true(old)
        && is_true(new)
        && QUANTIFIERS.contains(&(before.last_name(), after.last_name()))
        && (before.receiver(), before.arguments()) == (after.receiver(), after.arguments())
}

/// Turns equalities round so that what they share is the subject of both.
fn aligned(old: &Claim, new: &Claim) -> (Claim, Claim) {
    let turns = |claim: &Claim| claim.relation.is_equality() && claim.expected.has_call;
    match () {
        () if old.subject == new.subject => (old.clone(), new.clone()),
        () if turns(new) && new.expected == old.subject => (old.clone(), new.mirrored()),
        () if turns(old) && old.expected == new.subject => (old.mirrored(), new.clone()),
        () => (old.clone(), new.clone()),
    }
}

/// It says no more than that there is a value.
fn is_vague(claim: &Claim) -> bool {
    let is_present = claim.relation.is_equality()
        && (claim.expected.is_null() || claim.expected == fold::zero());
    if claim.negated { is_present } else { claim.relation == R::Truthy }
}

/// It says something definite about a result.
pub(crate) fn is_substantial(claim: &Claim) -> bool {
    !is_vague(claim) && !claim.is_circular() && !claim.subject.is_literal
}

/// The one part in which two claims differ. A plain claim is its own only part.
pub(crate) fn differing_part<'c>(old: &'c Claim, new: &'c Claim) -> Option<(&'c Claim, &'c Claim)> {
    let parts = |claim: &'c Claim| {
        if claim.parts.is_empty() { core::slice::from_ref(claim) } else { &claim.parts }
    };
    let only_in = |one: &'c Claim, other: &'c Claim| {
        let mut own =
            parts(one).iter().filter(|it| parts(other).iter().all(|part| part.term != it.term));
        own.next().filter(|_| own.next().is_none())
    };
    only_in(old, new).zip(only_in(new, old))
}

fn compare_compound(old: &Claim, new: &Claim) -> Option<Strength> {
    if implies(old, new) {
        return Some(Strength::Weaker);
    }
    match differing_part(old, new) {
        Some((old, new)) => compare(old, new),
        _ => {
            let parts =
                |claim: &Claim| claim.parts.iter().chain([claim]).map(|it| it.subject.id).collect();
            let (old, new): (Vec<_>, Vec<_>) = (parts(old), parts(new));
            old.iter().any(|subject| new.contains(subject)).then_some(Strength::Unclear)
        }
    }
}

/// One subject is a view of the other, such as its length or a field.
fn compare_views(old: &Claim, new: &Claim) -> Option<Strength> {
    if !new.subject.contains(&old.subject) || old.subject.is_literal {
        let is_view = !new.subject.is_literal && old.subject.contains(&new.subject);
        let value = fold::project(&old.subject, &new.subject, &new.expected);
        let verdict = value.filter(|_| new.relation.is_equality() && !new.negated);
        return is_view.then(|| match verdict.and_then(|value| holds(old, &value)) {
            Some(false) => Strength::Different,
            _ if is_vague(new) && new.negated && !is_vague(old) => Strength::Weaker,
            _ if is_vague(new)
                && old.relation.is_equality()
                && !old.negated
                && matches!(old.expected.kind, Kind::Text | Kind::Number) =>
            {
                Strength::Weaker
            }
            _ => Strength::Unclear,
        });
    }
    let is_precise = !old.negated && (old.relation.is_equality() || old.relation == R::Snapshot);
    let view = &new.subject;
    let name = if view.kind == Kind::Unary { &view.text } else { view.last_name() };
    let operand = view.arguments().first().or(view.children.first());
    let is_direct =
        operand.is_some_and(|it| *it == old.subject || it.children.first() == Some(&old.subject));
    let is_shifted = view.kind == Kind::Binary
        && view.children.contains(&old.subject)
        && view.children.iter().any(|it| it.kind == Kind::Number);
    if is_shifted && new.expected == old.expected {
        return Some(Strength::Different);
    }
    if *view == old.subject.unwrapped() && is_precise && new.relation.is_equality() && !new.negated
    {
        return Some(
            compare_values(&old.expected.argument(0), &new.expected).max(Strength::Unclear),
        );
    }
    let is_clamped = matches!(name, "min" | "max" | "Min" | "Max" | "clamp")
        && view.arguments().iter().chain([&view.receiver()]).any(|it| *it == old.subject);
    let is_one_sided = old.relation == R::Near
        && matches!(new.relation, R::Less | R::Greater)
        && view.is(Kind::Binary, "-");
    let is_part = fold::project(view, &old.subject, &old.expected).is_some_and(|it| it.is_literal);
    let forgets_order =
        ORDERLESS.contains(&name) && old.expected.items().is_some_and(|it| it.len() > 1);
    let is_lossy = forgets_order || (is_direct && LOSSY.contains(&name));
    let loses = is_part || is_clamped || is_one_sided || is_lossy;
    Some(if (is_precise || old.relation == R::Near) && loses {
        Strength::Weaker
    } else {
        Strength::Unclear
    })
}

/// Whether `second` is sure to be true whenever `first` is.
pub(crate) fn implies(first: &Claim, second: &Claim) -> bool {
    match (first.relation, second.relation) {
        _ if first.term == second.term || second.truth() == Some(true) => true,
        (R::Any, _) => first.parts.iter().all(|part| implies(part, second)),
        (_, R::All) => second.parts.iter().all(|part| implies(first, part)),
        (R::All, _) if first.parts.iter().any(|part| implies(part, second)) => true,
        (_, R::Any) => second.parts.iter().any(|part| implies(first, part)),
        _ if first.is_circular() => false,
        _ if first.negated && second.negated && first.subject == second.subject => {
            implies_directly(first, second)
                || implies_directly(&second.clone().not(), &first.clone().not())
        }
        _ => implies_directly(first, second),
    }
}

fn implies_directly(first: &Claim, second: &Claim) -> bool {
    let is_exact = !first.negated && first.relation.is_equality();
    if first.subject != second.subject {
        if let (Kind::Index, Kind::Index) = (first.subject.kind, second.subject.kind) {
            return implies_by_lookup(first, second);
        }
        if is_empty(first).is_some_and(|it| Some(it) == is_empty(second)) {
            return first.negated == second.negated;
        }
        if first.subject.contains(&second.subject.unwrapped()) {
            return implies_by_unwrapping(first, second);
        }
        let view = fold::project(&second.subject, &first.subject, &first.expected);
        return is_exact && view.is_some_and(|value| holds(second, &value) == Some(true));
    }
    let (given, wanted) = (&first.expected, &second.expected);
    let is_positive = !first.negated && !second.negated;
    match (first.relation, second.relation) {
        (R::Equal | R::Strict, R::Identical) if is_positive && !wanted.is_scalar() => false,
        (R::Equal, R::Strict) | (R::Coerces, R::Identical | R::Strict | R::Equal) => false,
        _ if is_exact && is_vague(second) && !given.is_literal => !given.is_null(),
        (before, after) if is_positive && before == after && is_exact && is_partial(wanted) => {
            compare_values(wanted, given) == Strength::Kept
        }
        _ if is_exact => holds(second, given) == Some(true),
        (R::Less | R::Greater, R::Less | R::Greater) => implies_bound(first, second),
        (R::Near, R::Near) if is_positive => {
            first.near_value() == second.near_value()
                && compare_tolerances(second, first) == Strength::Kept
        }
        (R::Near, R::Less | R::Greater) => {
            !first.negated && is_within_bound(first, second) == Some(true)
        }
        (R::Throws, R::Throws) => is_positive && compare_errors(wanted, given) == Strength::Kept,
        (R::Matcher, R::Matcher) => {
            is_positive && compare_matchers(wanted, given) == Strength::Kept
        }
        (R::Contains, R::Contains) if given.kind == Kind::Map => {
            is_positive && compare_parts(wanted, given) == Strength::Kept
        }
        (R::Contains | R::StartsWith | R::EndsWith, R::Contains)
        | (R::StartsWith, R::StartsWith)
        | (R::EndsWith, R::EndsWith) => is_positive && holds(second, given) == Some(true),
        (R::Matches, R::Matches) => {
            let [given, wanted] =
                [given, wanted].map(|it| it.text.strip_suffix('/').unwrap_or(&it.text));
            is_positive
                && first.expected.is_literal
                && !wanted.is_empty()
                && !given.contains('|')
                && (given.starts_with(wanted) || given.ends_with(wanted))
                && !given.ends_with(['?', '*'])
        }
        (R::InstanceOf, R::InstanceOf) if is_positive && is_any_error(wanted) => {
            names_error(given.last_name())
        }
        (R::Matches, R::InstanceOf) => is_positive && given.last_name() == wanted.last_name(),
        (R::Unknown | R::Runs | R::Throws | R::Always, _) => false,
        _ => {
            !first.negated && is_vague(second) && (second.negated || first.relation == R::Contains)
        }
    }
}

/// `first` is about what `second`'s subject holds, so that subject is an `Ok` or a `Some`.
fn implies_by_unwrapping(first: &Claim, second: &Claim) -> bool {
    let (wanted, is_exact) = (&second.expected, !first.negated && first.relation.is_equality());
    match (second.relation, second.negated, wanted.last_name()) {
        (R::InstanceOf, false, "Ok") | (R::InstanceOf, true, "Err") | (R::Equal, true, "None") => {
            true
        }
        (R::Equal, false, "Ok" | "Some") => {
            is_exact
                && first.subject == second.subject.unwrapped()
                && first.expected == wanted.argument(0)
        }
        _ => false,
    }
}

/// What a claim compares with `""`, `[]` or a length of 0.
fn is_empty(claim: &Claim) -> Option<Term> {
    let (subject, expected) = (&claim.subject, &claim.expected);
    let by_length = subject.last_name() == "len" && expected.is(Kind::Number, "0");
    let by_value = expected.is(Kind::Text, "")
        || expected.items().is_some_and(<[Term]>::is_empty)
        || matches!(expected.last_name(), "emptyList" | "emptySet" | "emptyMap");
    (claim.relation.is_equality() && (by_length || by_value))
        .then(|| if by_length { subject.argument(0) } else { subject.clone() })
}

/// `{a: true}[key]` is true whenever a table with fewer entries is.
fn implies_by_lookup(first: &Claim, second: &Claim) -> bool {
    let (mut few, mut many) = (first.subject.object(), second.subject.object());
    if first.negated {
        core::mem::swap(&mut few, &mut many);
    }
    (first.relation, second.relation, first.negated) == (R::Truthy, R::Truthy, second.negated)
        && first.subject.key() == second.subject.key()
        && few.kind == Kind::Map
        && few.children.iter().all(|entry| many.children.contains(entry))
}

/// Whether `bound` holds at both ends of what a `Near` claim allows.
fn is_within_bound(near: &Claim, bound: &Claim) -> Option<bool> {
    let (value, margin) = (near.near_value().as_number()?, tolerance(near)?);
    Some(
        holds(bound, &Term::number(value - margin))?
            && holds(bound, &Term::number(value + margin))?,
    )
}

fn implies_bound(first: &Claim, second: &Claim) -> bool {
    let is_upper = |claim: &Claim| (claim.relation == R::Less) != claim.negated;
    let is_as_strict = !first.negated || second.negated;
    is_upper(first) == is_upper(second)
        && match (first.expected.as_number(), second.expected.as_number()) {
            _ if first.expected == second.expected => is_as_strict,
            (Some(given), Some(wanted)) => (given < wanted) == is_upper(first),
            _ => false,
        }
}

/// Whether `claim` is true when its subject is `value`.
fn holds(claim: &Claim, value: &Term) -> Option<bool> {
    let expected = &claim.expected;
    let texts = || value.as_text().zip(expected.as_text());
    let truth = match claim.relation {
        R::Identical | R::Strict | R::Equal | R::Coerces if value == expected => true,
        R::Identical | R::Strict | R::Equal if is_other_null(expected, value) => false,
        R::Coerces
            if [value, expected].iter().any(|it| it.kind == Kind::Number)
                && value.is_scalar()
                && value.text == expected.text =>
        {
            true
        }
        R::Identical | R::Strict | R::Equal | R::Coerces
            if expected.is_null() && value.kind == Kind::Call =>
        {
            false
        }
        R::Identical | R::Strict | R::Equal | R::Coerces => fold::equal(value, expected)?,
        R::Near if *value == claim.near_value() => true,
        R::Near => {
            (value.as_number()? - claim.near_value().as_number()?).abs() <= tolerance(claim)?
        }
        R::Less => value.as_number()? < expected.as_number()?,
        R::Greater => value.as_number()? > expected.as_number()?,
        R::Truthy => fold::truth(value).or((value.kind == Kind::Map).then_some(true))?,
        R::Contains => fold::holds_item(value, expected)?,
        R::StartsWith => texts().map(|(whole, part)| whole.starts_with(part))?,
        R::EndsWith => texts().map(|(whole, part)| whole.ends_with(part))?,
        R::Matches if value == expected => true,
        R::Matches => is_match(expected, value.as_text()?)?,
        R::InstanceOf => (value.last_name() == expected.last_name()).then_some(true)?,
        _ => return None,
    };
    Some(truth != claim.negated)
}
