//! Finds the tests that a file defines, as its language's runner would.

use super::Reducer;
use super::declarations::{namespace, quote};
use super::functions::{Function, function_term};
use super::run::{Body, TestPlan};
use super::scopes::ScopeId;
use super::trace::Event;
use crate::engine::claim::Claim;
use crate::engine::imports::Parent;
use crate::engine::language::{Class, Definition, Mark};
use crate::engine::model::{Cause, Guard, Place, Test};
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Link, Term};
use crate::engine::{Edition, Role};
use crate::prelude::*;

/// What the classes and modules around a test give it.
#[derive(Clone, Default)]
struct Surroundings {
    suites: Vec<String>,
    guards: Vec<Guard>,
    marks: Vec<(Term, Place)>,
    set_up: Vec<Term>,
    tear_down: Vec<Term>,
}

impl<'a> Reducer<'a> {
    pub(super) fn collect(&mut self) -> Vec<Test> {
        self.open_suite();
        let scope = self.load(self.main);
        self.gather(scope, Surroundings::default());
        let events = core::mem::take(&mut self.trace.events);
        let guards = self.file_guards();
        self.close_suite(&events, 0, |plan| plan.guards.extend(guards.iter().cloned()));
        let mut plans = core::mem::take(&mut self.suites.plans);
        // A file may also be a script that asserts as it loads.
        let is_own = |event: &Event| matches!(event, Event::Assertion(it) if it.is_explicit() && it.place.path() == &self.main.parsed.source.path);
        if self.semantics.is_script
            && events.iter().any(is_own)
            && self.main.parsed.role == Role::Test
        {
            let whole = Span { start: 0, end: self.main.parsed.source.text.len() as u32 };
            let mut plan = TestPlan::new("(top level)".into(), self.place(whole), scope);
            plan.body = Body::Script(events);
            plans.push(plan);
        }
        let mut tests: Vec<_> = plans.iter().map(|plan| self.run_plan(plan)).collect();
        tests.sort_by_key(|test| test.place.span);
        tests
    }

    /// Whether the runner reads this file at all.
    fn file_guards(&mut self) -> Vec<Guard> {
        let (file, start) = (&self.main.parsed, Span::default());
        let never = self.guard(Cause::NotCollected, Claim::constant(false), start);
        if let Some(holds) = self.language.file_condition(&file.source.path) {
            return vec![Guard { holds, ..never }];
        }
        let Some(tree) = self.language.module_tree() else {
            return Vec::from_iter(
                (!matches!(file.role, Role::Test | Role::Source)).then_some(never),
            );
        };
        let parent = match &self.main.links.parent {
            Parent::NotNeeded => return Vec::new(),
            Parent::Missing => return vec![never],
            Parent::File(path) => self.library.get(path).ok(),
        };
        let (Some(parent), Some(name)) = (parent, tree.name(&file.source.path)) else {
            return Vec::new();
        };
        let is_declaration = |node: &&Node| {
            node.kind == Kind::Module && node.text == name && node.body().is_absent()
        };
        let Some(declaration) = parent.parsed.tree.descendants().find(is_declaration) else {
            return vec![never];
        };
        let place = Place { source: parent.parsed.source.clone(), span: declaration.span };
        let marks = declaration.marks().iter().flat_map(|it| self.read_mark(&quote(it)));
        let guard = |mark| match mark {
            Mark::Guard(cause, holds) => Some(Guard { cause, holds, place: place.clone() }),
            _ => None,
        };
        marks.filter_map(guard).collect()
    }

    fn gather(&mut self, scope: ScopeId, mut around: Surroundings) {
        let is_class = !around.suites.is_empty() && self.conventions.inherits_tests;
        let family = self.scopes.family(scope);
        for &member in family.iter().rev() {
            self.add_surroundings(member, is_class || member == scope, &mut around);
        }
        let own = if is_class { family.as_slice() } else { core::slice::from_ref(&scope) };
        let functions: Vec<_> =
            own.iter().flat_map(|&it| self.scopes.get(it).functions.clone()).collect();
        for number in functions {
            let (term, Some(function)) =
                (function_term(number), self.functions.get(number).cloned())
            else {
                continue;
            };
            let name = function.name();
            let is_hidden = self.semantics.last_definition_wins
                && self
                    .scopes
                    .member(scope, name)
                    .is_none_or(|(_, it)| it.kind != Kind::List && !self.may_be(&it, &term));
            // A method that another file adds to a type is a test of that file.
            let is_stranger =
                self.semantics.types_are_open && !core::ptr::eq(function.file, self.main);
            if self.is_test(&term) && !is_hidden && !is_stranger {
                self.plan_function(name, term, &function, scope, &around);
            }
        }
        for (name, member) in self.scopes.get(scope).members.clone() {
            let is_hidden = self.semantics.last_definition_wins
                && self
                    .scopes
                    .member(scope, &name)
                    .is_none_or(|(_, it)| !self.may_be(&it, &namespace(member)));
            if !is_hidden && around.suites.len() < 32 {
                let mut inside = around.clone();
                inside.guards.extend(self.class_guard(&name, member, is_class));
                inside.suites.push(name);
                self.gather(member, inside);
            }
        }
    }

