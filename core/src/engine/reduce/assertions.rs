//! Assertions, expected errors, and the handlers that can swallow a failure.

use super::Reducer;
use super::flow::Reach;
use super::trace::Event;
use crate::engine::Edition;
use crate::engine::chain::segments;
use crate::engine::claim::{Claim, Relation};
use crate::engine::idioms::names_skip;
use crate::engine::language::{Behaviour, ErrorClass, Gives, Manager, Meaning, Reading};
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Link, Term};
use crate::prelude::*;

impl<'a> Reducer<'a> {
    pub(super) fn assertion(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        span: Span,
    ) -> Option<Term> {
        let call = Term::call(callee.clone(), arguments);
        let mut reading = self.language.assertion(&call)?;
        // A function that is expected to throw is run; any other is summed up first.
        if call.is_open && !reading.runs_action {
            let call = self.seal(&call);
            reading = self.language.assertion(&call)?;
        }
        let (start, options) =
            (self.trace.events.len(), self.unread_arguments(&call, &reading.meaning));
        let value = self.follow(reading, span);
        self.complete_assertion(start, &call, options, span);
        Some(value)
    }

    /// Does what an assertion says, and gives its value.
    pub(super) fn follow(&mut self, reading: Reading, span: Span) -> Term {
        let promise = reading.is_promise.then_some(span);
        if let Gives::Rest(rest) = reading.gives {
            self.enact(reading.meaning, span);
            self.trace.promise = promise.or(self.trace.promise);
            return rest.linked(Link::Asserted);
        }
        self.trace.promise = promise.or(self.trace.promise);
        // The test goes on as if the assertion held.
        let held = || {
            if matches!(reading.gives, Gives::Truth) {
                Term::boolean(true)
            } else {
                Term::nothing()
            }
        };
        self.enact(reading.meaning, span).unwrap_or_else(held)
    }

    /// Gives the error, or the result, of an action that it ran.
    fn enact(&mut self, meaning: Meaning, span: Span) -> Option<Term> {
        match meaning {
            Meaning::Asserts(claim) if claim.term.is_open => {
                let sealed = self.seal(&Term::list([claim.subject, claim.expected]));
                self.assert(Claim::about(Relation::Unknown, sealed), span);
            }
            Meaning::Asserts(claim) => self.assert(claim, span),
            Meaning::Satisfies { subject, predicate, holds } => {
                let result = self.apply(&predicate, &[subject], span);
                // One that gives nothing has asserted for itself.
                if !result.is_nothing() {
                    let claim = holds(&self.seal(&result));
                    self.assert(claim, span);
                }
            }
            Meaning::Fails => self.fail(span),
            Meaning::Assumes(holds) => self.exit(Reach::Test, Cause::Skip, holds.not(), span),
            Meaning::Throws { action, class, message, negated } => {
                let (class, message) = (self.seal(&class), self.seal(&message));
                let run = |reducer: &mut Self| reducer.run_action(&action, span);
                let subject = self.run_expecting_error(run, (!negated).then_some(&class), span);
                let is_run = action.kind == Kind::Function;
                let subject = subject
                    .unwrap_or_else(|| if is_run { Term::nothing() } else { self.seal(&action) });
                self.assert(
                    Claim::throws(subject.clone(), class, message).negate_if(negated),
                    span,
                );
                let outcome = if negated { subject } else { subject.thrown() };
                return Some(outcome.linked(Link::Asserted));
            }
        }
        None
    }

    /// Runs code from which an error of `class` is caught, and gives its last step.
    fn run_expecting_error(
        &mut self,
        work: impl FnOnce(&mut Self),
        class: Option<&Term>,
        span: Span,
    ) -> Option<Term> {
        let start = self.trace.events.len();
        let expected = core::mem::replace(&mut self.flow.expects_error, true);
        work(self);
        self.flow.expects_error = expected;
        if class.is_some_and(|class| self.catches_failures(core::slice::from_ref(class))) {
            let guard = self.guard(Cause::Swallowed, Claim::constant(false), span);
            self.trace.guard_since(start, &guard);
        }
        let (at, step) = self.trace.take_last_step(start)?;
        if class.is_some() && self.is_since(Edition::Second) {
            let goes_on = Claim::throws(step.clone(), Term::nothing(), Term::nothing()).not();
            let guard = self.guard(Cause::EarlyExit, goes_on, span);
            self.trace.guard_since(at, &guard);
        }
        Some(step)
    }

