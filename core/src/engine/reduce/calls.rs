//! Calls: of helpers, of a framework, of built-ins, and of everything else.

use super::Reducer;
use super::details::ANY_TEST;
use super::flow::Reach;
use super::functions::harness;
use super::trace::Event;
use crate::engine::claim::Claim;
use crate::engine::fold;
use crate::engine::idioms::{self, is_mutation};
use crate::engine::language::{Behaviour, Overloads, Skip};
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Link, Term, option};
use crate::prelude::*;

impl<'a> Reducer<'a> {
    pub(super) fn call(&mut self, node: &'a Node) -> Term {
        let target = node.callee();
        if let Some(module) = self.language.required(node) {
            return self.require(module);
        }
        let start = self.trace.events.len();
        let receiver = (target.kind == Kind::Member).then(|| self.value(target.object()));
        let callee = self.callee(target, receiver.as_ref(), node.arguments().len());
        let arguments = self.call_arguments(&callee, node.arguments());
        if let Some(receiver) = receiver.filter(|_| callee.kind != Kind::Function) {
            if let Some(result) = self.method(node, &receiver, &arguments) {
                return result;
            }
            if let Some(handler) = arguments.first()
                && let Some(Behaviour::Catches { passed_on_by }) =
                    self.language.behaviour(&callee, &arguments)
            {
                self.catch_rejection(start, handler, passed_on_by, node.span);
            }
        }
        if callee.kind != Kind::Function && self.semantics.shares_arguments {
            node.arguments()
                .iter()
                .filter(|it| it.kind != Kind::Member)
                .for_each(|it| self.share(it));
        }
        if let Some(value) = self.lazy_fixture(&callee, node.span) {
            return value;
        }
        // Type arguments, which following the call would lose.
        let spelling = if callee.kind == Kind::Function { callee.own_spelling() } else { 0 };
        if spelling != 0 {
            self.note(ANY_TEST, spelling, node.span);
        }
        self.spelled_as(spelling, |it| it.apply(&callee, &arguments, node.span)).carrying(spelling)
    }

    fn callee(&mut self, target: &'a Node, receiver: Option<&Term>, count: usize) -> Term {
        let overload = format!("{}/{count}", target.text);
        match receiver {
            Some(receiver) => match receiver.link {
                Link::Namespace(class) | Link::Instance(class)
                    if self.scopes.member(class, &overload).is_some() =>
                {
                    self.member(receiver.clone(), &overload)
                }
                _ => self.member(receiver.clone(), &target.text),
            },
            None if self.semantics.overloads == Overloads::ByCount
                && let Some(method) = self.look_up(&overload) =>
            {
                method
            }
            None => self.value(target),
        }
    }

    /// Methods whose effect on a literal collection or text is known.
    fn method(&mut self, node: &'a Node, receiver: &Term, arguments: &[Term]) -> Option<Term> {
        let (name, owner) = (node.callee().text.as_str(), node.receiver());
        if let [callback] = arguments
            && let Some(result) = self.iterate(name, receiver, callback, node.span)
        {
            return Some(result);
        }
        let variable =
            self.scopes.find(self.frame.scope, &owner.text).filter(|_| owner.kind == Kind::Name);
        let is_written_out = matches!(receiver.kind, Kind::List | Kind::Map | Kind::Text);
        if is_mutation(name) && is_written_out {
            let is_sure = self.flow.callbacks == 0 && receiver.link != Link::Shared;
            match (variable, receiver.items(), name, arguments) {
                (Some((scope, _)), Some(items), "append" | "push", [item])
                    if is_sure && self.spend(items.len() / 8) =>
                {
                    self.scopes.set(
                        scope,
                        &owner.text,
                        Term::list([items, core::slice::from_ref(item)].concat()),
                    );
                    return Some(Term::nothing());
                }
                (Some((scope, _)), ..)
                    if is_sure && let Some(rest) = fold::shortened(receiver, name, arguments) =>
                {
                    self.scopes.set(scope, &owner.text, rest);
                }
                (Some(_), ..) => self.forget_value(&owner.text),
                _ => self.share(owner),
            }
            return None;
        }
        let is_static =
            receiver.kind == Kind::Name && receiver.text.starts_with(char::is_uppercase);
        match is_static && !arguments.is_empty() {
            true => idioms::builtin(&receiver.text, name, arguments),
            false if receiver.kind == Kind::Import => None,
            false => {
                idioms::builtin(".", name, &[core::slice::from_ref(receiver), arguments].concat())
            }
        }
    }

