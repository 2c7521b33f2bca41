//! The conditions under which the current statement is reached.

use super::Reducer;
use super::scopes::Write;
use crate::engine::Edition;
use crate::engine::claim::Claim;
use crate::engine::model::{Cause, Guard};
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Identity, Term};
use crate::prelude::*;

/// How far a jump reaches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Iteration,
    Loop,
    Function,
    Test,
}

#[derive(Default)]
pub(super) struct Flow {
    /// One for each enclosing construct, outermost first.
    pub(super) guards: Vec<Guard>,
    /// One for each jump that may have been taken, until it lands.
    pub(super) exits: Vec<(Reach, Guard)>,
    /// How many guards were in force at the latest failure. A `return` right after `fail()` skips
    /// nothing that matters, since the test has failed already.
    pub(super) failed_at: Option<usize>,
    /// How many callbacks are being summed up, one inside the other.
    pub(super) callbacks: usize,
    /// An error is wanted here, so `throw` is no failure.
    pub(super) expects_error: bool,
    /// The spelling of the enclosing constructs and calls.
    pub(super) spelling: Identity,
}

impl Flow {
    pub(super) fn in_force(&self) -> Vec<Guard> {
        let all = self.guards.iter().chain(self.exits.iter().map(|(_, guard)| guard));
        let parts = |guard: &Guard| {
            let (cause, place) = (guard.cause, guard.place.clone());
            guard.holds.clone().conjuncts().into_iter().map(move |holds| Guard {
                cause,
                holds,
                place: place.clone(),
            })
        };
        all.filter(|guard| guard.holds.truth() != Some(true)).flat_map(parts).collect()
    }

    /// The conditions from the guard at `from` inwards, together.
    pub(super) fn condition(&self, from: usize) -> Claim {
        let own = self.guards.iter().skip(from).filter(|guard| !guard.is_skip());
        Claim::all(own.map(|guard| guard.holds.clone()))
    }

    /// Ends the jumps made since there were `from`, if they reach no further than `reach`.
    pub(super) fn land(&mut self, from: usize, reach: Reach) {
        let later = self.exits.split_off(from.min(self.exits.len()));
        self.exits.extend(later.into_iter().filter(|(own, _)| *own > reach));
    }
}

/// What a branch left behind.
pub(super) struct Branch {
    pub(super) value: Term,
    pub(super) always_fails: bool,
    taken: Claim,
    is_loop: bool,
    writes: Vec<Write>,
}

impl<'a> Reducer<'a> {
    pub(super) fn guard(&self, cause: Cause, holds: Claim, span: Span) -> Guard {
        Guard { cause, holds, place: self.place(span) }
    }

    /// A jump, taken here if `when` holds.
    pub(super) fn exit(&mut self, reach: Reach, cause: Cause, when: Claim, span: Span) {
        if self.flow.failed_at == Some(self.flow.guards.len()) {
            return;
        }
        let from = if reach == Reach::Test { 0 } else { self.frame.guards };
        // A skip that follows a `return` is reached only if that was not taken.
        let counts = |(own, _): &&(Reach, Guard)| {
            *own < Reach::Test && reach == Reach::Test && self.is_since(Edition::Second)
        };
        let passed = self.flow.exits.iter().filter(counts).map(|(_, guard)| guard.holds.clone());
        let taken = Claim::all([self.flow.condition(from), when].into_iter().chain(passed));
        if taken.truth() != Some(false) {
            let guard = self.guard(cause, taken.not(), span);
            self.flow.exits.push((reach, guard));
        }
    }

    /// Does `work` under a guard. What it assigns is held back until [`Self::merge`].
    pub(super) fn branch(&mut self, guard: Guard, work: impl FnOnce(&mut Self) -> Term) -> Branch {
        let (taken, checkpoint) = (guard.holds.clone(), self.scopes.checkpoint());
        let is_loop = guard.cause == Cause::Loop;
        self.flow.guards.push(guard);
        let failed_at = self.flow.failed_at.take();
        let value = work(self);
        let always_fails = self.flow.failed_at == Some(self.flow.guards.len());
        self.flow.failed_at = failed_at;
        self.flow.guards.pop();
        Branch { value, always_fails, taken, is_loop, writes: self.scopes.undo(checkpoint) }
    }