    fn catches_failures(&self, classes: &[Term]) -> bool {
        let catches = |class: &Term| match class.last_name() {
            "" => {
                class.is_nothing()
                    || self.catches_failures(class.items().unwrap_or(&[Term::name("other")]))
            }
            name => matches!(
                self.language.error_class(name),
                Some(ErrorClass::Failure | ErrorClass::AboveFailure)
            ),
        };
        classes.is_empty() || classes.iter().any(catches)
    }

    pub(super) fn throw(&mut self, node: &'a Node) {
        let error = self.value(node.value());
        let class = self.language.error_class(error.last_name());
        let escapes = self.flow.callbacks == 0 && !self.flow.expects_error;
        if class == Some(ErrorClass::Skip)
            || (escapes && self.is_since(Edition::Second) && self.is_skip_error(&error))
        {
            return self.exit(Reach::Test, Cause::Skip, Claim::constant(true), node.span);
        }
        let is_failure = class == Some(ErrorClass::Failure)
            || error.is_nothing()
            || error.is(Kind::Other, "error");
        if is_failure {
            self.fail(node.span);
        } else if escapes {
            // A helper may throw only because it was misused, which asserts nothing.
            self.end_in_error(node.span, false);
            // A runner may take an unknown error for something else than a failure.
            if self.flow.in_force().is_empty() {
                self.trace.events.push(Event::Aside(Term::name("throw")));
            }
        } else {
            self.step(&Term::new(Kind::Throw, "throw", [error]), false, node.span);
        }
    }

    /// Whether an error's class, or one that it extends, is named for skipping.
    fn is_skip_error(&self, error: &Term) -> bool {
        let class = if error.kind == Kind::Call { error.callee() } else { error.clone() };
        let family = match error.link {
            Link::Namespace(scope) | Link::Instance(scope) => self.scopes.family(scope),
            _ => Vec::new(),
        };
        let bases = family.iter().flat_map(|&it| &self.scopes.get(it).bases);
        bases.chain([&class]).flat_map(segments).any(|link| {
            names_skip(link.name) || self.language.error_class(link.name) == Some(ErrorClass::Skip)
        })
    }

    pub(super) fn attempt(&mut self, node: &'a Node) {
        let handlers = node.handlers();
        let (start, guards, failed_at) =
            (self.trace.events.len(), self.flow.guards.len(), self.flow.failed_at);
        let exits = self.flow.exits.len();
        // In `try { f(); fail() }`, the `fail()` says that `f` must throw. This guard keeps it from
        // being read as the failing branch of an `if` around the `try`.
        self.flow.guards.push(self.guard(Cause::Loop, Claim::constant(true), node.span));
        self.run(node.body());
        self.run(node.otherwise());
        self.flow.guards.truncate(guards);
        self.flow.failed_at = failed_at;
        let is_failure = |event: &mut Event| matches!(event, Event::Assertion(it) if it.claim.truth() == Some(false));
        let must_throw = self.trace.events.len() > start
            && !handlers.is_empty()
            && self.trace.events.pop_if(is_failure).is_some();
        let subject = match must_throw {
            true => self.trace.take_last_step(start).map(|(_, step)| step),
            false => self.trace.since(start).iter().rev().find_map(|event| self.trace.step(event)),
        };
        let (subject, end) = (subject.unwrap_or_else(Term::nothing), self.trace.events.len());
        // A skip that follows a step is passed over if that step throws.
        if !handlers.is_empty() && !subject.is_nothing() {
            let skips = self.flow.exits.iter_mut().skip(exits).map(|(_, guard)| guard);
            for skip in skips.filter(|it| it.is_skip() && it.never_holds()) {
                skip.holds = Claim::throws(subject.clone(), Term::nothing(), Term::nothing());
            }
        }
        for (at, handler) in handlers.iter().enumerate() {
            let classes: Vec<_> =
                self.values(handler.caught()).iter().map(|it| self.seal(it)).collect();
            let class = match classes.as_slice() {
                [] => Term::nothing(),
                [only] => only.clone(),
                several => Term::list(several),
            };
            let threw = Claim::throws(subject.clone(), class, Term::nothing());
            let is_expected = must_throw && at == 0;
            if is_expected {
                self.assert(threw.clone(), node.span);
            }
            let guard = self.guard(
                Cause::Condition,
                if is_expected { Claim::constant(true) } else { threw },
                node.span,
            );
            let branch = self.branch(guard, |reducer| {
                reducer.scoped(|reducer| {
                    reducer.bind(handler.target(), subject.thrown(), false);
                    reducer.run(handler.body());
                });
                Term::nothing()
            });
            if !branch.always_fails && !self.hands_on(handler) && self.catches_failures(&classes) {
                let later = self.trace.events.split_off(end);
                let guard = self.guard(Cause::Swallowed, Claim::constant(false), node.span);
                self.trace.guard_since(start, &guard);
                self.trace.events.extend(later);
            }
            self.merge(branch);
        }
        // A `return` in `finally` drops the error on its way out.
        if node.finally().children.iter().any(|it| it.kind == Kind::Return) {
            let guard = self.guard(Cause::Swallowed, Claim::constant(false), node.span);
            self.trace.guard_since(start, &guard);
        }
        self.run(node.finally());
    }

