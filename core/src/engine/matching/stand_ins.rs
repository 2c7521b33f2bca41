//! Steps that put a mock in the place of the code under test.

use crate::engine::claim::{Claim, Relation};
use crate::engine::idioms::{CANNING, MOCKING};
use crate::engine::language::Language;
use crate::engine::model::Test;
use crate::engine::syntax::{Kind, has_word, words};
use crate::engine::term::{MAX_VISITS, Term, entry};
use crate::prelude::*;

/// Whether a mock still lets the function that `claim` is about run: it calls through, replaces only
/// a namesake, or is built from the real module and sets nothing else in that function's place.
pub(super) fn passes_subject_on(step: &Term, claim: &Claim) -> bool {
    let Some(function) = subject_function(claim) else { return false };
    let name = function.last_name();
    let is_real =
        |part: &Term| *part == function || (part.kind == Kind::Member && part.text == name);
    let keeps = |factory: &Term| {
        let own =
            factory.parts().find(|it| it.key().is(Kind::Text, name) || it.target().names(name));
        match own {
            Some(own) => own.value().parts().any(is_real),
            None => factory.parts().any(|it| {
                matches!(it.kind, Kind::Spread | Kind::Parameter)
                    || it.last_name().ends_with("Actual")
            }),
        }
    };
    let is_module = step.argument(0).kind != Kind::Text || !step.argument(0).names(name);
    step.last_name() == "callThrough"
        || has_other_owner(step, &function)
        || step.arguments().iter().skip(1).any(|it| match it.kind {
            Kind::Function => is_module && step.arguments().len() == 2 && keeps(it),
            Kind::Keyword => it.value() == function,
            _ => entry(it, "spy") == Some(Term::boolean(true)),
        })
}

fn subject_function(claim: &Claim) -> Option<Term> {
    let call = claim.subject.parts().find(|it| it.kind == Kind::Call && it.last_name() != "len");
    call.map(Term::callee).filter(|it| !it.last_name().is_empty())
}

/// A step that puts a stand-in in the place of the very function whose result `claim` is about.
pub(super) fn replaces_subject(language: &dyn Language, step: &Term, claim: &Claim) -> bool {
    let Some(function) = subject_function(claim) else { return false };
    step.parts().take(16).any(|part| match part.kind {
        Kind::Assign => part.target().names(function.last_name()),
        Kind::Call => language.replaces(part, &function),
        _ => false,
    })
}

/// Whether `step` replaces a namesake of `function` that belongs to something else.
fn has_other_owner(step: &Term, function: &Term) -> bool {
    let target = step.argument(0);
    let owner: Vec<_> = match target.as_text().and_then(|it| it.rsplit_once('.')) {
        Some((owner, name)) if name == function.last_name() => words(owner).collect(),
        _ if target.has_call || !step.argument(1).names(function.last_name()) => return false,
        _ => target.parts().flat_map(|it| words(&it.text).chain(words(it.origin()))).collect(),
    };
    let own: String = function.parts().flat_map(|it| [&it.text, " ", it.origin(), " "]).collect();
    let own = own.to_lowercase();
    let may_own = |word: &&str| {
        word.starts_with("test") || word.starts_with("__") || own.contains(&word.to_lowercase())
    };
    // A name that is not imported may come from anywhere.
    let is_placed = function.kind == Kind::Member || !function.origin().is_empty();
    is_placed && !owner.is_empty() && !owner.iter().any(may_own)
}

/// Whether `claim` says only what `test` itself told a mock to do, or did to one.
pub(crate) fn is_about_own_mock(test: &Test, claim: &Claim) -> bool {
    let language = test.place.source.language;
    let answer = match claim.relation {
        _ if claim.negated => return false,
        Relation::Truthy => Term::boolean(true),
        Relation::Matcher => return is_called_by_test(language, test, &claim.subject),
        relation if relation.is_equality() => claim.expected.clone(),
        _ => return false,
    };
    if claim.subject.kind != Kind::Call {
        return false;
    }
    let (call, function) = (&claim.subject, claim.subject.callee());
    let is_told = |step: &Term| {
        let is_in_its_place = language.replaces(step, &function) && !passes_subject_on(step, claim);
        match told_to_give(step, &answer) {
            Some(mock) => is_in_its_place || mock == function || mock.arguments().contains(call),
            None => false,
        }
    };
    told_to_give(&function, &answer).is_some() || test.steps.iter().any(is_told)
}

/// Whether `test` makes a mock, and touches nothing else.
pub(crate) fn has_only_mocks(test: &Test) -> bool {
    let (claims, text) = (test.assertions.iter().map(|it| &it.claim), test.place.text());
    let sides = claims.flat_map(|claim| match claim.relation {
        Relation::Matcher => [&claim.subject].into_iter().chain(claim.expected.arguments()),
        _ => [&claim.subject].into_iter().chain(core::slice::from_ref(&claim.expected)),
    });
    let (mut pending, mut has_mock) = (Vec::from_iter(sides.chain(&test.steps)), false);
    for _ in 0..MAX_VISITS {
        let Some(part) = pending.pop() else {
            // Loading a module runs its code.
            return has_mock && !["import", "require"].iter().any(|it| has_word(text, it));
        };
        match part.kind {
            Kind::Call if MOCKING.contains(&part.last_name()) => {
                has_mock |=
                    part.callee().kind == Kind::Member || part.last_name().ends_with("Mock");
                pending.extend(part.arguments());
            }
            _ if part.is_literal || part.is_nothing() => {}
            _ if part.children.is_empty() => return false,
            _ => pending.extend(&part.children),
        }
    }
    false
}

/// The mock, if `step` tells one to give `answer`.
fn told_to_give(step: &Term, answer: &Term) -> Option<Term> {
    let cans = |it: &Term| CANNING.contains(&it.text.as_str());
    match step.kind {
        Kind::Assign => {
            (cans(&step.target()) && step.value() == *answer).then(|| step.target().object())
        }
        Kind::Call if cans(&step.callee()) => {
            (step.argument(0) == *answer).then(|| step.receiver())
        }
        _ => {
            let mut named = step.arguments().iter().filter(|it| it.kind == Kind::Keyword);
            named.any(|it| cans(it) && it.value() == *answer).then(|| step.clone())
        }
    }
}

/// Whether `mock` stands in for a function that the test then calls itself, and is given its answer.
fn is_called_by_test(language: &dyn Language, test: &Test, mock: &Term) -> bool {
    let is_canned = mock.parts().any(|it| CANNING.contains(&it.text.as_str()));
    let subjects = test.assertions.iter().map(|it| &it.claim.subject);
    let mut calls = test.steps.iter().chain(subjects).filter(|it| it.kind == Kind::Call);
    is_canned && calls.any(|call| call != mock && language.replaces(mock, &call.callee()))
}
