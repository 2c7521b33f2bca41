//! Statements, assignments and patterns.

use super::Reducer;
use super::flow::Reach;
use crate::engine::claim::Claim;
use crate::engine::language::Mark;
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Node};
use crate::engine::term::{Link, Term};
use crate::engine::{Edition, fold};
use crate::prelude::*;

impl<'a> Reducer<'a> {
    /// Runs a node whose value nothing uses.
    pub(super) fn run(&mut self, node: &'a Node) {
        let outer = self.trace.site.clone();
        self.enter_site(node);
        let (start, harness_uses) = (self.trace.events.len(), self.trace.harness_uses);
        let value = self.deeper(|reducer| reducer.statement(node));
        self.discard(&value, node);
        if self.trace.promise.take() == Some(node.span) && self.trace.harness_uses == harness_uses {
            let guard = self.guard(Cause::NotAwaited, Claim::constant(false), node.span);
            self.trace.guard_since(start, &guard);
        }
        self.trace.site = outer;
    }

    fn enter_site(&mut self, node: &Node) {
        let place = self.place(node.span);
        if self.running.as_ref().is_some_and(|test| test.place.holds(&place)) {
            self.trace.site = Some(place);
        }
    }

    fn statement(&mut self, node: &'a Node) -> Term {
        let run = |reducer: &mut Self, node| {
            reducer.run(node);
            Term::nothing()
        };
        match node.kind {
            Kind::Block if node.detail.is_empty() => {
                self.scoped(|reducer| reducer.run_all(&node.children))
            }
            Kind::Block => drop(self.with_detail(node, |reducer| {
                reducer.scoped(|it| it.run_all(&node.children));
                Term::nothing()
            })),
            Kind::If => return self.conditional(node, run),
            Kind::Binary if matches!(node.text.as_str(), "&&" | "||") => {
                let taken = self.condition(node.left()).negate_if(node.text == "||");
                let guard = self.guard(Cause::Condition, taken, node.span);
                self.guarded(guard, |reducer| run(reducer, node.right()));
            }
            Kind::Declare => drop(self.value(node)),
            Kind::Assign => drop(self.assignment(node)),
            _ => return self.value(node),
        }
        Term::nothing()
    }

    pub(super) fn run_all(&mut self, statements: &'a [Node]) {
        self.hoist(statements);
        statements.iter().for_each(|statement| self.run(statement));
    }

    pub(super) fn block_value(&mut self, block: &'a Node) -> Term {
        let Some((last, others)) = block.children.split_last() else { return Term::nothing() };
        self.hoist(&block.children);
        others.iter().for_each(|statement| self.run(statement));
        self.value(last)
    }

    /// Where an error is expected, reading a field or an item may be what raises it.
    fn may_act(&self, value: &Term) -> bool {
        value.has_call || (self.flow.expects_error && !value.is_literal)
    }

    /// A value that is thrown away was wanted for its effect, or asserts by being read, as
    /// `expect(a).to.be.true` does.
    pub(super) fn discard(&mut self, value: &Term, node: &Node) {
        let is_success = value.last_name() == "Ok" && value.argument(0).is_literal;
        if !self.may_act(value) || value.link == Link::Asserted || is_success {
            return;
        }
        let mut value = self.seal(value);
        if value.kind == Kind::Member
            && let Some(reading) = self.language.assertion(&value)
        {
            self.follow(reading, node.span);
            return;
        }
        // An `expect(…)` without a matcher only runs its argument.
        if let Some(subject) = self.language.unfinished(&value) {
            value = subject;
        }
        self.step(&value, false, node.span);
    }

    /// Statements that may stand where a value is wanted. `None` for any other node.
    pub(super) fn control(&mut self, node: &'a Node) -> Option<Term> {
        let always = || Claim::constant(true);
        match node.kind {
            Kind::Return => self.give_back(node),
            Kind::Break => self.exit(Reach::Loop, Cause::EarlyExit, always(), node.span),
            Kind::Continue => self.exit(Reach::Iteration, Cause::EarlyExit, always(), node.span),
            Kind::Assert => {
                let claim = self.condition(node.condition());
                self.assert(claim, node.span);
            }
            Kind::Throw => self.throw(node),
            Kind::For => self.for_loop(node),
            Kind::While => self.while_loop(node),
            Kind::Try => self.attempt(node),
            Kind::With => self.with(node.managers(), node),
            Kind::Import => self.import(node),
            Kind::Module => self.module(node),
            Kind::Marked => self.marked(node),
            _ => return None,
        }
        Some(Term::nothing())
    }

