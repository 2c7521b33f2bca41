//! Definitions and imports.

use super::functions::{Function, function_term};
use super::scopes::ScopeId;
use super::trace::Event;
use super::{Frame, Reducer};
use crate::base::path::ProjectPath;
use crate::engine::Role;
use crate::engine::imports::submodule;
use crate::engine::library::File;
use crate::engine::model::{Cause, Guard, Place};
use crate::engine::syntax::{Kind, Language, Node};
use crate::engine::term::{Link, Term, option};
use crate::prelude::*;

pub(super) fn namespace(scope: ScopeId) -> Term {
    Term::leaf(Kind::Class, scope.to_string()).linked(Link::Namespace(scope))
}

/// `self` or `this`, in a class or suite of tests.
pub(super) fn own_instance(scope: ScopeId) -> Term {
    Term::name("self").linked(Link::Instance(scope))
}

impl<'a> Reducer<'a> {
    /// Runs a file's top level, once.
    pub(super) fn load(&mut self, file: &'a File) -> ScopeId {
        if let Some(&scope) = self.modules.get(&file.parsed.source.path) {
            return scope;
        }
        let scope = self.scopes.open(None);
        self.modules.insert(&file.parsed.source.path, scope);
        // A module stays loaded after the test or branch that first imported it.
        let (journal, running) = (core::mem::take(&mut self.scopes.journal), self.running.take());
        let exits = self.flow.exits.len();
        self.within(Frame::new(file, scope), |reducer| {
            let companions: Vec<_> =
                file.links.companions.iter().filter_map(|it| reducer.load_path(it)).collect();
            reducer.scopes.get_mut(scope).includes = companions;
            if reducer.language == Language::JavaScript {
                let context = reducer.scopes.open(None);
                reducer.scopes.set(scope, "this", own_instance(context));
            }
            reducer.members(&file.parsed.tree.children);
        });
        self.flow.land(exits, super::flow::Reach::Function);
        (self.scopes.journal, self.running) = (journal, running);
        scope
    }

    pub(super) fn load_path(&mut self, path: &ProjectPath) -> Option<ScopeId> {
        let file = self.library.get(path).ok().filter(|_| self.spend(1))?;
        self.depth += 4;
        let scope = self.load(file);
        self.depth -= 4;
        Some(scope)
    }

    fn linked_module(&mut self, name: &str) -> Option<ScopeId> {
        self.load_path(self.frame.file.links.modules.get(name)?)
    }

