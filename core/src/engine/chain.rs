//! Chains of names and calls, such as `a.b(x).c`.

use super::syntax::Kind;
use super::term::Term;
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
