//! Tests whose function is wrapped, as in `it("…", fakeAsync(() => …))`.

use super::Reducer;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::Term;
use crate::prelude::*;

/// Labels `[the call of a library's wrapper, what it wraps]`.
pub(super) const WRAPPED: &str = "wrapped";

impl<'a> Reducer<'a> {
    /// The arguments of a call. Where it declares a test, a wrapped function is kept whole, and not
    /// summed up as a callback, since it is still the test's body.
    pub(super) fn call_arguments(&mut self, callee: &Term, nodes: &'a [Node]) -> Vec<Term> {
        let declares = self.running.is_none()
            && self.language.blocks().is_some_and(|blocks| blocks.takes_body(callee));
        match nodes.split_last().filter(|(_, others)| declares && !others.is_empty()) {
            Some((last, others)) => [self.values(others), vec![self.unwrapped(last)]].concat(),
            None => self.values(nodes),
        }
    }

    fn unwrapped(&mut self, node: &'a Node) -> Term {
        let innermost = core::iter::successors(Some(node), |call| {
            call.arguments().last().filter(|_| call.kind == Kind::Call)
        });
        let (Kind::Call, Some(Kind::Function), Some((inner, others))) =
            (node.kind, innermost.last().map(|it| it.kind), node.arguments().split_last())
        else {
            return self.value(node);
        };
        let wrapper = self.value(node.callee());
        let (others, inner) = (self.values(others), self.deeper(|it| it.unwrapped(inner)));
        match (wrapper.kind, inner.kind) {
            (Kind::Function, Kind::Function) => {
                self.apply(&wrapper, &[others, vec![inner]].concat(), node.span)
            }
            _ => Term::other(WRAPPED, [Term::call(wrapper, &others), inner]),
        }
    }
}