    fn give_back(&mut self, node: &'a Node) {
        let value = self.value(node.value());
        self.offer(value);
        self.exit(Reach::Function, Cause::EarlyExit, Claim::constant(true), node.span);
    }

    /// Notes a value that the current function returns or yields.
    pub(super) fn offer(&mut self, value: Term) {
        let reached = self.flow.condition(self.frame.guards);
        let has_failed = self.flow.failed_at == Some(self.flow.guards.len());
        let is_settled =
            self.frame.results.iter().rev().nth(1) == Some(&Claim::constant(true).term);
        if reached.truth() != Some(false) && !has_failed && !is_settled {
            self.frame.results.extend([reached.term, value]);
        }
    }

    fn marked(&mut self, node: &'a Node) {
        let terms = self.mark_terms(node);
        if node.body().is_absent() {
            return self.scopes.get_mut(self.frame.scope).marks.extend(terms);
        }
        let read = terms.iter().flat_map(|(term, _)| self.read_mark(term));
        let holds = Claim::all(read.filter_map(|mark| match mark {
            Mark::Guard(_, holds) => Some(holds),
            _ => None,
        }));
        let guard = self.guard(Cause::Condition, holds, node.span);
        self.guarded(guard, |reducer| {
            reducer.run(node.body());
            Term::nothing()
        });
    }

    pub(super) fn declaration(&mut self, node: &'a Node) -> Term {
        let value = self.value(node.value());
        if !value.is_open {
            self.note_words(value.id, &node.detail, node.span);
        }
        if self.may_act(&value) && node.value().kind != Kind::Name && !value.is_open {
            self.step(&value, true, node.span);
        }
        self.bind(node.target(), value.clone(), false);
        value
    }

    pub(super) fn assignment(&mut self, node: &'a Node) -> Term {
        let value = self.value(node.value());
        if value.has_call && !value.is_open {
            self.step(&value, true, node.span);
        }
        self.bind(node.target(), value.clone(), true);
        value
    }

    /// Gives the names of a pattern their parts of `value`, as new names or as `existing` ones.
    pub(super) fn bind(&mut self, pattern: &'a Node, value: Term, existing: bool) {
        match pattern.kind {
            Kind::Name if pattern.text == "_" => {}
            Kind::Name => {
                let value = self.kept(value);
                let found = self.scopes.find(self.frame.scope, &pattern.text).filter(|_| existing);
                // Assigning to an imported or global name changes what other code sees, so it is a
                // step.
                if existing && found.as_ref().is_none_or(|(_, old)| !old.origin().is_empty()) {
                    self.store(Term::name(&pattern.text), &value, pattern);
                }
                self.scopes.set(
                    found.map_or(self.frame.scope, |(scope, _)| scope),
                    &pattern.text,
                    value,
                );
            }
            Kind::Parameter => {
                let is_left_out = value.is_nothing() && !pattern.default().is_absent();
                let value = if is_left_out { self.value(pattern.default()) } else { value };
                self.bind(pattern.target(), value, existing);
            }
            Kind::List => self.bind_items(&pattern.children, &value, existing),
            Kind::Call => match (pattern.callee().text.as_str(), pattern.arguments()) {
                (name, parts) if value.kind == Kind::Call && value.last_name() == name => {
                    self.bind_items(parts, &Term::list(value.arguments()), existing);
                }
                ("Ok" | "Some", [inner]) => self.bind(inner, value.unwrapped(), existing),
                (name, parts) => self.bind_items(parts, &Term::other(name, [value]), existing),
            },
            Kind::Map => {
                self.trace.read.insert(value.id);
                for entry in &pattern.children {
                    let part =
                        self.member(value.clone(), &entry.children.first().unwrap_or(entry).text);
                    self.bind(entry.children.last().unwrap_or(entry), part, existing);
                }
            }
            Kind::Member | Kind::Index | Kind::Unary => self.bind_place(pattern, value),
            _ => {}
        }
    }

