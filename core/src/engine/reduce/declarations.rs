//! Definitions of functions and classes.

use super::Reducer;
use super::functions::{Function, function_term};
use super::scopes::ScopeId;
use super::trace::Event;
use crate::engine::Edition;
use crate::engine::language::{Behaviour, Mark, Marks, Overloads, Receiver};
use crate::engine::model::{Cause, Guard, Place};
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::{Link, Term};
use crate::prelude::*;

pub(super) fn namespace(scope: ScopeId) -> Term {
    Term::leaf(Kind::Class, scope.to_string()).linked(Link::Namespace(scope))
}

/// `self` or `this`, in a class or suite of tests.
pub(super) fn own_instance(scope: ScopeId) -> Term {
    Term::name("self").linked(Link::Instance(scope))
}

impl<'a> Reducer<'a> {
    /// The body of a file, module or class.
    pub(super) fn members(&mut self, items: &'a [Node]) {
        if self.semantics.is_script {
            return self.declaring(self.frame.scope, |it| it.run_all(items));
        }
        let inner = |item: &'a Node| match item.kind {
            Kind::Marked if !item.body().is_absent() => item.body(),
            _ => item,
        };
        let written = items;
        let items = items.iter().flat_map(|item| match inner(item) {
            group if group.is_group() => group.children.iter().collect(),
            item => vec![item],
        });
        let mut items: Vec<_> = items.collect();
        items.sort_by_key(|item| match item.kind {
            Kind::Declare => 0,
            Kind::Module if item.body().is_absent() => 0,
            Kind::Import => 1,
            Kind::Class => 2,
            _ => 3,
        });
        for item in items {
            match item.kind {
                Kind::Declare if item.target().kind == Kind::Name => {
                    let constant =
                        Term::nothing().linked(Link::Lazy(self.register(item.value(), Vec::new())));
                    self.scopes.set(self.frame.scope, &item.target().text, constant);
                }
                Kind::Function => self.name_function(item),
                Kind::Call => {
                    let marked = written.iter().find(|it| core::ptr::eq(it.body(), item));
                    self.declare_macro_test(item, marked);
                }
                Kind::Other | Kind::Member | Kind::Name => {
                    let shape = Term::nothing().linked(Link::Lazy(self.register(item, Vec::new())));
                    let name = format!("<part {}>", self.scopes.get(self.frame.scope).values.len());
                    self.scopes.set(self.frame.scope, &name, shape);
                }
                _ => self.run(item),
            }
        }
    }

    /// Defines the functions of a block before its first statement runs.
    pub(super) fn hoist(&mut self, statements: &'a [Node]) {
        if self.semantics.hoists_functions {
            let named =
                statements.iter().filter(|it| it.kind == Kind::Function && !it.text.is_empty());
            named.for_each(|function| self.name_function(function));
        }
    }

    pub(super) fn define_function(&mut self, node: &'a Node) -> Term {
        if node.text.is_empty() {
            return function_term(self.register(node, Vec::new()));
        }
        if !self.semantics.hoists_functions {
            self.name_function(node);
        }
        Term::nothing()
    }

    /// The guards in force, as conditions on whether something is declared at all.
    pub(super) fn declaration_guards(&self) -> Vec<Guard> {
        let mut guards = self.flow.in_force();
        for guard in
            guards.iter_mut().filter(|it| matches!(it.cause, Cause::Condition | Cause::EarlyExit))
        {
            guard.cause = Cause::NotCollected;
        }
        guards
    }

    pub(super) fn register(&mut self, node: &'a Node, marks: Vec<(Term, Place)>) -> usize {
        let guards = if self.running.is_none() { self.declaration_guards() } else { Vec::new() };
        let scope = self.method_scope.filter(|(class, _)| *class == self.frame.scope);
        let scope = scope.map_or(self.frame.scope, |(_, around)| around);
        self.functions.push(Function {
            node,
            file: self.frame.file,
            scope,
            marks,
            guards,
            is_used: false,
        });
        self.functions.len() - 1
    }

    fn name_function(&mut self, node: &'a Node) {
        let marks = self.mark_terms(node);
        let is_wrapped = self.running.is_some()
            && self.semantics.marks == Marks::Wrappers
            && self.method_scope.is_none();
        let (marks, wrappers) = if is_wrapped { (Vec::new(), marks) } else { (marks, Vec::new()) };
        let alias =
            marks.iter().flat_map(|(mark, _)| self.read_mark(mark)).find_map(|mark| match mark {
                Mark::Fixture { name, .. } => name,
                _ => None,
            });
        let function = self.register(node, marks);
        let (owner, name) = match node.text.split_once('.') {
            Some((class, name)) => (self.class_scope(class), name),
            None => (self.defining_scope(), alias.as_deref().unwrap_or(&node.text)),
        };
        self.scopes.get_mut(owner).functions.push(function);
        let mut value = function_term(function);
        for (wrapper, _) in wrappers.iter().rev() {
            if wrapper.last_name() == "async"
                || matches!(self.language.behaviour(wrapper, &[]), Some(Behaviour::Relabels))
            {
                continue;
            }
            value = self.apply(wrapper, &[value], node.span);
            if value.has_call {
                self.step(&value, true, node.span);
            }
        }
        if self.semantics.overloads == Overloads::ByCount {
            self.overload(owner, &format!("{name}/{}", node.parameters().len()), &value);
        }
        match self.semantics.overloads {
            Overloads::Untold | Overloads::ByCount if self.running.is_none() => {
                self.overload(owner, name, &value)
            }
            _ => self.scopes.set(owner, name, value),
        }
    }

    /// Which of two functions of one name is called is not known, so a call stands for both.
    fn overload(&mut self, scope: ScopeId, name: &str, value: &Term) {
        let earlier =
            self.scopes.get(scope).values.get(name).filter(|it| it.is_open && !name.ends_with('!'));
        let value = earlier.map_or(value.clone(), |it| {
            Term::unordered(Kind::List, "set", vec![it.clone(), value.clone()])
        });
        self.scopes.set(scope, name, value);
    }

    /// The scope of the type called `name`.
    fn class_scope(&mut self, name: &str) -> ScopeId {
        let outer = self.frame.scope;
        let earlier = self.scopes.member(outer, name).filter(|_| self.semantics.types_are_open);
        if let Some(Link::Namespace(scope)) = earlier.map(|(_, class)| class.link.clone()) {
            return scope;
        }
        let scope = self.scopes.open(Some(outer));
        self.scopes.get_mut(scope).guards = self.declaration_guards();
        if !name.is_empty() {
            self.scopes.set(outer, name, namespace(scope));
            self.scopes.get_mut(outer).members.push((name.into(), scope));
        }
        scope
    }

    pub(super) fn define_class(&mut self, node: &'a Node) -> Term {
        let (marks, bases) = (self.mark_terms(node), self.values(node.bases()));
        let (outer, scope) = (self.frame.scope, self.class_scope(&node.text));
        let class = self.scopes.get_mut(scope);
        class.marks.extend(marks);
        for base in bases.into_iter().filter(|base| !base.is_nothing()) {
            match base.link {
                Link::Namespace(base) => class.includes.push(base),
                _ => class.bases.push(base),
            }
        }
        let is_hidden = !self.semantics.methods_see_members;
        let around =
            core::mem::replace(&mut self.method_scope, is_hidden.then_some((scope, outer)));
        if matches!(self.semantics.receiver, Receiver::OfClass | Receiver::OfSuite) {
            self.scopes.set(scope, "this", own_instance(scope));
            // The class that it extends comes after its interfaces.
            if let Some(&base) = self.scopes.get(scope).includes.last()
                && self.library.edition > Edition::First
            {
                self.scopes.set(scope, "super", own_instance(base));
            }
        }
        self.frame.scope = scope;
        let first_plan = self.suites.plans.len();
        self.members(node.statements());
        self.adopt_plans(first_plan, &node.text, scope);
        (self.frame.scope, self.method_scope) = (outer, around);
        if node.text.is_empty() { namespace(scope) } else { Term::nothing() }
    }

    /// A definition's marks. Only a decorator is an expression; the name of any other is fixed.
    pub(super) fn mark_terms(&mut self, definition: &'a Node) -> Vec<(Term, Place)> {
        let mut terms = Vec::new();
        for mark in definition.marks() {
            let term = match self.semantics.marks {
                // What a decorator's arguments do belongs to no other test of the file.
                Marks::Wrappers | Marks::Expressions if self.running.is_none() => {
                    self.aside(|it| it.decorator(mark)).0
                }
                Marks::Wrappers | Marks::Expressions => self.value(mark),
                Marks::Attributes { quoted }
                    if quoted.iter().any(|it| mark.callee().text.starts_with(it)) =>
                {
                    quote(mark)
                }
                _ if mark.kind == Kind::Call => {
                    Term::call(quote(mark.callee()), &self.values(mark.arguments()))
                }
                _ => quote(mark),
            };
            let span = if mark.span.end == 0 { definition.span } else { mark.span };
            // An annotation of the test side stands for those that it bears.
            let own = self
                .scopes
                .find(self.frame.scope, term.last_name())
                .filter(|_| self.semantics.marks == Marks::Annotations);
            if let Some(Link::Namespace(scope)) = own.map(|(_, it)| it.link.clone()) {
                let borne: Vec<_> =
                    self.scopes.get(scope).marks.iter().map(|(it, _)| it.clone()).collect();
                terms.extend(borne.into_iter().map(|it| (it, self.place(span))));
            }
            terms.push((term, self.place(span)));
        }
        terms
    }

    /// `skip("why")` as a statement skips the test and has no value. As a decorator it is the mark.
    fn decorator(&mut self, mark: &'a Node) -> Term {
        let value = self.value(mark);
        if value != Term::nothing() || mark.kind != Kind::Call || !self.is_since(Edition::Second) {
            return value;
        }
        Term::call(self.value(mark.callee()), &self.values(mark.arguments()))
    }

    /// The steps and time limits among `events`, which hold for every test declared there.
    pub(super) fn shared(events: &[Event]) -> impl Iterator<Item = Event> {
        events
            .iter()
            .filter(|it| matches!(it, Event::Step { .. } | Event::Timeout(_) | Event::Aside(_)))
            .cloned()
    }
}

/// A node as a term, with no name looked up.
pub(super) fn quote(node: &Node) -> Term {
    match node.kind {
        Kind::Assign => Term::new(Kind::Keyword, &node.target().text, [quote(node.value())]),
        kind => Term::new(kind, &node.text, node.children.iter().map(quote).collect::<Vec<_>>()),
    }
}
