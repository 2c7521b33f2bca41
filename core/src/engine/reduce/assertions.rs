//! Assertions, expected errors, and the handlers that can swallow a failure.

use super::Reducer;
use super::flow::Reach;
use super::trace::Event;
use crate::engine::claim::{Claim, Relation};
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Language, Node, Span};
use crate::engine::term::{Link, Term, option, positional};
use crate::engine::vocabulary::assertions::{Meaning, meaning};
use crate::engine::vocabulary::{chains, root};
use crate::prelude::*;

impl<'a> Reducer<'a> {
    pub(super) fn assertion(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        span: Span,
    ) -> Option<Term> {
        let name = callee.last_name();
        let is_context =
            ["raises", "warns", "assertRaises", "assertRaisesRegex", "assertWarns"].contains(&name);
        if is_context
            && !arguments.iter().any(|it| it.kind == Kind::Function)
            && positional(arguments).len() < 2 + usize::from(name.ends_with("Regex"))
        {
            return None;
        }
        // A function that is expected to throw is run; any other is summed up first.
        let lowered = name.to_ascii_lowercase();
        let runs_action =
            ["throw", "raises", "reject", "panics"].iter().any(|word| lowered.contains(word))
                || root(callee).text == "assertThatThrownBy";
        let call = Term::call(callee.clone(), arguments);
        let is_assertion = chains::meaning(self.language, &call).is_some()
            || meaning(self.language, callee, arguments).is_some();
        if !is_assertion {
            return None;
        }
        let call = if runs_action { call } else { self.seal(&call) };
        if let Some(rest) = self.chained_assertion(&call, span) {
            return Some(rest.linked(Link::Asserted));
        }
        let meaning = meaning(self.language, &call.callee(), call.arguments())?;
        if lowered.contains("reject") || lowered.contains("async") {
            self.trace.promise = Some(span);
        }
        Some(self.enact(meaning, span))
    }

    /// Gives what further links of the chain apply to.
    pub(super) fn chained_assertion(&mut self, chain: &Term, span: Span) -> Option<Term> {
        let chained = chains::meaning(self.language, chain)?;
        self.enact(chained.meaning, span);
        if chained.is_promise {
            self.trace.promise = Some(span);
        }
        Some(chained.rest)
    }

    fn enact(&mut self, meaning: Meaning, span: Span) -> Term {
        match meaning {
            Meaning::Asserts(claim) if claim.term.is_open => {
                let sealed = self.seal(&Term::list([claim.subject, claim.expected]));
                self.assert(Claim::about(Relation::Unknown, sealed), span);
            }
            Meaning::Asserts(claim) => self.assert(claim, span),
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
                return (if negated { subject } else { subject.thrown() }).linked(Link::Asserted);
            }
        }
        // testify says whether the assertion held, and the test goes on as if it did.
        if self.language == Language::Go { Term::boolean(true) } else { Term::nothing() }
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
        self.trace.take_last_step(start)
    }

    fn catches_failures(&self, classes: &[Term]) -> bool {
        let catches = |class: &Term| match class.last_name() {
            "" => {
                class.is_nothing()
                    || self.catches_failures(class.items().unwrap_or(&[Term::name("other")]))
            }
            "Exception" => self.language == Language::Python,
            name => {
                name.starts_with("Assertion")
                    || matches!(name, "BaseException" | "Throwable" | "Error")
            }
        };
        classes.is_empty() || classes.iter().any(catches)
    }

    pub(super) fn throw(&mut self, node: &'a Node) {
        let error = self.value(node.value());
        if matches!(
            error.last_name(),
            "SkipTest" | "Skipped" | "TestAbortedException" | "AssumptionViolatedException"
        ) {
            return self.exit(Reach::Test, Cause::Skip, Claim::constant(true), node.span);
        }
        let is_failure = error.last_name().starts_with("Assertion")
            || error.is_nothing()
            || error.is(Kind::Other, "error");
        if is_failure || (self.flow.callbacks == 0 && !self.flow.expects_error) {
            self.fail(node.span);
        } else {
            self.step(&Term::new(Kind::Throw, "throw", [error]), false, node.span);
        }
    }

    pub(super) fn attempt(&mut self, node: &'a Node) {
        let handlers = node.handlers();
        let (start, guards, failed_at) =
            (self.trace.events.len(), self.flow.guards.len(), self.flow.failed_at);
        let exits = self.flow.exits.len();
        // A `fail()` in the body says that it should have thrown, whatever `if` is around the `try`.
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
            true => self.trace.take_last_step(start),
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
            if !branch.always_fails && self.catches_failures(&classes) {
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

    /// `.catch(handler)` swallows the failures before it, unless the handler fails or passes them on.
    pub(super) fn catch_rejection(&mut self, start: usize, handler: &Term, span: Span) {
        let Some(function) = self.function(handler) else { return };
        let passes_on = |node: &Node| {
            matches!(node.kind, Kind::Throw)
                || matches!(node.text.as_str(), "done" | "reject" | "fail")
        };
        if !function.node.descendants().any(passes_on) {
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
        match manager.last_name() {
            // `warns(None)` only records.
            "warns" if manager.arguments().first().is_some_and(Term::is_null) => inside(self),
            name @ ("raises" | "warns" | "assertRaises" | "assertRaisesRegex" | "assertWarns") => {
                let given = positional(manager.arguments());
                let class = given.first().cloned().unwrap_or_else(Term::nothing);
                let message = option(manager.arguments(), "match").or(given.get(1).cloned());
                let is_warning = name.ends_with("arns");
                let subject = self
                    .run_expecting_error(inside, (!is_warning).then_some(&class), node.span)
                    .unwrap_or_else(Term::nothing);
                self.bind(item.value(), subject.thrown(), false);
                let message = message.unwrap_or_else(Term::nothing);
                self.assert(Claim::throws(subject.clone(), class, message), node.span);
                // One step may both warn and raise, so the `with` around this one needs it too.
                if self.flow.expects_error && !subject.is_nothing() {
                    self.step(&subject, false, node.span);
                }
            }
            "subTest" | "nullcontext" => inside(self),
            name => {
                let start = self.trace.events.len();
                self.discard(&manager, item);
                self.bind(item.value(), manager.clone(), false);
                inside(self);
                if name == "suppress" && self.catches_failures(manager.arguments()) {
                    let guard = self.guard(Cause::Swallowed, Claim::constant(false), node.span);
                    self.trace.guard_since(start, &guard);
                }
            }
        }
    }
}