    /// Gives the tests that calls in a class's body declared, from `first` on, what its methods get.
    pub(super) fn adopt_plans(&mut self, first: usize, name: &str, class: ScopeId) {
        if self.suite().is_none() || self.suites.plans.len() == first {
            return;
        }
        let mut around = Surroundings::default();
        for member in self.scopes.family(class).into_iter().rev() {
            self.add_surroundings(member, true, &mut around);
        }
        for plan in self.suites.plans.iter_mut().skip(first) {
            plan.suites.insert(0, name.into());
            plan.set_up.splice(..0, around.set_up.iter().cloned());
            plan.tear_down.extend(around.tear_down.iter().cloned());
        }
    }

    /// Whether a name's value is `definition`, under some condition or always.
    fn may_be(&self, value: &Term, definition: &Term) -> bool {
        value == definition
            || (value.kind == Kind::If
                && self.is_since(Edition::Second)
                && value.contains(definition))
    }

    fn add_surroundings(&self, scope: ScopeId, is_own: bool, around: &mut Surroundings) {
        let (scope, place) = (self.scopes.get(scope), self.place(Span::default()));
        for &number in &scope.functions {
            let Some(function) = self.functions.get(number) else { continue };
            let definition = self.definition(function);
            let has = |is_wanted: fn(&Mark) -> bool| definition.marks.iter().any(is_wanted);
            let is_named = |names: &[&str]| {
                is_own
                    && names.contains(&definition.name)
                    && !has(|it| matches!(it, Mark::Fixture { .. }))
            };
            around
                .marks
                .extend(self.language.lent_mark(&definition).map(|mark| (mark, function.place())));
            if is_named(self.conventions.set_up)
                || has(|it| matches!(it, Mark::SetUp | Mark::Fixture { is_automatic: true, .. }))
            {
                around.set_up.push(function_term(number));
            } else if is_named(self.conventions.tear_down) || has(|it| matches!(it, Mark::TearDown))
            {
                around.tear_down.push(function_term(number));
            }
        }
        if is_own {
            around.guards.extend(scope.guards.iter().cloned());
            around.marks.extend(scope.marks.iter().cloned());
            let variable = |name: Option<&str>| scope.values.get(name?);
            let listed = variable(self.conventions.marks_variable).map(Term::one_or_many);
            around.marks.extend(listed.into_iter().flatten().map(|mark| (mark, place.clone())));
            let skipped =
                variable(self.conventions.skip_variable).filter(|_| self.is_since(Edition::Second));
            around.guards.extend(skipped.map(|it| Guard {
                cause: Cause::Skip,
                holds: Claim::of(it).not(),
                place: place.clone(),
            }));
            let collected = variable(self.conventions.switch_variable).map(Claim::of);
            around.guards.extend(collected.map(|holds| Guard {
                cause: Cause::NotCollected,
                holds,
                place,
            }));
        }
    }

    /// A guard for a class in which the runner does not look for tests.
    fn class_guard(&self, name: &str, class: ScopeId, is_nested: bool) -> Option<Guard> {
        let (scope, family) = (self.scopes.get(class), self.scopes.family(class));
        let class = Class {
            name,
            is_nested,
            marks: scope.marks.iter().map(|(mark, _)| mark.last_name()).collect(),
            bases: family
                .iter()
                .flat_map(|&it| &self.scopes.get(it).bases)
                .map(Term::last_name)
                .collect(),
            members: &scope.values,
        };
        (!self.language.collects(&class))
            .then(|| self.guard(Cause::NotCollected, Claim::constant(false), Span::default()))
    }

    pub(super) fn is_test(&self, term: &Term) -> bool {
        let Link::Function(number) = term.link else { return false };
        self.functions.get(number).is_some_and(|it| self.language.is_test(&self.definition(it)))
    }

    pub(super) fn definition(&self, function: &Function<'a>) -> Definition<'a> {
        Definition {
            name: function.name(),
            node: function.node,
            marks: function.marks.iter().flat_map(|(mark, _)| self.read_mark(mark)).collect(),
            file: &function.file.parsed.tree,
        }
    }

    fn plan_function(
        &mut self,
        name: &str,
        term: Term,
        function: &Function,
        owner: ScopeId,
        around: &Surroundings,
    ) {
        let mut plan = TestPlan::new(name.into(), function.place(), owner);
        plan.suites = around.suites.clone();
        plan.guards = [around.guards.as_slice(), &function.guards].concat();
        plan.marks = [around.marks.as_slice(), &function.marks].concat();
        (plan.set_up, plan.tear_down) = (around.set_up.clone(), around.tear_down.clone());
        if self.language.is_passed_over(function.node) {
            plan.guards.push(Guard {
                cause: Cause::NotCollected,
                holds: Claim::constant(false),
                place: function.place(),
            });
        }
        plan.body = Body::Function(term);
        self.suites.plans.push(plan);
    }

    /// A macro used among the items of a test file is taken to declare one test.
    pub(super) fn declare_macro_test(&mut self, call: &'a Node, marked: Option<&'a Node>) {
        let is_own = core::ptr::eq(self.frame.file, self.main);
        let Some(name) = self.language.macro_test(call).filter(|_| is_own) else { return };
        let mut plan = TestPlan::new(name.into(), self.place(call.span), self.frame.scope);
        for scope in self.scopes.outwards(self.frame.scope) {
            plan.marks.extend(self.scopes.get(scope).marks.iter().cloned());
        }
        if let Some(marked) = marked.filter(|_| self.is_since(Edition::Second)) {
            plan.marks.extend(self.mark_terms(marked));
        }
        plan.body = Body::Macro(self.register(call, Vec::new()));
        self.suites.plans.push(plan);
    }
}
