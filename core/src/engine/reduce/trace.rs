//! What a test was seen to do, and how that becomes its assertions.

use super::Reducer;
use super::history::History;
use crate::engine::Edition;
use crate::engine::claim::{Claim, Relation};
use crate::engine::idioms::only_formats;
use crate::engine::model::{Assertion, Cause, Guard, Notes, Place, Results, Timeout};
use crate::engine::syntax::{Kind, Span};
use crate::engine::term::{Content, Identity, MAX_VISITS, Term, identity};
use crate::prelude::*;

#[derive(Clone)]
pub(super) enum Event {
    Assertion(Assertion),
    /// Code that runs, as an assertion that it raises no error. In `x = f()` the result `is_kept`;
    /// if `x` is then read, `f()` shows there and is no step of its own.
    Step {
        assertion: Assertion,
        is_kept: bool,
    },
    Timeout(Timeout),
    /// Code that ran, although its value went nowhere that counts, as into a `print`.
    Aside(Term),
    /// The start and the end of a row or subtest. If it asserts anything, its steps do not count as
    /// set-up for what comes after it.
    Enter,
    Leave,
    /// The start of tear-down, whose assertions do not depend on the steps of the test.
    Restart,
}

#[derive(Default)]
pub(super) struct Trace {
    pub(super) events: Vec<Event>,
    /// The values that were read from a variable.
    pub(super) read: BTreeSet<Identity>,
    pub(super) helpers: Vec<(String, Place)>,
    pub(super) row: Option<Term>,
    /// The subtests that are reported, each under its test's name.
    pub(super) subtests: Results,
    /// The innermost statement of the test itself that is being run.
    pub(super) site: Option<Place>,
    /// The call, if any, that has just given a promise of assertions.
    pub(super) promise: Option<Span>,
    /// How often the test has named its `done`, by which it waits for callbacks.
    pub(super) harness_uses: usize,
    pub(super) notes: Notes,
    pub(super) truisms: usize,
    /// The sum of the steps so far, but for those of rows that have ended.
    pub(super) clock: Identity,
    /// The calls whose results were put in variables, in order.
    pub(super) evaluated: Vec<Identity>,
}

impl Trace {
    pub(super) fn since(&self, start: usize) -> &[Event] {
        self.events.get(start..).unwrap_or_default()
    }

    /// Puts one more guard on the assertions and steps made since `start`.
    pub(super) fn guard_since(&mut self, start: usize, guard: &Guard) {
        for event in self.events.iter_mut().skip(start) {
            if let Event::Assertion(assertion) | Event::Step { assertion, .. } = event {
                assertion.guards.push(guard.clone());
            }
        }
    }

    /// Takes out the last step since `start`: the one that is expected to raise an error.
    /// Also gives where the events after it now begin.
    pub(super) fn take_last_step(&mut self, start: usize) -> Option<(usize, Term)> {
        let is_step =
            |event: &Event| matches!(event, Event::Step { assertion, .. } if !assertion.is_dead());
        let at = start + self.since(start).iter().rposition(is_step)?;
        match self.events.remove(at) {
            Event::Step { assertion, is_kept } => {
                let step = assertion.claim.subject;
                self.clock = self.clock.wrapping_sub(if is_kept { 0 } else { step.id });
                Some((at, step))
            }
            _ => None,
        }
    }

    /// The parts of every assertion, step and guard.
    fn shown(&self) -> BTreeSet<Identity> {
        let mut pending = Vec::new();
        for event in &self.events {
            match event {
                Event::Step { assertion, is_kept: true }
                    if self.read.contains(&assertion.claim.subject.id) => {}
                Event::Assertion(assertion) | Event::Step { assertion, .. } => {
                    pending.push(&assertion.claim.term);
                    pending.extend(assertion.guards.iter().map(|guard| &guard.holds.term));
                }
                _ => {}
            }
        }
        let mut shown = BTreeSet::new();
        while let Some(term) = pending.pop() {
            if !term.children.is_empty() && shown.insert(term.id) {
                pending.extend(&term.children);
            }
        }
        shown
    }

    /// The step that an event stands for, with the conditions on it.
    pub(super) fn step(&self, event: &Event) -> Option<Term> {
        let Event::Step { assertion, is_kept } = event else { return None };
        let step = &assertion.claim.subject;
        if assertion.is_dead() || (*is_kept && self.read.contains(&step.id)) {
            return None;
        }
        let conditions = assertion
            .guards
            .iter()
            .filter(|guard| matches!(guard.cause, Cause::Condition | Cause::Loop));
        let parts: Vec<_> =
            conditions.map(|guard| guard.holds.term.clone()).chain([step.clone()]).collect();
        Some(if parts.len() == 1 { step.clone() } else { Term::new(Kind::If, "", parts) })
    }
}

/// A row, a subtest or a whole test, while its assertions are gathered.
#[derive(Default)]
struct Section {
    setup: Identity,
    spelling: Identity,
    /// Steps that no assertion has followed yet. Those left at the end are assertions themselves.
    trailing: Vec<Assertion>,
    asserts: bool,
    repeats: BTreeMap<Identity, u128>,
    /// How often each value that is read from a variable was worked out.
    evaluations: BTreeMap<Identity, u128>,
    history: History,
    /// Where its own assertions are among the test's.
    members: Vec<usize>,
}

