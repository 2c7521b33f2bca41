//! Expressions and names.

use super::scopes::ScopeId;
use super::{Frame, Reducer};
use crate::engine::claim::Claim;
use crate::engine::language::{Construct, Receiver};
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::{Link, Term, entry, identity};
use crate::engine::{Edition, fold};
use crate::prelude::*;

impl<'a> Reducer<'a> {
    pub(super) fn value(&mut self, node: &'a Node) -> Term {
        self.deeper(|reducer| match node.detail.is_empty() {
            true => reducer.evaluate(node),
            false => reducer.with_detail(node, |it| it.evaluate(node)),
        })
    }

    fn evaluate(&mut self, node: &'a Node) -> Term {
        match node.kind {
            Kind::Absent => Term::nothing(),
            Kind::Text | Kind::Number | Kind::Constant | Kind::Regex => {
                Term::leaf(node.kind, &node.text)
            }
            Kind::Name => self.name(&node.text),
            Kind::Template => fold::template(self.values(&node.children)),
            Kind::List => Term::new(Kind::List, &node.text, self.values(&node.children)),
            Kind::Map => self.map(node),
            Kind::Keyword => Term::new(
                Kind::Keyword,
                self.renames.canonical(&node.text),
                [self.value(node.value())],
            ),
            Kind::Member => {
                let object = self.value(node.object());
                self.member(object, &node.text)
            }
            Kind::Index => match (self.value(node.object()), self.value(node.key())) {
                (object, key) if key.kind == Kind::Text && self.semantics.text_index_is_member => {
                    self.member(object, &key.text)
                }
                (object, key) => fold::index(object, key),
            },
            Kind::Call => self.call(node),
            Kind::Unary => self.unary(node),
            Kind::Binary => self.binary(node),
            Kind::Await => self.value(node.value()).awaited(),
            Kind::Yield => {
                let value = self.value(node.value());
                self.yield_value(value, node);
                Term::nothing()
            }
            Kind::Function => self.define_function(node),
            Kind::Class => self.define_class(node),
            Kind::Block => self.scoped(|reducer| reducer.block_value(node)),
            Kind::If => self.conditional(node, Self::value),
            Kind::Declare => self.declaration(node),
            Kind::Assign => self.assignment(node),
            Kind::Matches => {
                let value = self.value(node.value());
                let pattern = self.pattern(node.target());
                self.bind(node.target(), value.clone(), false);
                Term::new(Kind::Matches, "", [value, pattern])
            }
            Kind::Comprehension => self.comprehension(node.element(), node.clauses()),
            Kind::Other => self.other(node),
            _ => self
                .control(node)
                .unwrap_or_else(|| Term::new(node.kind, &node.text, self.values(&node.children))),
        }
    }

