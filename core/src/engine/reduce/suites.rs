//! Tests that a file declares by calls, such as `describe` and `it`.

use super::Reducer;
use super::declarations::namespace;
use super::flow::Reach;
use super::functions::harness;
use super::run::{Body, TestPlan};
use super::scopes::ScopeId;
use super::trace::Event;
use super::wrappers::WRAPPED;
use crate::engine::claim::Claim;
use crate::engine::language::{Block, CallSite, Declaration, Skip};
use crate::engine::model::{Cause, Guard};
use crate::engine::syntax::{Kind, Span};
use crate::engine::term::Term;
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Suites {
    /// The `describe` blocks being run, outermost first. The file itself is the first.
    open: Vec<Suite>,
    /// The tests declared so far. Each suite adds its hooks and steps to them as it closes.
    pub(super) plans: Vec<TestPlan>,
    /// Holds the members of the suite, class or file that is being declared: see [`super::members`].
    pub(super) scope: ScopeId,
}

#[derive(Default)]
struct Suite {
    set_up: Vec<Term>,
    tear_down: Vec<Term>,
    first_plan: usize,
}

impl Reducer<'_> {
    pub(super) fn open_suite(&mut self) {
        self.suites.open.push(Suite { first_plan: self.suites.plans.len(), ..Suite::default() });
    }

    /// Gives the tests of the innermost suite its hooks, and the `events` and skips of its body.
    pub(super) fn close_suite(
        &mut self,
        events: &[Event],
        exits: usize,
        mut finish: impl FnMut(&mut TestPlan),
    ) {
        let suite = self.suites.open.pop().unwrap_or_default();
        let skips: Vec<_> = self
            .flow
            .exits
            .iter()
            .skip(exits)
            .filter(|(reach, _)| *reach == Reach::Test)
            .map(|(_, it)| it.clone())
            .collect();
        let shared: Vec<_> = Self::shared(events).collect();
        let count = self.suites.plans.len().saturating_sub(suite.first_plan);
        if self.spend(count * (shared.len() + suite.set_up.len())) {
            for plan in self.suites.plans.iter_mut().skip(suite.first_plan) {
                plan.shared.splice(..0, shared.iter().cloned());
                plan.set_up.splice(..0, suite.set_up.iter().cloned());
                plan.tear_down.extend(suite.tear_down.iter().cloned());
                plan.guards.extend(skips.iter().cloned());
                finish(plan);
            }
        }
        self.flow.land(exits, Reach::Test);
    }

    /// Follows a call that declares a test, a suite, a hook or a time limit.
    pub(super) fn declaring_call(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        span: Span,
    ) -> Option<Term> {
        let declaration = self.language.blocks()?.declaration(&CallSite {
            callee,
            arguments,
            is_in_test: self.running.is_some(),
            is_in_callback: self.flow.callbacks > 0,
            is_wrapped: arguments.last().is_some_and(|it| it.is(Kind::Other, WRAPPED)),
            edition: self.library.edition,
            code_of: &|term| self.function(term).map(|function| function.node),
        })?;
        match declaration {
            Declaration::Test(block) => return Some(self.declare_test(block, span)),
            Declaration::Suite(block) => return Some(self.declare_suite(&block, span)),
            Declaration::SetUp(hook) => self.suites.open.last_mut()?.set_up.push(hook),
            Declaration::TearDown(hook) => self.suites.open.last_mut()?.tear_down.push(hook),
            Declaration::Mixin(module) => self.mix_in(&module)?,
            Declaration::TimeLimit(limit) => self.limit_time("", limit, span),
            Declaration::TimeLimitOfLast(limit) => {
                self.limit_time("", limit, span);
                if let Some(plan) = self.suites.plans.last_mut() {
                    plan.shared.extend(self.trace.events.pop());
                }
            }
            Declaration::Partial(rest) => return Some(rest),
            Declaration::Conditional { condition, declarer } => {
                let guard = self.guard(Cause::Skip, Claim::of(&condition), span);
                return Some(self.guarded(guard, |it| it.opaque_call(&declarer, arguments, span)));
            }
        }
        Some(Term::nothing())
    }

    pub(super) fn skip_guards(&mut self, skips: &[Skip], span: Span) -> Vec<Guard> {
        let guard = |Skip { cause, condition, when }: &Skip| {
            let holds = Claim::of(&self.seal(condition)).negate_if(*when);
            self.guard(*cause, holds, span)
        };
        skips.iter().map(guard).collect()
    }

    fn keep_options(&mut self, options: &[Term]) {
        let closed = options.iter().filter(|it| !it.is_open);
        self.trace.events.extend(closed.map(|it| Event::Aside(Term::name(&it.id.to_string()))));
    }

    fn declare_test(&mut self, block: Block, span: Span) -> Term {
        let Block { title, skips, is_focused, limit, rows, body, inputs, unread } = block;
        let (mut guards, focus) =
            (self.skip_guards(&skips, span), is_focused.then(|| self.place(span)));
        guards.extend(self.declaration_guards());
        let start = self.trace.events.len();
        limit.into_iter().for_each(|limit| self.limit_time("", limit, span));
        self.keep_options(&unread);
        let mut function = body.unwrap_or_else(Term::nothing);
        while function.is(Kind::Other, WRAPPED) {
            let [wrapper, inner] = function.unpack();
            self.step(&wrapper, false, span);
            function = inner;
        }
        let mut plan = TestPlan::new(title, self.place(span), self.defining_scope());
        (plan.guards, plan.focus, plan.row) =
            (guards, focus.map(|it| (it, 0)), self.trace.row.clone());
        plan.shared = self.trace.events.split_off(start);
        plan.body = Body::Callback { function, rows, inputs };
        self.suites.plans.push(plan);
        Term::name(Declaration::RESULT)
    }

    fn declare_suite(&mut self, block: &Block, span: Span) -> Term {
        let Block { title, skips, is_focused, limit, rows, body, .. } = block;
        let (guards, focus) = (self.skip_guards(skips, span), is_focused.then(|| self.place(span)));
        let Some(body) = body else { return Term::name(Declaration::RESULT) };
        let run = |reducer: &mut Self, arguments: &[Term]| {
            let (start, exits) = (reducer.trace.events.len(), reducer.flow.exits.len());
            reducer.open_suite();
            limit.iter().for_each(|&limit| reducer.limit_time("", limit, span));
            reducer.keep_options(&block.unread);
            let context = reducer.scopes.open(None);
            let arguments = [arguments, &[namespace(context)]].concat();
            reducer.in_subsuite(|it| it.apply(body, &arguments, span));
            let events = reducer.trace.events.split_off(start);
            reducer.close_suite(&events, exits, |plan| {
                plan.suites.insert(0, title.clone());
                plan.guards.extend(guards.iter().cloned());
                plan.focus = plan.focus.take().or(focus.clone().map(|it| (it, plan.suites.len())));
            });
            reducer
                .trace
                .events
                .extend(events.into_iter().filter(|it| matches!(it, Event::Assertion(_))));
        };
        match rows {
            Some((rows, spreads)) => self
                .repeat(rows, span, |reducer, _, row| run(reducer, &row_arguments(row, *spreads))),
            None => run(self, &[]),
        }
        Term::name(Declaration::RESULT)
    }
}

pub(super) fn row_arguments(row: Term, spreads: bool) -> Vec<Term> {
    match row.items().filter(|_| spreads) {
        Some(items) => [items, &[harness()]].concat(),
        None => vec![row, harness()],
    }
}
