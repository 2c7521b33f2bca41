//! Steps that put a mock in the place of the code under test.

use crate::engine::claim::Claim;
use crate::engine::language::Language;
use crate::engine::syntax::{Kind, words};
use crate::engine::term::{Term, entry};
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
