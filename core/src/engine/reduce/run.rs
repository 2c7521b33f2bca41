//! Runs one test: its set-up, its fixtures, and its body once for each row.

use super::cases::RowRun;
use super::declarations::own_instance;
use super::details::ANY_TEST;
use super::functions::{Function, function_term, harness};
use super::scopes::ScopeId;
use super::trace::{Event, Gathered, Trace};
use super::{Frame, Reducer, Running};
use crate::engine::claim::{Claim, Relation};
use crate::engine::fold;
use crate::engine::language::{Argument, Mark};
use crate::engine::model::{Cause, Guard, Place, Test, TestKind};
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Link, Term, option, positional};
use crate::prelude::*;

/// A declared test, with all that surrounds it.
pub(super) struct TestPlan {
    pub(super) suites: Vec<String>,
    pub(super) name: String,
    pub(super) place: Place,
    pub(super) owner: ScopeId,
    pub(super) body: Body,
    pub(super) guards: Vec<Guard>,
    pub(super) marks: Vec<(Term, Place)>,
    /// What its file and suites did while they were declared.
    pub(super) shared: Vec<Event>,
    pub(super) set_up: Vec<Term>,
    pub(super) tear_down: Vec<Term>,
    pub(super) focus: Option<(Place, usize)>,
    /// The row of the loop that declared it.
    pub(super) row: Option<Term>,
}

pub(super) enum Body {
    Function(Term),
    /// With a table, and whether a row that is a list is spread over the parameters.
    Callback {
        function: Term,
        rows: Option<(Term, bool)>,
        inputs: Vec<Term>,
    },
    /// A macro's use, by its number among the functions.
    Macro(usize),
    /// What a file did as it loaded.
    Script(Vec<Event>),
}

impl TestPlan {
    pub(super) fn new(name: String, place: Place, owner: ScopeId) -> Self {
        Self {
            suites: Vec::new(),
            name,
            place,
            owner,
            body: Body::Script(Vec::new()),
            guards: Vec::new(),
            marks: Vec::new(),
            shared: Vec::new(),
            set_up: Vec::new(),
            tear_down: Vec::new(),
            focus: None,
            row: None,
        }
    }
}

impl<'a> Reducer<'a> {
    pub(super) fn run_plan(&mut self, plan: &TestPlan) -> Test {
        let (mut gathered, mut helpers) = (Gathered::default(), Vec::new());
        self.running = Some(Running {
            place: plan.place.clone(),
            owner: plan.owner,
            first_scope: self.scopes.count(),
        });
        self.is_cut_short = self.fuel == 0;
        let marks = self.read_marks(&plan.marks);
        let kind = match plan.body {
            Body::Macro(_) | Body::Script(_) => TestKind::Unnamed,
            _ if marks.iter().any(|(mark, _)| matches!(mark, Mark::Doctest)) => TestKind::Doctest,
            _ => TestKind::Declared,
        };
        let (cases, Trace { mut notes, .. }) = self.aside(|reducer| {
            reducer.note_marks(&plan.marks);
            reducer.note_bases(plan.owner);
            reducer.cases(plan, marks)
        });
        for case in cases {
            let checkpoint = self.scopes.checkpoint();
            let (shared, trace) = self.aside(|reducer| reducer.run_case(plan, &case));
            self.scopes.undo(checkpoint);
            gathered.add(shared, &trace);
            gathered.results.add(case.row.as_ref(), &plan.guards);
            helpers.extend(trace.helpers);
            notes.extend(trace.notes);
        }
        helpers.sort_by(|(a, at), (b, other)| (a, at.span).cmp(&(b, other.span)));
        helpers.dedup_by(|(a, at), (b, other)| a == b && at.span == other.span);
        helpers.retain(|(_, place)| !plan.place.holds(place));
        gathered.assertions.shrink_to_fit();
        self.hold(size_of::<Test>() + notes.iter().map(size_of_val).sum::<usize>());
        Test {
            suites: plan.suites.clone(),
            name: plan.name.clone(),
            place: plan.place.clone(),
            assertions: gathered.assertions,
            steps: gathered.steps,
            passed: gathered.passed,
            timeouts: gathered.timeouts,
            results: gathered.results,
            truisms: gathered.truisms,
            helpers,
            notes,
            focus: plan.focus.clone(),
            kind,
            is_empty: match &plan.body {
                Body::Function(function) | Body::Callback { function, .. } => {
                    self.function(function).is_some_and(|it| it.node.statements().is_empty())
                }
                Body::Macro(_) | Body::Script(_) => false,
            },
            titles: Vec::new(),
            is_cut_short: self.is_cut_short,
        }
    }

