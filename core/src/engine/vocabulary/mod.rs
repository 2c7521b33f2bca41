//! What the names of test frameworks mean. Nothing here keeps state.

pub(crate) mod assertions;
pub(crate) mod chains;
pub(crate) mod marks;

use super::syntax::Kind;
use super::term::{Link, Term};
use crate::prelude::*;

/// One name in `a.b(x).c`, with its arguments if it is called.
#[derive(Clone, Copy)]
pub(crate) struct Segment<'t> {
    pub(crate) name: &'t str,
    pub(crate) arguments: &'t [Term],
    /// The chain up to this name, and its call.
    pub(crate) term: &'t Term,
}

/// The names of a chain from left to right. Whatever it starts from, if no name, is nameless.
pub(crate) fn segments(term: &Term) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let mut rest = Some(term);
    while let Some(term) = rest {
        let mut named = term;
        let mut arguments: &[Term] = &[];
        while let (Kind::Call, Some(callee)) = (named.kind, named.children.first()) {
            (arguments, named) = (named.arguments(), callee);
        }
        let is_named = matches!(named.kind, Kind::Name | Kind::Member);
        segments.push(Segment { name: if is_named { &named.text } else { "" }, arguments, term });
        rest = named.children.first().filter(|_| named.kind == Kind::Member);
    }
    segments.reverse();
    segments
}

/// The leftmost term of a chain.
pub(crate) fn root(mut term: &Term) -> &Term {
    while let (Kind::Call | Kind::Member, Some(inner)) = (term.kind, term.children.first()) {
        term = inner;
    }
    term
}

/// A call that only prints or labels, and so has no bearing on a test's outcome.
pub(crate) fn is_inert(callee: &Term) -> bool {
    let (start, name) = (root(callee), callee.last_name());
    match start.text.as_str() {
        _ if start.link == Link::Harness => {
            matches!(name, "Log" | "Logf" | "Helper" | "Parallel" | "diagnostic" | "log")
        }
        "print" | "println" | "println!" | "print!" | "eprintln!" | "eprint!" | "dbg!"
        | "console" => true,
        "Print" | "Printf" | "Println" => true,
        "System" => name.starts_with("print"),
        _ => name == "printStackTrace",
    }
}

/// Methods that change the collection or text that they are called on.
pub(crate) fn is_mutation(name: &str) -> bool {
    const STARTS: &[&str] = &[
        "append", "push", "pop", "add", "insert", "remove", "clear", "extend", "update", "put",
        "set", "sort", "reverse", "shift", "unshift", "splice", "truncate", "retain", "drain",
        "dedup", "swap", "fill", "discard", "resize",
    ];
    STARTS.iter().any(|start| name.starts_with(start))
}

pub(crate) fn names_error(name: &str) -> bool {
    name.ends_with("Error") || name.ends_with("Exception")
}

/// The plainest names by which a script declares a test or a suite.
pub(crate) fn declares_tests(name: &str) -> bool {
    matches!(name, "test" | "it" | "describe")
}