    pub(super) fn merge(&mut self, branch: Branch) -> Term {
        let is_sure = branch.taken.truth();
        // Inside a loop, a variable stands for the value of any round. After it, only the last is left.
        let keeps_last =
            branch.is_loop && !self.semantics.blocks_have_scope && self.is_since(Edition::Second);
        for Write { scope, name, value } in branch.writes {
            let earlier = self.scopes.get(scope).values.get(&name).cloned();
            let value = match (value, earlier) {
                (Some(value), None) if keeps_last && !value.is_open && !value.is_literal => {
                    Term::other("last", [value])
                }
                (Some(value), None) => value,
                (None, _) => continue,
                _ if is_sure == Some(false) || branch.always_fails => continue,
                (Some(value), Some(earlier)) if is_sure.is_none() && value != earlier => {
                    Term::new(Kind::If, "", [branch.taken.term.clone(), value, earlier])
                }
                (Some(value), _) => value,
            };
            self.scopes.set(scope, &name, value);
        }
        branch.value
    }

    pub(super) fn guarded(&mut self, guard: Guard, work: impl FnOnce(&mut Self) -> Term) -> Term {
        let branch = self.branch(guard, work);
        self.merge(branch)
    }

    /// Follows every branch, dead ones too: an assertion there is unreachable, not gone.
    pub(super) fn conditional(
        &mut self,
        node: &'a Node,
        mut arm: impl FnMut(&mut Self, &'a Node) -> Term,
    ) -> Term {
        let outer = self.flow.guards.len();
        let (mut branches, mut passed) = (Vec::new(), Claim::constant(true));
        for pair in node.children.chunks(2) {
            let (taken, body) = match pair {
                [condition, body] => (self.condition(condition), body),
                // An `else` is the opposite of the condition before it.
                [otherwise] if !otherwise.is_absent() => {
                    let last = self.flow.guards.pop_if(|_| !branches.is_empty());
                    (last.map_or(Claim::constant(true), |guard| guard.holds), otherwise)
                }
                _ => break,
            };
            // A `switch` has no `if` of its own to point at.
            let span = if node.span.end == 0 { body.span } else { node.span };
            let guard = self.guard(Cause::Condition, taken.clone(), span);
            let mut branch = self.branch(guard, |reducer| arm(reducer, body));
            // After `if bad { fail() }`, the rest of the test is not conditional on `!bad`.
            let rest =
                if branch.always_fails { Claim::constant(true) } else { taken.clone().not() };
            self.flow.guards.push(self.guard(Cause::Condition, rest, span));
            self.spend(self.flow.guards.len());
            branch.taken =
                if passed.truth() == Some(false) { passed.clone() } else { taken.clone() };
            if taken.truth() == Some(true) {
                passed = Claim::constant(false);
            }
            branches.push(branch);
        }
        self.flow.guards.truncate(outer);
        let mut parts = Vec::new();
        for branch in branches.into_iter().rev() {
            let (taken, counts) = (branch.taken.clone(), !branch.always_fails);
            let value = self.merge(branch);
            if counts && taken.truth() != Some(false) {
                parts.extend([value, taken.term]);
            }
        }
        parts.reverse();
        either(parts)
    }

    pub(super) fn condition(&mut self, node: &'a Node) -> Claim {
        let value = self.value(node);
        Claim::of(&self.seal(&value))
    }
}

/// One value out of `[condition, value, condition, value…]`.
pub(super) fn either(parts: Vec<Term>) -> Term {
    let mut values = parts.iter().skip(1).step_by(2);
    match values.next() {
        None => Term::nothing(),
        Some(first) if values.all(|value| value == first) => first.clone(),
        Some(_) => Term::new(Kind::If, "", parts),
    }
}