    /// The body of a file, module or class. In compiled languages its order does not matter.
    fn members(&mut self, items: &'a [Node]) {
        if matches!(self.language, Language::Python | Language::JavaScript) {
            return self.run_all(items);
        }
        let inner = |item: &'a Node| match item.kind {
            Kind::Marked if !item.body().is_absent() => item.body(),
            _ => item,
        };
        let items = items.iter().flat_map(|item| match inner(item) {
            group if group.kind == Kind::Block && self.language == Language::Rust => {
                group.children.iter().collect()
            }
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
                Kind::Call if self.language == Language::Rust => self.declare_macro_test(item),
                Kind::Other | Kind::Member | Kind::Name => {
                    let shape = Term::nothing().linked(Link::Lazy(self.register(item, Vec::new())));
                    let name = format!("<part {}>", self.scopes.get(self.frame.scope).values.len());
                    self.scopes.set(self.frame.scope, &name, shape);
                }
                _ => self.run(item),
            }
        }
    }

    /// Outside Python, a function can be called above its definition.
    pub(super) fn hoist(&mut self, statements: &'a [Node]) {
        if self.language != Language::Python {
            let named =
                statements.iter().filter(|it| it.kind == Kind::Function && !it.text.is_empty());
            named.for_each(|function| self.name_function(function));
        }
    }

    pub(super) fn define_function(&mut self, node: &'a Node) -> Term {
        if node.text.is_empty() {
            return function_term(self.register(node, Vec::new()));
        }
        if self.language == Language::Python {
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
            && self.language == Language::Python
            && self.method_scope.is_none();
        let (marks, wrappers) = if is_wrapped { (Vec::new(), marks) } else { (marks, Vec::new()) };
        let fixture = marks.iter().find(|(mark, _)| mark.last_name() == "fixture");
        let alias = fixture.and_then(|(mark, _)| option(mark.arguments(), "name"));
        let function = self.register(node, marks);
        let (owner, name) = match node.text.split_once('.') {
            Some((class, name)) => (self.class_scope(class), name),
            None => (self.frame.scope, alias.as_ref().map_or(&node.text, |it| &it.text).as_str()),
        };
        self.scopes.get_mut(owner).functions.push(function);
        let mut value = function_term(function);
        for (wrapper, _) in
            wrappers.iter().rev().filter(|(it, _)| !matches!(it.last_name(), "async" | "wraps"))
        {
            value = self.apply(wrapper, &[value], node.span);
            if value.has_call {
                self.step(&value, true, node.span);
            }
        }
        if self.language == Language::Java {
            self.overload(owner, &format!("{name}/{}", node.parameters().len()), &value);
        }
        match self.language {
            Language::Java | Language::Rust if self.running.is_none() => {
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

    /// The scope of the type called `name`. Go and Rust add to a type in several places.
    fn class_scope(&mut self, name: &str) -> ScopeId {
        let outer = self.frame.scope;
        let is_open = matches!(self.language, Language::Go | Language::Rust);
        let earlier = self.scopes.member(outer, name).filter(|_| is_open);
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
        // A method in these languages does not see the names of its class.
        let is_hidden =
            matches!(self.language, Language::Python | Language::JavaScript | Language::Rust);
        let around =
            core::mem::replace(&mut self.method_scope, is_hidden.then_some((scope, outer)));
        if self.language == Language::Java {
            self.scopes.set(scope, "this", own_instance(scope));
        }
        self.frame.scope = scope;
        self.members(node.statements());
        (self.frame.scope, self.method_scope) = (outer, around);
        if node.text.is_empty() { namespace(scope) } else { Term::nothing() }
    }

    pub(super) fn rust_module(&mut self, node: &'a Node) {
        let outer = self.frame.scope;
        if node.body().is_absent() {
            // A module with tests of its own is run as a file of its own.
            let path = self.frame.file.links.modules.get(&node.text);
            let helpers =
                path.filter(|it| self.library.get(it).is_ok_and(|it| it.parsed.role != Role::Test));
            if let Some(scope) = helpers.and_then(|path| self.load_path(path)) {
                self.scopes.set(outer, &node.text, namespace(scope));
                if node.has_mark("macro_use") {
                    self.scopes.get_mut(outer).includes.push(scope);
                }
            }
            return;
        }
        let (marks, scope) = (self.mark_terms(node), self.scopes.open(Some(outer)));
        self.scopes.get_mut(scope).marks = marks;
        self.scopes.get_mut(outer).members.push((node.text.clone(), scope));
        if node.statements().iter().any(|it| !it.text.ends_with("doctest)")) {
            self.scopes.set(outer, &node.text, namespace(scope));
        }
        self.frame.scope = scope;
        self.members(node.statements());
        self.frame.scope = outer;
    }

    /// A definition's marks. Only a decorator is an expression; the name of any other is fixed.
    pub(super) fn mark_terms(&mut self, definition: &'a Node) -> Vec<(Term, Place)> {
        let mut terms = Vec::new();
        for mark in definition.marks() {
            let term = match (self.language, mark.kind) {
                // What a decorator's arguments do belongs to no other test of the file.
                (Language::Python | Language::JavaScript, _) if self.running.is_none() => {
                    self.aside(|it| it.value(mark)).0
                }
                (Language::Python | Language::JavaScript, _) => self.value(mark),
                (_, Kind::Call) if !mark.callee().text.starts_with("cfg") => {
                    Term::call(quote(mark.callee()), &self.values(mark.arguments()))
                }
                _ => quote(mark),
            };
            let span = if mark.span.end == 0 { definition.span } else { mark.span };
            // An annotation of the test side stands for those that it bears.
            let own = self
                .scopes
                .find(self.frame.scope, term.last_name())
                .filter(|_| self.language == Language::Java);
            if let Some(Link::Namespace(scope)) = own.map(|(_, it)| it.link.clone()) {
                let borne: Vec<_> =
                    self.scopes.get(scope).marks.iter().map(|(it, _)| it.clone()).collect();
                terms.extend(borne.into_iter().map(|it| (it, self.place(span))));
            }
            terms.push((term, self.place(span)));
        }
        terms
    }

    pub(super) fn import(&mut self, node: &'a Node) {
        let (module, local, member) = (node.text.as_str(), node.target(), node.imported());
        let scope = self.frame.scope;
        if member.text == "*" {
            match self.test_side_module(module) {
                Some(included) => self.scopes.get_mut(scope).includes.push(included),
                None => self.scopes.get_mut(scope).wildcards.push(module.into()),
            }
            return;
        }
        let file = self.linked_module(&submodule(self.language, module, &member.text));
        let whole = self.module_value(module);
        let value = match (file, member.text.as_str(), &whole.link) {
            (_, "", _) => whole,
            (Some(file), ..) => self.file_value(file, &member.text),
            (_, name, Link::Namespace(module))
                if let Some((_, lazy)) = self.scopes.member(*module, name) =>
            {
                lazy
            }
            (_, "default", _) => whole,
            (_, name, Link::Namespace(_)) => self.imported(module, name),
            // A name from a parent module is in scope already, if it is the test side's.
            (_, name, _)
                if module.starts_with("super")
                    && let Some((_, own)) = self.scopes.find(scope, name) =>
            {
                own
            }
            (_, name, _) if self.language == Language::Rust => self.imported(module, name),
            (_, name, _) => self.member(whole, name),
        };
        // `import a.b` binds `a`.
        match local.text.split_once('.') {
            Some((first, _)) if !value.is_open => {
                self.scopes.set(scope, first, Term::leaf(Kind::Import, first))
            }
            Some(_) => {
                let mut names = local.text.rsplit('.');
                let first = names.next_back().unwrap_or_default();
                let wrap = |inner, name| {
                    Term::new(
                        Kind::Map,
                        "",
                        [Term::new(Kind::Pair, "", [Term::string(name), inner])],
                    )
                };
                self.scopes.set(scope, first, names.fold(value, wrap));
            }
            None if local.is_absent() => {}
            None => self.scopes.set(scope, &local.text, value),
        }
    }

    /// A Java file stands for its class.
    fn file_value(&mut self, file: ScopeId, name: &str) -> Term {
        let class =
            self.scopes.get(file).values.get(name).filter(|_| self.language == Language::Java);
        class.cloned().unwrap_or_else(|| namespace(file))
    }

    fn test_side_module(&mut self, module: &str) -> Option<ScopeId> {
        let last = module.rsplit(['.', ':']).next().unwrap_or_default();
        let value = match self.linked_module(module) {
            Some(file) => self.file_value(file, last),
            None if self.language == Language::Rust => self.scopes.find(self.frame.scope, last)?.1,
            None => return None,
        };
        if let Link::Namespace(scope) = value.link { Some(scope) } else { None }
    }

    /// What importing or requiring a whole module gives.
    pub(super) fn module_value(&mut self, module: &str) -> Term {
        if let Some(scope) = self.test_side_module(module) {
            return namespace(scope);
        }
        match (self.language, module.strip_prefix("node:").unwrap_or(module)) {
            (Language::JavaScript, "assert") => Term::name("assert"),
            (Language::JavaScript, "assert/strict") => {
                Term::new(Kind::Member, "strict", [Term::name("assert")])
            }
            (Language::JavaScript, "test" | "ava" | "tape") => Term::name("test"),
            // The same module has another relative path from each folder.
            (Language::JavaScript, relative) if relative.starts_with('.') => {
                let path = self.frame.file.parsed.source.path.parent().resolve(relative);
                Term::leaf(Kind::Import, path.map_or(relative.into(), |path| path.to_string()))
            }
            (_, module) => Term::leaf(Kind::Import, module),
        }
    }

    pub(super) fn require(&mut self, module: &str) -> Term {
        let whole = self.module_value(module);
        let Link::Namespace(scope) = whole.link else { return whole };
        self.scopes.get(scope).values.get("default").cloned().unwrap_or(whole)
    }

    /// The steps and time limits among `events`, which hold for every test declared there.
    pub(super) fn shared(events: &[Event]) -> impl Iterator<Item = Event> {
        events.iter().filter(|it| matches!(it, Event::Step { .. } | Event::Timeout(_))).cloned()
    }
}

/// A node as a term, with no name looked up.
pub(super) fn quote(node: &Node) -> Term {
    match node.kind {
        Kind::Assign => Term::new(Kind::Keyword, &node.target().text, [quote(node.value())]),
        kind => Term::new(kind, &node.text, node.children.iter().map(quote).collect::<Vec<_>>()),
    }
}