impl Section {
    fn identify(&mut self, mut assertion: Assertion) -> Assertion {
        let guards: BTreeSet<_> = assertion
            .guards
            .iter()
            .map(|guard| identity(&[guard.cause as u8], [guard.holds.term.id]))
            .collect();
        assertion.spelling = assertion.spelling.wrapping_add(self.spelling);
        assertion.setup = self.setup.wrapping_add(assertion.claim.subject.provenance);
        assertion.id = identity(
            b"check",
            [assertion.claim.term.id, assertion.setup].into_iter().chain(guards),
        );
        // The same call twice may well give two results, as `next(items)` does.
        if assertion.claim.subject.has_call {
            let repeats = self.repeats.entry(assertion.id).or_default();
            let most = self.evaluations.get(&assertion.claim.subject.id).map(|count| count - 1);
            assertion.id = assertion.id.wrapping_add(most.unwrap_or(*repeats).min(*repeats));
            *repeats += 1;
        }
        let row = assertion.row.as_ref().map_or(0, |row| row.id);
        assertion.history = self.history.so_far(&assertion.claim).wrapping_add(row);
        assertion.may_change_state = self.history.has_asked(&assertion.claim.subject);
        assertion
    }

    /// Counts the calls in `value` that the test shows nowhere, since they may have had an effect.
    fn add_hidden(&mut self, value: &Term, shown: &BTreeSet<Identity>) {
        let mut pending = vec![value];
        for _ in 0..MAX_VISITS {
            let Some(part) = pending.pop() else { break };
            match part.kind {
                _ if !part.has_call || shown.contains(&part.id) => {}
                Kind::Call if !only_formats(part.last_name()) => {
                    self.spelling = self.spelling.wrapping_add(part.id)
                }
                _ => pending.extend(&part.children),
            }
        }
    }

    /// Gives the steps that are left trailing.
    fn close(&mut self, assertions: &mut [Assertion]) -> Vec<Assertion> {
        let (steps, mut trailing) = (self.history.steps(), core::mem::take(&mut self.trailing));
        let complete =
            |assertion: &mut Assertion| assertion.history = assertion.history.wrapping_add(steps);
        self.members.iter().for_each(|&at| assertions.get_mut(at).into_iter().for_each(complete));
        trailing.iter_mut().for_each(complete);
        trailing
    }
}

#[derive(Default)]
pub(super) struct Gathered {
    pub(super) assertions: Vec<Assertion>,
    pub(super) steps: Vec<Term>,
    pub(super) passed: BTreeSet<(Identity, Identity)>,
    pub(super) timeouts: Vec<Timeout>,
    pub(super) results: Results,
    pub(super) truisms: usize,
}

impl Gathered {
    /// Adds one run of a test. The steps of `shared` are set-up, and never assertions of this test.
    pub(super) fn add(&mut self, shared: usize, trace: &Trace) {
        let (mut section, mut outer) = (Section::default(), Vec::new());
        let shown = core::cell::LazyCell::new(|| trace.shown());
        for (at, event) in trace.events.iter().enumerate() {
            match (event, trace.step(event)) {
                (Event::Assertion(assertion), _) => {
                    section.members.push(self.assertions.len());
                    self.assertions.push(section.identify(assertion.clone()));
                    if !assertion.is_dead() {
                        self.passed.extend(section.trailing.drain(..).map(|it| it.as_written()));
                        section.asserts = true;
                    }
                }
                (Event::Step { assertion, .. }, Some(step)) => {
                    if at >= shared {
                        let assertion = section.identify(assertion.clone());
                        section.trailing.push(assertion);
                    }
                    section.setup = identity(b"step", [section.setup, step.id, step.provenance]);
                    section.history.add_step(&step);
                    section.spelling = section
                        .spelling
                        .wrapping_add(step.spelling)
                        .wrapping_add(assertion.spelling);
                    self.steps.push(assertion.claim.subject.clone());
                }
                (Event::Step { assertion, .. }, None) => {
                    *section.evaluations.entry(assertion.claim.subject.id).or_default() += 1;
                    section.history.add_kept(&assertion.claim.subject);
                    if !assertion.is_dead() {
                        section.add_hidden(&assertion.claim.subject, &shown);
                    }
                }
                (Event::Aside(value), _) if value.has_call => section.add_hidden(value, &shown),
                (Event::Aside(word), _) => {
                    section.spelling = section.spelling.wrapping_add(word.id)
                }
                (Event::Timeout(timeout), _) => self.timeouts.push(timeout.clone()),
                (Event::Restart, _) => {
                    let trailing = core::mem::take(&mut section).close(&mut self.assertions);
                    self.assertions.extend(trailing);
                }
                (Event::Enter, _) => {
                    let history = section.history.inner();
                    let inner = Section {
                        setup: section.setup,
                        spelling: section.spelling,
                        history,
                        ..Section::default()
                    };
                    outer.push(core::mem::replace(&mut section, inner));
                }
                (Event::Leave, _) => {
                    let mut inner =
                        core::mem::replace(&mut section, outer.pop().unwrap_or_default());
                    let trailing = inner.close(&mut self.assertions);
                    if inner.asserts {
                        self.assertions.extend(trailing);
                        self.passed.extend(section.trailing.drain(..).map(|it| it.as_written()));
                        section.asserts = true;
                    } else {
                        section.trailing.extend(trailing);
                        (section.setup, section.spelling) = (inner.setup, inner.spelling);
                    }
                }
            }
        }
        let trailing = section.close(&mut self.assertions);
        self.assertions.extend(trailing);
        self.truisms += trace.truisms;
        self.results.count += trace.subtests.count;
        self.results.unknown_tables.extend_from_slice(&trace.subtests.unknown_tables);
    }
}