    /// The values of a list of nodes, with literal spreads opened.
    pub(super) fn values(&mut self, nodes: &'a [Node]) -> Vec<Term> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            if node.kind == Kind::Assign && self.semantics.assignment_names_argument {
                values.push(Term::new(
                    Kind::Keyword,
                    &node.target().text,
                    [self.value(node.value())],
                ));
                continue;
            }
            let value = self.value(node);
            let inner = value.children.first().filter(|_| value.kind == Kind::Spread);
            let is_whole = |it: &&Term| it.items().is_some() || it.is(Kind::Map, "");
            match inner.filter(is_whole).filter(|it| self.spend(it.children.len())) {
                Some(inner) => values.extend_from_slice(&inner.children),
                None => values.push(value),
            }
        }
        values
    }

    fn map(&mut self, node: &'a Node) -> Term {
        let mut entries = self.values(&node.children);
        for pair in entries.iter_mut().filter(|it| it.kind == Kind::Pair) {
            let key = pair.key();
            let renamed = self.renames.canonical(&key.text);
            if key.kind == Kind::Text && renamed != key.text {
                *pair = Term::new(Kind::Pair, "", [Term::string(renamed), pair.value()]);
            }
        }
        if self.is_since(Edition::Second) {
            fold::keep_last_of_each_key(&mut entries);
        }
        match self.scopes.find(self.frame.scope, &node.text).map(|(_, class)| class.link.clone()) {
            Some(Link::Namespace(class)) => {
                Term::new(Kind::Map, "struct", entries).linked(Link::Instance(class))
            }
            _ => Term::new(Kind::Map, self.renames.canonical(&node.text), entries),
        }
    }

    fn unary(&mut self, node: &'a Node) -> Term {
        let operand = self.value(node.operand());
        let operand = match node.text.as_str() {
            "&" | "*" => operand.spelled(&node.text),
            _ => operand,
        };
        if node.text != "&" {
            // A language that converts in `==` has stricter comparisons, which tell `-0` from `0`.
            if node.text == "-" && operand.is(Kind::Number, "0") && self.semantics.equality_coerces
            {
                return operand.of_other_type();
            }
            let spelling = if operand.is_literal { operand.spelling } else { 0 };
            return fold::unary(&node.text, operand).carrying(spelling);
        }
        // Whoever is given a pointer may write through it.
        if node.operand().kind == Kind::Name {
            self.forget_value(&node.operand().text);
        }
        if operand.kind == Kind::Map { self.seal(&operand).linked(Link::Shared) } else { operand }
    }

    fn binary(&mut self, node: &'a Node) -> Term {
        let left = self.value(node.left());
        let right = self.right_operand(node, &left);
        match node.text.as_str() {
            "==" | "!="
                if self.semantics.equality_coerces && !(left.is_scalar() && right.is_scalar()) =>
            {
                Term::new(Kind::Binary, format!("~{}", node.text), [left, right])
            }
            operator => {
                let (spelling, manner) = (left.spelling.wrapping_add(right.spelling), left.manner);
                match fold::binary(operator, left, right) {
                    joined if joined.kind == Kind::Text && manner.is_other_type => {
                        joined.of_other_type()
                    }
                    folded if folded.is_scalar() && folded.spelling == 0 => {
                        folded.carrying(spelling)
                    }
                    other => other,
                }
            }
        }
    }

    /// What stands after `&&` or `||` may not run.
    fn right_operand(&mut self, node: &'a Node, left: &Term) -> Term {
        let may_stop = matches!(node.text.as_str(), "&&" | "||")
            && self.is_since(Edition::Second)
            && !left.is_open;
        if !may_stop {
            return self.value(node.right());
        }
        let guard =
            self.guard(Cause::Condition, Claim::of(left).negate_if(node.text == "||"), node.span);
        self.guarded(guard, |it| it.value(node.right()))
    }

    fn other(&mut self, node: &'a Node) -> Term {
        // A keyword among the tokens of other syntax has the same label, and no children.
        let construct = self.language.construct(&node.text).filter(|_| !node.children.is_empty());
        match construct {
            Some(Construct::Deferred) => {
                self.spelled_as(identity(b"deferred", []), |it| it.run(node.first()))
            }
            Some(Construct::Concurrent) => {
                let guard = self.callback_guard(&Term::name(&node.text), node.span);
                self.guarded(guard, |reducer| {
                    reducer.run(node.first());
                    Term::nothing()
                });
            }
            Some(Construct::OuterNames) => {
                node.children.iter().for_each(|name| self.forget_value(&name.text))
            }
            Some(Construct::Deletion) if node.first().kind == Kind::Name => {
                self.bind(node.first(), Term::nothing(), false)
            }
            Some(Construct::Deletion | Construct::Action) => {
                let action = Term::other(&node.text, self.values(&node.children));
                self.step(&action, false, node.span);
            }
            Some(Construct::Slice) => {
                let mut parts = self.values(&node.children);
                parts.retain(|part| !matches!(part.text.as_str(), "[" | "]"));
                let slice =
                    parts.split_first().and_then(|(list, bounds)| fold::slice(list, bounds));
                return slice.unwrap_or_else(|| Term::other(&node.text, parts));
            }
            Some(Construct::Member) | None => {
                return Term::other(&node.text, self.values(&node.children));
            }
        }
        Term::nothing()
    }

    /// A generator that yields once, as a fixture does, gives that value. Any other yields steps.
    fn yield_value(&mut self, value: Term, node: &Node) {
        let in_loop =
            self.flow.guards.iter().skip(self.frame.guards).any(|it| it.cause == Cause::Loop);
        if in_loop || !self.frame.results.is_empty() {
            self.step(&Term::new(Kind::Yield, "yield", [value.clone()]), false, node.span);
        }
        self.offer(value);
    }

    /// A pattern with `_` for each name that it binds.
    fn pattern(&mut self, node: &'a Node) -> Term {
        match node.kind {
            Kind::Name if !node.text.starts_with(char::is_uppercase) => Term::name("_"),
            Kind::Call | Kind::List | Kind::Map | Kind::Pair | Kind::Other => {
                let parts: Vec<_> = node.children.iter().map(|part| self.pattern(part)).collect();
                Term::new(node.kind, self.renames.canonical(&node.text), parts)
            }
            _ => self.value(node),
        }
    }

    pub(super) fn name(&mut self, name: &str) -> Term {
        let Some(value) = self.look_up(name) else {
            let scopes = self.scopes.outwards(self.frame.scope);
            let wildcard = scopes
                .flat_map(|it| &self.scopes.get(it).wildcards)
                .find(|it| self.language.supplies(it, name));
            return match wildcard {
                Some(module) => Term::imported(name, module, 0),
                None => Term::name(self.renames.canonical(name)),
            };
        };
        self.trace.harness_uses += usize::from(value.link == Link::Harness);
        if value.has_call {
            self.trace.read.insert(value.id);
        }
        self.recalled(value)
    }

    /// An inherited test may see what the subclass overrides.
    pub(super) fn look_up(&mut self, name: &str) -> Option<Term> {
        let mut found = self.or_in_suite(self.scopes.find(self.frame.scope, name), name)?;
        if let Some(test) =
            self.running.as_ref().filter(|_| self.semantics.receiver == Receiver::OfClass)
            && self.scopes.family(test.owner).contains(&found.0)
        {
            found = self.scopes.member(test.owner, name)?;
        }
        Some(self.force(found.0, name, found.1))
    }

    /// Works out a constant the first time that it is read.
    pub(super) fn force(&mut self, scope: ScopeId, name: &str, value: Term) -> Term {
        if self.running.as_ref().is_none_or(|test| scope < test.first_scope) {
            self.note_followed(name);
        }
        let Link::Lazy(definition) = value.link else { return value };
        let Some(constant) = self.functions.get(definition).cloned() else { return value };
        self.scopes.get_mut(scope).values.insert(name.into(), Term::name(name));
        let frame = Frame::new(constant.file, constant.scope);
        let (value, _) = self.aside(|reducer| reducer.within(frame, |it| it.value(constant.node)));
        self.scopes.get_mut(scope).values.insert(name.into(), value.clone());
        value
    }

    pub(super) fn member(&mut self, object: Term, name: &str) -> Term {
        if matches!(name, "__class__" | "constructor") && self.is_own_object(&object) {
            return object;
        }
        let is_record = object.is(Kind::Map, "struct") && object.link != Link::Shared;
        if let Some(field) =
            is_record.then(|| entry(&object, self.renames.canonical(name))).flatten()
        {
            return field;
        }
        let scope = match (&object.link, &self.running) {
            (Link::Namespace(scope) | Link::Instance(scope), _) => Some(*scope),
            (Link::Harness, Some(test)) if object.text == "self" => Some(test.owner),
            _ => None,
        };
        if let Some((owner, value)) = scope.and_then(|scope| self.scopes.member(scope, name)) {
            let value = self.force(owner, name, value);
            let is_own = matches!(object.link, Link::Namespace(_)) || object.text == "self";
            match value.link {
                Link::Function(_) if !matches!(object.link, Link::Namespace(_)) => {
                    return Term::new(Kind::Function, &value.text, [object])
                        .linked(value.link.clone());
                }
                _ if is_own && !value.is_nothing() => {
                    self.trace.read.insert(value.id);
                    return self.recalled(value);
                }
                _ => {}
            }
        }
        if let Some(helper) = self.by_full_path(&object, name) {
            return helper;
        }
        match object.kind {
            Kind::Import => self.imported(&object.text, name),
            _ if is_record && self.semantics.missing_fields_are_zero => fold::zero(),
            _ => fold::member(object, self.renames.canonical(name)),
        }
    }

    /// Whether it is the test's `self`, whose class has the same members.
    pub(super) fn is_own_object(&self, term: &Term) -> bool {
        matches!(term.link, Link::Instance(_))
            && term.is(Kind::Name, "self")
            && self.is_since(Edition::Second)
    }

    /// A name from a module that is not on the test side.
    pub(super) fn imported(&self, module: &str, name: &str) -> Term {
        let name = self.renames.canonical(name);
        let home = self.language.home(module).filter(|_| !self.renames.was_moved(name));
        let provenance =
            home.map_or(0, |home| identity(self.renames.canonical(home).as_bytes(), []));
        Term::imported(name, module, provenance)
    }
}