    pub(super) fn read_marks(&mut self, terms: &[(Term, Place)]) -> Vec<(Mark, Place)> {
        let mut all = Vec::new();
        for (term, place) in terms {
            let mut marks = self.read_mark(term);
            // A function in a table, or one that wraps the test, is still to be called.
            let is_table =
                marks.iter().any(|it| matches!(it, Mark::Table { .. } | Mark::Fixture { .. }));
            if term.is_open && !is_table && term.kind != Kind::Function {
                let (sealed, _) = self.aside(|it| it.seal(term));
                marks = self.read_mark(&sealed);
            }
            all.extend(marks.into_iter().map(|mark| (mark, place.clone())));
        }
        all
    }

    /// Gives how many of the trace's events came before the test's own body.
    fn run_case(&mut self, plan: &TestPlan, case: &RowRun) -> usize {
        let (span, first_function) = (plan.place.span, self.functions.len());
        self.fixtures.clear();
        self.trace.events = plan.shared.clone();
        self.trace.row = case.row.clone();
        self.flow.guards = plan.guards.clone();
        let mut wrappers = Vec::new();
        for (mark, place) in &case.marks {
            match mark {
                Mark::Guard(cause, holds) => self.flow.guards.push(Guard {
                    cause: *cause,
                    holds: holds.clone(),
                    place: place.clone(),
                }),
                Mark::Timeout(limit) => self.limit_time("", *limit, place.span),
                Mark::Uses(names) => {
                    names.iter().for_each(|name| drop(self.fixture(&name.text, plan, case)))
                }
                Mark::Other(wrapper) if wrapper.kind == Kind::Function => wrappers.push(wrapper),
                Mark::Other(mark) => self.step(mark, false, place.span),
                _ => {}
            }
        }
        plan.set_up.iter().for_each(|hook| self.run_hook(hook, plan, case));
        let shared = self.trace.events.len();
        if let Body::Callback { function, .. } = &plan.body {
            self.expect_type_errors(function);
        }
        self.run_body(plan, case, &wrappers);
        for (mark, place) in &case.marks {
            if let Mark::Throws(class, message) = mark {
                let subject =
                    self.trace.take_last_step(shared).map_or_else(Term::nothing, |(_, step)| step);
                let mut assertion = self.new_assertion(
                    Claim::throws(subject, class.clone(), message.clone()),
                    place.span,
                );
                assertion.site = plan.place.clone();
                self.trace.events.push(Event::Assertion(assertion));
            }
        }
        self.run_unused(first_function, plan);
        if !self
            .trace
            .since(shared)
            .iter()
            .any(|it| matches!(it, Event::Assertion(_)) || self.trace.step(it).is_some())
        {
            // A test that does nothing is identified by its name, so that two such tests differ.
            let name =
                self.new_assertion(Claim::about(Relation::Runs, Term::string(&plan.name)), span);
            self.trace.read.insert(name.claim.subject.id);
            self.trace.events.push(Event::Step { assertion: name, is_kept: true });
            let assertion = self.new_assertion(Claim::about(Relation::Runs, Term::nothing()), span);
            self.trace.events.push(Event::Step { assertion, is_kept: false });
        }
        // The steps of a tear-down lead to no assertion, but one of them may fail the test.
        let end = self.trace.events.len();
        plan.tear_down.iter().for_each(|hook| self.run_hook(hook, plan, case));
        let last = self.trace.events.split_off(end);
        let steps: Vec<_> = last.iter().filter_map(|event| self.trace.step(event)).collect();
        steps.iter().for_each(|step| self.note(ANY_TEST, step.id, Span::default()));
        self.trace.events.push(Event::Restart);
        self.trace.events.extend(last.into_iter().filter(|it| matches!(it, Event::Assertion(_))));
        shared
    }

