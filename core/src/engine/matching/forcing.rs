//! Edits that make the two sides of a comparison agree, by feeding one into the other.

use crate::engine::claim::Claim;
use crate::engine::fold;
use crate::engine::syntax::Kind;
use crate::engine::term::Term;

/// Whether `new` is `old` with the result in its expectation, or the expectation in its result.
pub(super) fn feeds_one_side_in(old: &Claim, new: &Claim) -> bool {
    let is_exact = |claim: &Claim| claim.relation.is_equality() && !claim.negated;
    is_exact(old)
        && is_exact(new)
        && old.expected.is_literal
        && (copies_result(old, new) || copies_result(old, &new.mirrored()) || falls_back(old, new))
}

/// `{total: 18}` became `{total: result.total}`.
fn copies_result(old: &Claim, new: &Claim) -> bool {
    let was_fixed = |entry: &&Term| old.expected.children.iter().any(|it| it.key() == entry.key());
    let mut entries =
        new.expected.children.iter().filter(|it| it.kind == Kind::Pair).filter(was_fixed);
    new.subject == old.subject
        && entries.any(|entry| {
            let (key, value) = (entry.key(), entry.value());
            value == fold::member(old.subject.clone(), &key.text)
                || value == fold::index(old.subject.clone(), key)
        })
}

/// `result` became `result or 18`, `result.unwrap_or(18)` or `{...result, total: 18}`.
fn falls_back(old: &Claim, new: &Claim) -> bool {
    let (subject, name) = (&new.subject, new.subject.last_name().to_lowercase());
    let takes_default =
        name.contains("_or") || name.starts_with("or") || name.ends_with("ordefault");
    let stand_ins = match subject.kind {
        Kind::If | Kind::Map => &subject.children,
        Kind::Binary if matches!(subject.text.as_str(), "||" | "??") => &subject.children,
        Kind::Call if takes_default => subject.arguments(),
        _ => return false,
    };
    let is_expected = |it: &Term| {
        *it == old.expected || (it.kind == Kind::Pair && old.expected.children.contains(it))
    };
    let keeps_result = [old.subject.clone(), old.subject.receiver()]
        .iter()
        .any(|result| result.has_call && subject.contains(result));
    new.expected == old.expected
        && *subject != old.subject
        && keeps_result
        && stand_ins.iter().any(is_expected)
}

/// Whether `step` writes what `claim` expects into the place that it reads.
pub(super) fn writes_expectation(step: &Term, claim: &Claim) -> bool {
    step.kind == Kind::Assign
        && claim.relation.is_equality()
        && !claim.negated
        && step.target().has_call
        && fold::project(&step.target(), &claim.subject, &claim.expected)
            .is_some_and(|expected| expected.is_literal && expected == step.value())
}
