//! Functions of the test side: following a call of one, and summing one up as a value.

use super::flow::{Reach, either};
use super::scopes::ScopeId;
use super::trace::Event;
use super::{Frame, Reducer};
use crate::engine::claim::{Claim, Relation};
use crate::engine::language::Receiver;
use crate::engine::library::File;
use crate::engine::model::{Cause, Guard, Place};
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Link, Term, option, positional};
use crate::prelude::*;

const MAX_CALL_DEPTH: usize = 24;

#[derive(Clone)]
pub(super) struct Function<'a> {
    pub(super) node: &'a Node,
    pub(super) file: &'a File,
    /// The scope that its body sees.
    pub(super) scope: ScopeId,
    pub(super) marks: Vec<(Term, Place)>,
    /// The conditions under which it is defined.
    pub(super) guards: Vec<Guard>,
    pub(super) is_used: bool,
}

impl<'a> Function<'a> {
    /// Without the type that it is a method of.
    pub(super) fn name(&self) -> &'a str {
        self.node.text.rsplit('.').next().unwrap_or_default()
    }

    pub(super) fn place(&self) -> Place {
        Place { source: self.file.parsed.source.clone(), span: self.node.span }
    }
}

pub(super) fn function_term(function: usize) -> Term {
    Term::leaf(Kind::Function, function.to_string()).linked(Link::Function(function))
}

pub(super) fn harness() -> Term {
    Term::name("t").linked(Link::Harness)
}