    fn run_body(&mut self, plan: &TestPlan, case: &RowRun, wrappers: &[&Term]) {
        let span = plan.place.span;
        let result = match &plan.body {
            Body::Script(events) => return self.trace.events.extend(events.iter().cloned()),
            Body::Callback { function, .. } if function.is_nothing() => return,
            // Some runners give a `done` after the context.
            Body::Callback { function, rows: None, inputs } if inputs.is_empty() => {
                self.apply(function, &[harness(), harness()], span)
            }
            Body::Callback { function, rows: None, inputs } => {
                self.apply(function, &[&[harness()], &inputs[..]].concat(), span)
            }
            Body::Callback { function, .. } => self.apply(function, &case.arguments, span),
            Body::Macro(number) => {
                let Some(call) = self.functions.get(*number).cloned() else { return };
                return self.within(Frame::new(call.file, call.scope), |it| it.run(call.node));
            }
            Body::Function(term) => {
                let Some(function) = self.function(term) else { return };
                let arguments = self.arguments(&function, plan, case);
                if self.language.needs_plugin(function.node) {
                    self.step(&Term::name("coroutine"), false, span);
                }
                let wrapped = wrappers
                    .iter()
                    .rev()
                    .fold(term.clone(), |inner, it| self.apply(it, &[inner], span));
                let is_followed = wrapped.kind == Kind::Function;
                if !is_followed {
                    self.step(&wrapped, false, span);
                }
                let body = if is_followed { wrapped } else { term.clone() };
                self.apply(&body, &arguments, span)
            }
        };
        self.run_result(&result, span);
    }

    fn run_hook(&mut self, hook: &Term, plan: &TestPlan, case: &RowRun) {
        let Some(function) = self.function(hook) else { return };
        if self.fixture_rows(&function).is_some() {
            self.run_fixture(hook, plan, case);
        } else {
            let arguments = self.arguments(&function, plan, &RowRun::default());
            let result = self.apply(hook, &arguments, plan.place.span);
            self.run_result(&result, plan.place.span);
        }
    }

    /// What the runner passes for each parameter of a test, hook or fixture.
    fn arguments(&mut self, function: &Function<'a>, plan: &TestPlan, case: &RowRun) -> Vec<Term> {
        let given = positional(&case.arguments);
        let (mut given, mut count) = (given.iter().peekable(), 0.0);
        let mut argument = |parameter: &Node| {
            let name = parameter.target().text.as_str();
            count += 1.0;
            match self.language.argument(parameter) {
                Argument::Instance => own_instance(plan.owner),
                Argument::Suite => Term::name("self").linked(Link::Harness),
                Argument::Harness => harness(),
                Argument::Named | Argument::FixtureRow(_)
                    if let Some(value) = option(&case.arguments, name) =>
                {
                    value
                }
                _ if let Some(any) = given.peek().filter(|it| it.kind == Kind::Spread) => {
                    fold::index(any.value(), Term::number(count))
                }
                Argument::Cell(convert) => given.next().map_or_else(
                    || Term::name(&parameter.text).linked(Link::Context),
                    |it| convert(it, &parameter.text),
                ),
                Argument::FixtureRow(field) => {
                    let holder = |row| {
                        Term::new(
                            Kind::Map,
                            "",
                            [Term::new(Kind::Pair, "", [Term::string(field), row])],
                        )
                    };
                    option(&case.arguments, &row_name(function.node))
                        .map_or(Term::name(name).linked(Link::Context), holder)
                }
                Argument::Named => self
                    .fixture(name, plan, case)
                    .or_else(|| given.next().cloned())
                    .unwrap_or_else(|| Term::name(name)),
            }
        };
        let is_supplied = |it: &&Node| it.default().is_absent() || !it.text.is_empty();
        function.node.parameters().iter().filter(is_supplied).map(&mut argument).collect()
    }