    /// Whether a handler gives its error to something that fails the test, as `reject(error)` does.
    fn hands_on(&self, handler: &Node) -> bool {
        let catch = Term::new(Kind::Member, "catch", [Term::nothing()]);
        let Some(Behaviour::Catches { passed_on_by }) = self.language.behaviour(&catch, &[]) else {
            return false;
        };
        let hands_on = |step: &Node| {
            passed_on_by.contains(&&*step.callee().text)
                && step.argument(0).is_named(&handler.target().text)
        };
        self.is_since(Edition::Second) && handler.body().children.iter().any(hands_on)
    }

    /// `.catch(handler)` swallows the failures before it, unless the handler fails or passes them on.
    pub(super) fn catch_rejection(
        &mut self,
        start: usize,
        handler: &Term,
        passed_on_by: &[&str],
        span: Span,
    ) {
        let passes_on =
            |node: &Node| node.kind == Kind::Throw || passed_on_by.contains(&node.text.as_str());
        let swallows = match self.function(handler) {
            Some(function) => !function.node.descendants().any(passes_on),
            None => matches!(self.language.behaviour(handler, &[]), Some(Behaviour::Prints)),
        };
        if swallows {
            let guard = self.guard(Cause::Swallowed, Claim::constant(false), span);
            self.trace.guard_since(start, &guard);
        }
    }

    /// Runs the body of a `with` inside each of `managers`.
    pub(super) fn with(&mut self, managers: &'a [Node], node: &'a Node) {
        let Some((item, rest)) = managers.split_first() else { return self.run(node.body()) };
        let manager = self.value(item.key());
        let manager = self.seal(&manager);
        let inside = |reducer: &mut Self| {
            reducer.deeper(|reducer| {
                reducer.with(rest, node);
                Term::nothing()
            });
        };
        match self.language.manager(&manager) {
            Some(Manager::Expects { class, message, is_warning }) => {
                let subject = self
                    .run_expecting_error(inside, (!is_warning).then_some(&class), node.span)
                    .unwrap_or_else(Term::nothing);
                self.bind(item.value(), subject.thrown(), false);
                self.assert(Claim::throws(subject.clone(), class, message), node.span);
                // One step may both warn and raise, so the `with` around this one needs it too.
                if self.flow.expects_error && !subject.is_nothing() {
                    self.step(&subject, false, node.span);
                }
            }
            Some(Manager::Transparent) => inside(self),
            other => {
                let start = self.trace.events.len();
                self.discard(&manager, item);
                self.bind(item.value(), manager.clone(), false);
                self.spelled_as(manager.id, inside);
                if matches!(other, Some(Manager::Suppresses))
                    && self.catches_failures(manager.arguments())
                {
                    let guard = self.guard(Cause::Swallowed, Claim::constant(false), node.span);
                    self.trace.guard_since(start, &guard);
                }
            }
        }
    }
}
