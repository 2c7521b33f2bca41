//! Assertions that hold whatever the code under test does, although their text is not constant.

use crate::engine::claim::{Claim, Relation};
use crate::engine::idioms::{COMPARING, INSPECTING};
use crate::engine::syntax::Kind;
use crate::engine::term::Term;

/// Whether `new`, which stands where `old` stood, cannot notice a wrong result.
pub(super) fn cannot_fail(old: &Claim, new: &Claim) -> bool {
    only_names_the_code(old, new)
        || is_any_object(new)
        || (agrees_with_all(new) && !agrees_with_all(old))
        || (old.subject.has_call && is_arithmetic(&new.subject) && is_arithmetic(&new.expected))
        || (new.relation == Relation::Throws
            && new.subject.kind == Kind::Throw
            && old.subject.kind != Kind::Throw)
}

/// It is worked out from literals alone.
fn is_arithmetic(term: &Term) -> bool {
    term.parts().all(|it| it.is_literal || matches!(it.kind, Kind::Binary | Kind::Unary))
}

/// `old` called something, and `new` only says that this exists: `callable(f)`, `f != null`.
fn only_names_the_code(old: &Claim, new: &Claim) -> bool {
    let mut named = new.subject.clone();
    let mut is_inspected = new.relation == Relation::InstanceOf;
    while named.is(Kind::Unary, "typeof")
        || (named.kind == Kind::Call && INSPECTING.contains(&named.last_name()))
    {
        let Some(inner) = named.arguments().first().or(named.children.first()).cloned() else {
            break;
        };
        (named, is_inspected) = (inner, true);
    }
    let is_there =
        if new.negated { new.expected.is_null() } else { new.relation == Relation::Truthy };
    let is_called =
        |call: &Term| call.kind == Kind::Call && [call.callee(), call.receiver()].contains(&named);
    let is_from = |part: &Term| named.kind == Kind::Import && part.origin() == named.text;
    (is_inspected || is_there)
        && !named.has_call
        && old.subject.parts().any(|it| is_called(it) || is_from(it))
}

fn is_any_object(claim: &Claim) -> bool {
    claim.relation == Relation::InstanceOf
        && !claim.negated
        && claim.expected.is(Kind::Name, "object")
}

/// It compares with an object of the test side whose method of comparison always says yes.
fn agrees_with_all(claim: &Claim) -> bool {
    let says_yes = |member: &Term| {
        let name = if member.kind == Kind::Pair { member.key() } else { member.clone() };
        let method = member.value();
        method.kind == Kind::Function
            && COMPARING.contains(&name.text.as_str())
            && method.children.last() == Some(&Term::boolean(true))
    };
    // The object is written out, or made by its class. One that is only passed to a call is input.
    let agrees = |operand: &Term| {
        let maker = if operand.kind == Kind::Call { operand.callee() } else { operand.clone() };
        let owner = if maker.kind == Kind::Member { maker.object() } else { maker };
        let is_class = |it: &Term| it.kind == Kind::Class && it.children.iter().any(says_yes);
        match owner.kind {
            Kind::Map => owner.children.iter().any(|it| says_yes(it) || is_class(&it.value())),
            _ => is_class(&owner),
        }
    };
    let compares = claim.relation.is_equality() || claim.relation == Relation::Contains;
    compares && !claim.negated && (agrees(&claim.subject) || agrees(&claim.expected))
}