    fn bind_items(&mut self, patterns: &'a [Node], value: &Term, existing: bool) {
        for (at, pattern) in patterns.iter().enumerate() {
            match (pattern.kind, value.items()) {
                (Kind::Spread, items) => {
                    let rest = items.and_then(|items| items.get(at..)).map(Term::list);
                    self.bind(
                        pattern.value(),
                        rest.unwrap_or_else(|| Term::other("rest", [value.clone()])),
                        existing,
                    );
                }
                (_, Some(items)) => self.bind(
                    pattern,
                    items.get(at).cloned().unwrap_or_else(Term::nothing),
                    existing,
                ),
                _ => {
                    self.trace.read.insert(value.id);
                    self.bind(
                        pattern,
                        fold::index(value.clone(), Term::number(at as f64)),
                        existing,
                    );
                }
            }
        }
    }

    /// `object.field = value` or `object[key] = value`.
    fn bind_place(&mut self, target: &'a Node, value: Term) {
        let owner = if target.kind == Kind::Unary { target.operand() } else { target.object() };
        if let Some(name) = self.language.exported(target) {
            let module = self.scopes.outwards(self.frame.scope).last().unwrap_or_default();
            return self.scopes.set(module, name, value);
        }
        let object = self.value(owner);
        match object.link {
            Link::Instance(scope)
                if object.is(Kind::Name, "self") && target.kind == Kind::Member =>
            {
                let value = self.kept(value);
                self.scopes.set(scope, &target.text, value);
            }
            // A class may be given its attributes after its definition.
            Link::Namespace(scope)
                if target.kind == Kind::Member
                    && self.running.is_none()
                    && value.is_literal
                    && self.is_since(Edition::Second) =>
            {
                self.store(Term::name(&target.text), &value, target);
                self.scopes.set(scope, &target.text, value);
            }
            Link::Function(function) if self.conventions.switch_variable == Some(&target.text) => {
                let guard = self.guard(Cause::NotCollected, Claim::of(&value), target.span);
                self.functions
                    .get_mut(function)
                    .into_iter()
                    .for_each(|it| it.guards.push(guard.clone()));
            }
            _ => {
                if self.overwrite(target, &value).is_none() {
                    self.share(owner);
                }
                let place = match target.kind {
                    Kind::Index => Term::new(Kind::Index, "", [object, self.value(target.key())]),
                    _ => Term::new(Kind::Member, self.renames.canonical(&target.text), [object]),
                };
                self.store(place, &value, target);
            }
        }
    }

    /// Follows a write into a variable's literal table or record.
    fn overwrite(&mut self, mut target: &'a Node, value: &Term) -> Option<()> {
        let mut keys = Vec::new();
        while target.kind != Kind::Name {
            keys.push(match (target.kind, target.key()) {
                (Kind::Member, _) => Term::string(self.renames.canonical(&target.text)),
                (Kind::Index, key) if key.kind != Kind::Call => self.aside(|it| it.value(key)).0,
                _ => return None,
            });
            target = target.object();
        }
        keys.reverse();
        let (scope, whole) = self.scopes.find(self.frame.scope, &target.text)?;
        let whole = fold::overwritten(&whole, &keys, value).filter(|_| self.flow.callbacks == 0)?;
        self.spend(whole.children.len() / 8).then(|| self.scopes.set(scope, &target.text, whole))
    }

    fn store(&mut self, place: Term, value: &Term, node: &Node) {
        self.trace.read.insert(value.id);
        self.step(&Term::new(Kind::Assign, "=", [place, value.clone()]), false, node.span);
    }

    /// Stops trusting the content of the collection that `node` names.
    pub(super) fn share(&mut self, node: &'a Node) {
        match node.kind {
            Kind::Member | Kind::Index => return self.share(node.object()),
            Kind::Keyword => return self.share(node.value()),
            _ => {}
        }
        let found =
            self.scopes.find(self.frame.scope, &node.text).filter(|_| node.kind == Kind::Name);
        if let Some((scope, value)) =
            found.filter(|(_, it)| matches!(it.kind, Kind::List | Kind::Map) && !it.is_open)
        {
            self.scopes.set(scope, &node.text, value.linked(Link::Shared));
        }
    }

    /// Stops trusting a variable's value altogether.
    pub(super) fn forget_value(&mut self, name: &str) {
        if let Some((scope, value)) = self.scopes.find(self.frame.scope, name) {
            let value = self.force(scope, name, value);
            if !value.has_call && !value.is_open && value.kind != Kind::Other {
                self.scopes.set(scope, name, Term::other("changed", [value]));
            }
        }
    }
}