impl<'a> Reducer<'a> {
    pub(super) fn function(&self, term: &Term) -> Option<Function<'a>> {
        let Link::Function(function) = term.link else { return None };
        self.functions.get(function).cloned()
    }

    /// Calls a value: follows it if it is the test side's, and otherwise notes the call.
    pub(super) fn apply(&mut self, callee: &Term, arguments: &[Term], span: Span) -> Term {
        let Some(function) = self.function(callee) else {
            return self.opaque_call(callee, arguments, span);
        };
        if let Link::Function(number) = callee.link {
            self.functions.get_mut(number).into_iter().for_each(|it| it.is_used = true);
        }
        let is_recursive = self.calling.iter().any(|node| core::ptr::eq(*node, function.node));
        let body = function.node.body();
        if is_recursive || body.is_absent() || self.calling.len() >= MAX_CALL_DEPTH {
            self.is_cut_short |= self.calling.len() >= MAX_CALL_DEPTH;
            return Term::call(Term::name("itself"), arguments);
        }
        if !function.node.text.is_empty() && self.running.is_some() {
            self.trace.helpers.push((function.node.text.clone(), function.place()));
        }
        self.note_function(&function);
        let scope = self.scopes.open(Some(function.scope));
        let frame = Frame { guards: self.flow.guards.len(), ..Frame::new(function.file, scope) };
        let (exits, failed_at) = (self.flow.exits.len(), self.flow.failed_at.take());
        self.calling.push(function.node);
        let result = self.within(frame, |reducer| {
            reducer.pass(&function, callee.children.first(), arguments);
            if body.kind != Kind::Block {
                return reducer.unexpanded_macro(body, arguments);
            }
            reducer.run_all(&body.children);
            either(core::mem::take(&mut reducer.frame.results))
        });
        self.calling.pop();
        self.flow.land(exits, Reach::Function);
        self.flow.failed_at = self.flow.failed_at.or(failed_at);
        if function.node.has_mark("async") {
            self.trace.promise = Some(span);
        }
        result
    }

    /// A macro that was left as tokens asserts nothing unless one of them could.
    fn unexpanded_macro(&mut self, body: &'a Node, arguments: &[Term]) -> Term {
        let may_fail = |token: &Node| token.text.contains("assert") || token.text.contains("panic");
        let tokens: Vec<_> = body
            .children
            .iter()
            .map(|it| Term::leaf(it.kind, self.renames.canonical(&it.text)))
            .collect();
        let call = Term::call(Term::other("macro", tokens), arguments);
        let call = self.seal(&call);
        if body.children.iter().any(may_fail) {
            self.assert(Claim::about(Relation::Unknown, call.clone()), body.span);
            return call.linked(Link::Asserted);
        }
        call
    }

    fn pass(&mut self, function: &Function<'a>, receiver: Option<&Term>, arguments: &[Term]) {
        let mut given = positional(arguments);
        match (receiver, self.semantics.receiver) {
            (Some(receiver), Receiver::OfClass | Receiver::OfCall | Receiver::OfSuite) => {
                self.scopes.set(self.frame.scope, "this", receiver.clone());
            }
            (Some(receiver), Receiver::FirstParameter { unless })
                if !unless.is_some_and(|mark| function.node.has_mark(mark)) =>
            {
                given.insert(0, receiver.clone())
            }
            _ => {}
        }
        let named: Vec<_> =
            arguments.iter().filter(|it| it.kind == Kind::Keyword).cloned().collect();
        let parameters: &'a [Node] = function.node.parameters();
        let mut given = given.into_iter();
        for parameter in parameters {
            let pattern = parameter.target();
            if pattern.kind != Kind::Spread {
                let value = option(&named, &pattern.text).or_else(|| given.next());
                self.bind(parameter, value.unwrap_or_else(Term::nothing), false);
            } else if pattern.text == "*" {
                self.bind(pattern.value(), Term::list(given.by_ref().collect::<Vec<_>>()), false);
            } else {
                let is_spare =
                    |it: &&Term| parameters.iter().all(|own| own.target().text != it.text);
                let spare: Vec<_> = named.iter().filter(is_spare).cloned().collect();
                self.bind(pattern.value(), Term::list(spare), false);
            }
        }
    }

    /// Replaces the functions and classes in a term by what they do, so that it can be compared.
    pub(super) fn seal(&mut self, term: &Term) -> Term {
        if term.is_open { self.seal_for(term, &Term::nothing()) } else { term.clone() }
    }

    /// As [`Self::seal`], for a term that is handed to `receiver`.
    pub(super) fn seal_for(&mut self, term: &Term, receiver: &Term) -> Term {
        if !term.is_open {
            return term.clone();
        }
        self.deeper(|reducer| match term.link {
            Link::Function(_) => reducer.summarise(term, receiver),
            Link::Namespace(class) => reducer.summarise_class(class),
            _ => {
                let mut parts: Vec<_> =
                    term.children.iter().map(|it| reducer.seal_for(it, receiver)).collect();
                if let (Link::Instance(class), Kind::Map) = (&term.link, term.kind) {
                    parts.push(Term::new(
                        Kind::Pair,
                        "",
                        [Term::string("type"), reducer.summarise_class(*class)],
                    ));
                }
                Term::new(term.kind, &term.text, parts).carrying(term.own_spelling())
            }
        })
    }

    pub(super) fn callback_guard(&self, receiver: &Term, span: Span) -> Guard {
        self.guard(Cause::Callback, Claim::about(Relation::Runs, receiver.clone()), span)
    }

    /// A function's steps and result, for any arguments. Its assertions go to the test.
    fn summarise(&mut self, term: &Term, receiver: &Term) -> Term {
        let Some(function) = self.function(term) else { return Term::nothing() };
        // A function may give back something that holds it.
        if self.sealing.iter().any(|node| core::ptr::eq(*node, function.node)) {
            return Term::name("itself");
        }
        self.sealing.push(function.node);
        let guard =
            Guard { place: function.place(), ..self.callback_guard(receiver, function.node.span) };
        let (start, exits, depth) =
            (self.trace.events.len(), self.flow.exits.len(), self.flow.guards.len());
        self.flow.callbacks += 1;
        let (clock, evaluated) = (self.trace.clock, self.trace.evaluated.len());
        let arguments = self.placeholders(&function, term.children.len());
        let result = self.guarded(guard, |reducer| {
            reducer.note_callback(false);
            let result = reducer.apply(term, &arguments, function.node.span);
            reducer.seal(&result)
        });
        self.sealing.pop();
        self.flow.callbacks -= 1;
        self.trace.clock = clock;
        self.trace.evaluated.truncate(evaluated);
        self.flow.land(exits, Reach::Test);
        let outer = self
            .flow
            .guards
            .iter()
            .take(depth)
            .map(|guard| guard.holds.term.id)
            .collect::<Vec<_>>();
        let mut parts: Vec<_> =
            function.marks.iter().map(|(mark, _)| mark.clone()).filter(|it| !it.is_open).collect();
        for mut event in self.trace.events.split_off(start) {
            let Event::Step { assertion, .. } = &mut event else {
                self.trace.events.push(event);
                continue;
            };
            assertion.guards.retain(|guard| !outer.contains(&guard.holds.term.id));
            parts.extend(self.trace.step(&event));
        }
        parts.extend(Some(result).filter(|it| !it.is_nothing() && it.link != Link::Asserted));
        Term::new(Kind::Function, "", parts)
    }

    /// Stand-ins for a function's arguments, after the `bound` ones.
    pub(super) fn placeholders(&self, function: &Function, bound: usize) -> Vec<Term> {
        let is_implicit = !matches!(self.semantics.receiver, Receiver::FirstParameter { .. });
        let parameters =
            function.node.parameters().iter().skip(if is_implicit { 0 } else { bound });
        let placeholder = |(at, parameter): (usize, &Node)| match parameter.text.as_str() {
            shape if self.conventions.harness_types.contains(&shape) => harness(),
            _ => Term::leaf(Kind::Parameter, format!("{}.{at}", self.flow.callbacks)),
        };
        parameters.enumerate().map(placeholder).collect()
    }

    /// A class of the test side, as its bases and members. Its name and its tests are left out.
    pub(super) fn summarise_class(&mut self, class: ScopeId) -> Term {
        if let Some(summary) = &self.scopes.get(class).summary {
            return summary.clone();
        }
        // A class may mention itself. Summaries of other classes that are made meanwhile hold this
        // placeholder, so they are dropped afterwards.
        self.scopes.get_mut(class).summary = Some(Term::leaf(Kind::Class, "itself"));
        self.summarising.push(class);
        let (calling, checkpoint) = (core::mem::take(&mut self.calling), self.scopes.checkpoint());
        let scope = self.scopes.get(class);
        let (members, includes) = (scope.values.clone(), scope.includes.clone());
        let marks = scope
            .marks
            .iter()
            .map(|(mark, _)| mark)
            .chain(&scope.bases)
            .cloned()
            .collect::<Vec<_>>();
        let (mut parts, trace) = self.aside(|reducer| {
            let mut parts: Vec<_> = marks.iter().map(|mark| reducer.seal(mark)).collect();
            parts.extend(
                includes.into_iter().map(|base| reducer.deeper(|it| it.summarise_class(base))),
            );
            for (name, value) in members {
                if !matches!(name.as_str(), "this" | "super")
                    && !name.contains('/')
                    && !reducer.is_test(&value)
                {
                    let value = reducer.force(class, &name, value);
                    parts.push(Term::new(
                        Kind::Keyword,
                        reducer.renames.canonical(&name),
                        [reducer.seal(&value)],
                    ));
                }
            }
            parts
        });
        parts.extend(trace.events.iter().filter_map(|event| match event {
            Event::Assertion(assertion) => Some(assertion.claim.term.clone()),
            _ => None,
        }));
        self.scopes.undo(checkpoint);
        self.calling = calling;
        let summary = Term::unordered(Kind::Class, "", parts);
        self.scopes.get_mut(class).summary = Some(summary.clone());
        if self.summarising.first() == Some(&class) {
            for nested in core::mem::take(&mut self.summarising) {
                self.scopes.get_mut(nested).summary = None;
            }
        }
        summary
    }
}
