//! Calls and errors that go by the same names in most languages.

use crate::engine::chain::root;
use crate::engine::language::{Behaviour, ErrorClass};
use crate::engine::syntax::Kind;
use crate::engine::term::{Link, Term};

pub(crate) fn behaviour(callee: &Term, arguments: &[Term]) -> Option<Behaviour> {
    let start = root(callee);
    Some(match (callee.last_name(), arguments) {
        _ if matches!(start.text.as_str(), "print" | "println" | "console") => Behaviour::Prints,
        ("log", _) if start.link == Link::Harness => Behaviour::Prints,
        ("exit" | "_exit", _) => Behaviour::Exits,
        ("then" | "spawn" | "setTimeout", _) => Behaviour::Defers,
        ("catch", _) => Behaviour::Catches { passed_on_by: &["done", "reject", "fail"] },
        ("append", _) => Behaviour::Appends,
        ("expect", [only]) if only.kind == Kind::Function => Behaviour::AwaitsMatcher,
        _ => return None,
    })
}

pub(crate) fn error_class(name: &str) -> Option<ErrorClass> {
    match name {
        _ if name.starts_with("Assertion") => Some(ErrorClass::Failure),
        "Error" => Some(ErrorClass::AboveFailure),
        _ => None,
    }
}

/// A call of a mocking library that names `function` as what it replaces.
pub(crate) fn replaces(call: &Term, function: &Term) -> bool {
    matches!(call.last_name(), "setattr" | "patch" | "object" | "stub" | "replace" | "method")
        && call.arguments().iter().take(2).any(|it| it.names(function.last_name()))
        && !call.parts().any(|it| it.is(Kind::Keyword, "wraps"))
}