impl Reducer<'_> {
    pub(super) fn new_assertion(&mut self, claim: Claim, span: Span) -> Assertion {
        let guards = self.flow.in_force();
        self.spend(guards.len());
        // Its claim has a term of its own.
        self.hold(size_of::<(Assertion, Content)>() + size_of_val(guards.as_slice()));
        let place = self.place(span);
        let site = self.trace.site.clone().unwrap_or_else(|| place.clone());
        let spelling = guards
            .iter()
            .fold(self.flow.spelling, |sum, it| sum.wrapping_add(it.holds.term.spelling));
        Assertion {
            options: claim.options.clone(),
            claim,
            guards,
            spelling,
            may_change_state: false,
            setup: 0,
            id: 0,
            history: 0,
            row: self.trace.row.clone(),
            place,
            site,
        }
    }

    pub(super) fn assert(&mut self, claim: Claim, span: Span) {
        if claim.truth() == Some(false) {
            return self.fail(span);
        }
        self.trace.truisms += usize::from(claim.truth() == Some(true));
        for part in claim.conjuncts() {
            let assertion = self.new_assertion(part, span);
            self.trace.events.push(Event::Assertion(assertion));
        }
    }

    /// `if bad { fail }` and `if !bad { return }; fail` both assert that `bad` is false.
    pub(super) fn fail(&mut self, span: Span) {
        let is_unguarded = self.flow.guards.len() == self.frame.guards;
        self.end_in_error(span, is_unguarded && self.is_since(Edition::Second));
    }

    /// With `follows_exit`, the latest early exit is the condition of the error.
    pub(super) fn end_in_error(&mut self, span: Span, follows_exit: bool) {
        let exit = self.flow.exits.pop_if(|(_, guard)| {
            follows_exit && guard.cause == Cause::EarlyExit && guard.holds.truth().is_none()
        });
        let branch = self.flow.guards.pop_if(|it| exit.is_none() && it.cause == Cause::Condition);
        let condition = branch.as_ref().or(exit.as_ref().map(|(_, guard)| guard));
        let claim = condition.map_or(Claim::constant(false), |guard| guard.holds.clone().not());
        let place = condition.map(|guard| guard.place.clone());
        for part in claim.conjuncts() {
            let mut assertion = self.new_assertion(part, span);
            // The site may be the failing line inside the `if`, which says less than the whole.
            if let Some(place) = &place {
                assertion.site =
                    if place.holds(&assertion.site) { place.clone() } else { assertion.site };
                assertion.place = place.clone();
            }
            self.trace.events.push(Event::Assertion(assertion));
        }
        self.flow.guards.extend(branch);
        self.flow.exits.extend(exit);
        self.flow.failed_at = Some(self.flow.guards.len());
    }

    pub(super) fn step(&mut self, term: &Term, is_kept: bool, span: Span) {
        // What a file keeps in a variable counts only for the tests that read it.
        if is_kept && self.running.is_none() && self.flow.callbacks == 0 {
            return;
        }
        let term = self.seal(term);
        let assertion = self.new_assertion(Claim::about(Relation::Runs, term), span);
        if !is_kept && !assertion.is_dead() {
            self.trace.clock = self.trace.clock.wrapping_add(assertion.claim.subject.id);
        }
        self.trace.events.push(Event::Step { assertion, is_kept });
    }

    pub(super) fn limit_time(&mut self, on: &str, limit: f64, span: Span) {
        let place = self.place(span);
        self.trace.events.push(Event::Timeout(Timeout { on: on.into(), limit, place }));
    }

    /// Does `work` for one row of a table, or as one subtest.
    pub(super) fn for_row(&mut self, row: Term, work: impl FnOnce(&mut Self)) {
        let outer = self.trace.row.clone();
        self.trace.row = Some(match &outer {
            Some(outer) => Term::list([outer.clone(), row]),
            None => row,
        });
        self.trace.events.push(Event::Enter);
        let (clock, evaluated) = (self.trace.clock, self.trace.evaluated.len());
        work(self);
        self.trace.events.push(Event::Leave);
        self.trace.clock = clock;
        self.trace.evaluated.truncate(evaluated);
        self.trace.row = outer;
    }
}
