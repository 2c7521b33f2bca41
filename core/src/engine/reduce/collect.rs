//! Finds the tests that a file defines, as its language's runner would.

use super::Reducer;
use super::declarations::quote;
use super::functions::{Function, function_term};
use super::run::{Body, Plan};
use super::scopes::ScopeId;
use super::trace::Event;
use crate::engine::Role;
use crate::engine::claim::Claim;
use crate::engine::imports::{Parent, rust_module};
use crate::engine::model::{Cause, Guard, Place, Test};
use crate::engine::syntax::{Kind, Language, Node, Span};
use crate::engine::term::{Link, Term};
use crate::engine::vocabulary::marks;
use crate::engine::vocabulary::marks::Mark;
use crate::prelude::*;

const SET_UP: &[&str] = &[
    "<init>",
    "setUpModule",
    "setup_module",
    "setUpClass",
    "setup_class",
    "SetupSuite",
    "setup_function",
    "setup_method",
    "setup",
    "setUp",
    "asyncSetUp",
    "SetupTest",
];
const TEAR_DOWN: &[&str] = &["tearDown", "teardown_method", "teardown_function", "TearDownTest"];
/// Macros that stand among tests and declare none.
const NO_TESTS: &[&str] = &["lazy_static!", "thread_local!", "cfg_if!", "include!", "bitflags!"];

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
        let is_script = matches!(self.language, Language::Python | Language::JavaScript);
        if is_script && events.iter().any(is_own) && self.main.parsed.role == Role::Test {
            let whole = Span { start: 0, end: self.main.parsed.source.text.len() as u32 };
            let mut plan = Plan::new("(top level)".into(), self.place(whole), scope);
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
        if let Some(system) = marks::system_in_name(&file.source.path.text()) {
            return vec![Guard { holds: system, ..never }];
        }
        let parent = match &self.main.links.parent {
            _ if !matches!(file.role, Role::Test | Role::Source)
                && self.language != Language::Rust =>
            {
                return vec![never];
            }
            Parent::NotNeeded => return Vec::new(),
            Parent::Missing => return vec![never],
            Parent::File(path) => self.library.get(path).ok(),
        };
        let (Some(parent), Some((_, name))) = (parent, rust_module(&file.source.path)) else {
            return Vec::new();
        };
        let is_declaration = |node: &&Node| {
            node.kind == Kind::Module && node.text == name && node.body().is_absent()
        };
        let Some(declaration) = parent.parsed.tree.descendants().find(is_declaration) else {
            return vec![never];
        };
        let place = Place { source: parent.parsed.source.clone(), span: declaration.span };
        let marks =
            declaration.marks().iter().flat_map(|it| marks::read(Language::Rust, &quote(it)));
        let guard = |mark| match mark {
            Mark::Guard(cause, holds) => Some(Guard { cause, holds, place: place.clone() }),
            _ => None,
        };
        marks.filter_map(guard).collect()
    }

    fn gather(&mut self, scope: ScopeId, mut around: Surroundings) {
        let is_class = !around.suites.is_empty() && self.language != Language::Rust;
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
            let name = function.node.text.rsplit('.').next().unwrap_or_default();
            let is_hidden = matches!(self.language, Language::Python | Language::Java)
                && self
                    .scopes
                    .member(scope, name)
                    .is_none_or(|(_, it)| it.kind != Kind::List && it != term);
            let is_stranger =
                self.language == Language::Go && !core::ptr::eq(function.file, self.main);
            if self.is_test(&term) && !is_hidden && !is_stranger {
                self.plan_function(name, term, &function, scope, &around);
            }
        }
        for (name, member) in self.scopes.get(scope).members.clone() {
            let is_hidden = self.language == Language::Python
                && self
                    .scopes
                    .member(scope, &name)
                    .is_none_or(|(_, it)| it.link != Link::Namespace(member));
            if !is_hidden && around.suites.len() < 32 {
                let mut inside = around.clone();
                inside.guards.extend(self.class_guard(&name, member, is_class));
                inside.suites.push(name);
                self.gather(member, inside);
            }
        }
    }

    fn add_surroundings(&mut self, scope: ScopeId, is_own: bool, around: &mut Surroundings) {
        let place = self.place(Span::default());
        let scope = self.scopes.get(scope);
        for &number in &scope.functions {
            let Some(function) = self.functions.get(number) else { continue };
            let name = function.node.text.rsplit('.').next().unwrap_or_default();
            let is_named = |names: &[&str]| {
                is_own
                    && names.contains(&name)
                    && self.language != Language::Rust
                    && function.marks.iter().all(|(mark, _)| mark.last_name() != "fixture")
            };
            let marks: Vec<_> =
                function.marks.iter().flat_map(|(it, _)| marks::read(self.language, it)).collect();
            // JUnit 4 runs each test of the class for each row that such a method gives.
            if function.marks.iter().any(|(mark, _)| mark.last_name() == "Parameters") {
                let source = Term::call(Term::name("MethodSource"), &[Term::string(name)]);
                around.marks.push((source, function.place()));
            }
            if is_named(SET_UP)
                || marks
                    .iter()
                    .any(|it| matches!(it, Mark::SetUp | Mark::Fixture { is_automatic: true, .. }))
            {
                around.set_up.push(function_term(number));
            } else if is_named(TEAR_DOWN) || marks.iter().any(|it| matches!(it, Mark::TearDown)) {
                around.tear_down.push(function_term(number));
            }
        }
        if is_own {
            around.guards.extend(scope.guards.iter().cloned());
            around.marks.extend(scope.marks.iter().cloned());
            let listed = scope
                .values
                .get("pytestmark")
                .map(|it| it.items().map_or(vec![it.clone()], <[Term]>::to_vec));
            around.marks.extend(listed.into_iter().flatten().map(|mark| (mark, place.clone())));
            let collected = scope.values.get("__test__").map(Claim::of);
            around.guards.extend(collected.map(|holds| Guard {
                cause: Cause::NotCollected,
                holds,
                place,
            }));
        }
    }

    /// A guard for a class in which the runner does not look for tests.
    fn class_guard(&self, name: &str, class: ScopeId, is_nested: bool) -> Option<Guard> {
        let scope = self.scopes.get(class);
        let has_mark = |name| scope.marks.iter().any(|(mark, _)| mark.last_name() == name);
        let family = self.scopes.family(class);
        let is_test_case = family
            .iter()
            .flat_map(|&it| &self.scopes.get(it).bases)
            .any(|it| it.last_name().contains("Test"));
        let is_collected = match self.language {
            Language::Python => {
                is_test_case || (name.starts_with("Test") && !scope.values.contains_key("__init__"))
            }
            Language::Java => {
                !has_mark("abstract")
                    && !has_mark("private")
                    && (!is_nested || has_mark("Nested") || has_mark("static"))
            }
            _ => true,
        };
        (!is_collected)
            .then(|| self.guard(Cause::NotCollected, Claim::constant(false), Span::default()))
    }

    pub(super) fn is_test(&self, term: &Term) -> bool {
        let Link::Function(number) = term.link else { return false };
        let Some(function) = self.functions.get(number) else { return false };
        let name = function.node.text.rsplit('.').next().unwrap_or_default();
        let marks = || function.marks.iter().flat_map(|(it, _)| marks::read(self.language, it));
        let is_marked = || marks().any(|it| matches!(it, Mark::Test | Mark::Doctest));
        match self.language {
            Language::Python => {
                name.starts_with("test") && !marks().any(|it| matches!(it, Mark::Fixture { .. }))
            }
            Language::Go => {
                let rest =
                    ["Test", "Fuzz", "Example"].iter().find_map(|start| name.strip_prefix(start));
                rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase)) && name != "TestMain"
            }
            Language::Java => {
                let is_third_style = function.file.parsed.source.text.contains("extends TestCase");
                is_marked()
                    || (name.starts_with("test")
                        && function.parameters().is_empty()
                        && is_third_style)
            }
            Language::Rust => is_marked(),
            Language::JavaScript => false,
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
        let mut plan = Plan::new(name.into(), function.place(), owner);
        plan.suites = around.suites.clone();
        plan.guards = [around.guards.as_slice(), &function.guards].concat();
        plan.marks = [around.marks.as_slice(), &function.marks].concat();
        (plan.set_up, plan.tear_down) = (around.set_up.clone(), around.tear_down.clone());
        let is_passed_over =
            ["private", "static", "returns"].iter().any(|it| function.has_mark(it));
        if self.language == Language::Java && is_passed_over && !function.has_mark("TestFactory") {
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
    pub(super) fn declare_macro_test(&mut self, call: &'a Node) {
        if NO_TESTS.contains(&call.callee().text.as_str())
            || !core::ptr::eq(self.frame.file, self.main)
        {
            return;
        }
        let name =
            if call.argument(0).kind == Kind::Name { call.argument(0) } else { call.callee() };
        let mut plan = Plan::new(name.text.clone(), self.place(call.span), self.frame.scope);
        for scope in self.scopes.outwards(self.frame.scope) {
            plan.marks.extend(self.scopes.get(scope).marks.iter().cloned());
        }
        plan.body = Body::Macro(self.register(call, Vec::new()));
        self.suites.plans.push(plan);
    }
}