    /// A call of something that the test side does not define.
    pub(super) fn opaque_call(&mut self, callee: &Term, arguments: &[Term], span: Span) -> Term {
        let behaviour = self.language.behaviour(callee, arguments);
        if let Some(result) = self.framework_call(callee, arguments, behaviour.as_ref(), span) {
            return result;
        }
        let name = callee.last_name();
        let is_builtin = callee.kind == Kind::Name
            && (callee.origin().is_empty() || self.semantics.imports_builtins);
        match (name, arguments) {
            ("type", [object]) if is_builtin && self.is_own_object(object) => {
                return object.clone();
            }
            ("getattr", [object, name, ..])
                if is_builtin && self.is_own_object(object) && name.kind == Kind::Text =>
            {
                let found = self.member(object.clone(), &name.text);
                if found.object() != *object {
                    return found;
                }
            }
            _ => {}
        }
        if let Some(result) = is_builtin.then(|| idioms::builtin("", name, arguments)).flatten() {
            return result;
        }
        match (&behaviour, arguments) {
            (Some(Behaviour::Appends), [first, rest @ ..]) if let Some(items) = first.items() => {
                return Term::list([items, rest].concat());
            }
            (Some(Behaviour::Relabels), _) => return Term::name(name),
            (Some(Behaviour::AwaitsMatcher), _) => return Term::call(callee.clone(), arguments),
            _ => {}
        }
        self.note_timeout(callee, arguments, span);
        let start = self.trace.events.len();
        let sealed = self.seal(callee);
        let receiver = Term::call(
            sealed.clone(),
            &arguments.iter().filter(|it| it.is_literal).cloned().collect::<Vec<_>>(),
        );
        let arguments: Vec<_> = arguments.iter().map(|it| self.seal_for(it, &receiver)).collect();
        if matches!(behaviour, Some(Behaviour::Defers | Behaviour::Catches { .. })) {
            self.trace.promise = Some(span);
        }
        if matches!(behaviour, Some(Behaviour::Swallows)) {
            let guard = self.guard(Cause::Swallowed, Claim::constant(false), span);
            self.trace.guard_since(start, &guard);
        }
        let call = Term::call(sealed, &arguments);
        match callee.link {
            Link::Namespace(class) => call.linked(Link::Instance(class)),
            _ => call,
        }
    }

    fn framework_call(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        behaviour: Option<&Behaviour>,
        span: Span,
    ) -> Option<Term> {
        if matches!(behaviour, Some(Behaviour::Prints)) {
            let calls = arguments.iter().filter(|it| it.has_call && !it.is_open);
            self.trace.events.extend(calls.cloned().map(Event::Aside));
            return Some(Term::nothing());
        }
        if let Some(result) = self.declaring_call(callee, arguments, span) {
            return Some(result);
        }
        let body = arguments.last().filter(|last| last.kind == Kind::Function);
        match (behaviour, body) {
            (Some(Behaviour::Subtest(skips)), Some(body)) => {
                self.subtest(callee, arguments, body, skips, span);
            }
            (Some(Behaviour::RunsIf), Some(body)) => {
                let holds = Claim::of(&self.seal(arguments.first()?));
                self.guarded(self.guard(Cause::Condition, holds, span), |it| {
                    it.apply(body, &[], span)
                });
            }
            (Some(Behaviour::RunsAll), Some(_)) => {
                self.note_timeout(callee, arguments, span);
                for body in arguments.iter().filter(|it| it.kind == Kind::Function) {
                    self.run_action(body, span);
                }
            }
            (Some(Behaviour::Exits), _)
                if self.running.is_some()
                    && self.flow.callbacks == 0
                    && !self.flow.expects_error =>
            {
                self.exit(Reach::Test, Cause::EarlyExit, Claim::constant(true), span);
                return None;
            }
            // `done()`, and `done(error)`.
            _ if callee.link == Link::Harness => match arguments.first() {
                Some(error) if error.kind == Kind::Call || error.is(Kind::Other, "error") => {
                    self.fail(span)
                }
                Some(error)
                    if self.flow.guards.last().is_some_and(|it| it.holds.subject == *error) =>
                {
                    self.fail(span)
                }
                _ => self.note_callback(true),
            },
            _ => return self.assertion(callee, arguments, span),
        }
        Some(Term::nothing())
    }

    fn subtest(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        body: &Term,
        skips: &[Skip],
        span: Span,
    ) {
        let title =
            arguments.first().filter(|it| !it.is_open).cloned().unwrap_or_else(Term::nothing);
        let (exits, guards, failed_at) =
            (self.flow.exits.len(), self.flow.guards.len(), self.flow.failed_at);
        if self.conventions.reports_subtests {
            self.trace.subtests.add(None, &self.flow.in_force());
        }
        let skips = self.skip_guards(skips, span);
        self.flow.guards.extend(skips);
        let context = if callee.object().text == "self" { callee.object() } else { harness() };
        // Inside a table's loop, the row says all that the title does.
        let row = self.trace.row.take().unwrap_or(title);
        self.for_row(row.clone(), |reducer| {
            let result = reducer.apply(body, &[context], span);
            reducer.run_result(&result, span);
        });
        self.trace.row = Some(row).filter(|row| Some(row) != arguments.first());
        self.flow.guards.truncate(guards);
        self.flow.land(exits, Reach::Test);
        self.flow.failed_at = failed_at;
    }

    /// Runs a function that is given no arguments, or takes a call that was made already.
    pub(super) fn run_action(&mut self, action: &Term, span: Span) {
        let result = if action.kind == Kind::Function {
            self.apply(action, &[], span)
        } else {
            action.clone()
        };
        self.run_result(&result, span);
    }

    pub(super) fn run_result(&mut self, result: &Term, span: Span) {
        let mut node = Node::absent();
        node.span = span;
        self.discard(result, &node);
    }

    fn note_timeout(&mut self, callee: &Term, arguments: &[Term], span: Span) {
        let name = callee.last_name();
        let is_limit =
            (name.contains("Timeout") || name.contains("timeout")) && name != "setTimeout";
        let given = arguments.iter().filter(|_| is_limit).find_map(idioms::milliseconds);
        if let Some(limit) =
            given.or_else(|| option(arguments, "timeout").as_ref().and_then(idioms::milliseconds))
        {
            self.limit_time(name, limit, span);
        }
    }
}