    /// The fixture called `name`, with its rows.
    pub(super) fn find_fixture(&self, name: &str, owner: ScopeId) -> Option<(Term, Option<Term>)> {
        let (_, term) = self.scopes.find(owner, name)?;
        let rows = self.fixture_rows(&self.function(&term)?)?;
        Some((term, rows))
    }

    /// `None` if the function is no fixture, and `Some(None)` for a fixture without a table.
    pub(super) fn fixture_rows(&self, function: &Function<'a>) -> Option<Option<Term>> {
        self.definition(function).marks.into_iter().find_map(|mark| match mark {
            Mark::Fixture { values, .. } => Some(values),
            _ => None,
        })
    }

    fn fixture(&mut self, name: &str, plan: &TestPlan, case: &RowRun) -> Option<Term> {
        let (term, _) = self.find_fixture(name, plan.owner)?;
        Some(self.deeper(|reducer| reducer.run_fixture(&term, plan, case)))
    }

    fn run_fixture(&mut self, term: &Term, plan: &TestPlan, case: &RowRun) -> Term {
        let (Link::Function(number), Some(function)) = (term.link.clone(), self.function(term))
        else {
            return Term::nothing();
        };
        if let Some(value) = self.fixtures.get(&number) {
            return value.clone();
        }
        self.fixtures.insert(number, Term::name(&function.node.text));
        let own = RowRun {
            arguments: case
                .arguments
                .iter()
                .filter(|it| it.kind == Kind::Keyword)
                .cloned()
                .collect(),
            ..RowRun::default()
        };
        self.note_marks(&function.marks);
        let arguments = self.arguments(&function, plan, &own);
        let mut value = self.apply(term, &arguments, plan.place.span);
        let rows = self.fixture_rows(&function).flatten();
        if let Some(rows) =
            rows.filter(|_| option(&own.arguments, &row_name(function.node)).is_none())
        {
            value = Term::other("item", [rows, value]);
        }
        if value.has_call {
            self.step(&value, true, plan.place.span);
        }
        self.fixtures.insert(number, value.clone());
        value
    }

    /// Follows the functions that a test defined and never used, for the assertions in them.
    fn run_unused(&mut self, first: usize, plan: &TestPlan) {
        for number in first..self.functions.len() {
            let Some(function) = self
                .functions
                .get(number)
                .filter(|it| !it.is_used && it.node.kind == Kind::Function)
                .cloned()
            else {
                continue;
            };
            if matches!(plan.body, Body::Macro(_)) && self.is_test(&function_term(number)) {
                let marks = self.read_marks(&function.marks);
                let guards = marks.into_iter().filter_map(|(mark, place)| match mark {
                    Mark::Guard(cause, holds) => Some(Guard { cause, holds, place }),
                    _ => None,
                });
                self.flow.guards.extend(guards);
                self.run_action(&function_term(number), plan.place.span);
            } else if plan.place.holds(&function.place()) {
                let start = self.trace.events.len();
                let guard = Guard {
                    cause: Cause::NeverCalled,
                    holds: Claim::constant(false),
                    place: function.place(),
                };
                let arguments = self.placeholders(&function, 0);
                self.flow.callbacks += 1;
                self.guarded(guard, |reducer| {
                    reducer.apply(&function_term(number), &arguments, plan.place.span)
                });
                self.flow.callbacks -= 1;
                let events = self.trace.events.split_off(start);
                self.trace
                    .events
                    .extend(events.into_iter().filter(|it| matches!(it, Event::Assertion(_))));
            }
        }
    }
}

/// The name under which a case holds the row of this fixture.
pub(super) fn row_name(fixture: &Node) -> String {
    format!("{}.param", fixture.text)
}
