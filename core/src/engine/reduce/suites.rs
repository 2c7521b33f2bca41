//! JavaScript's tests, which a file declares by calling `describe` and `it`.

use super::Reducer;
use super::declarations::namespace;
use super::flow::Reach;
use super::functions::harness;
use super::run::{Body, Plan};
use super::trace::Event;
use super::wrappers::WRAPPED;
use crate::engine::claim::Claim;
use crate::engine::fold;
use crate::engine::model::{Cause, Guard, Place};
use crate::engine::syntax::{Kind, Span, words};
use crate::engine::term::{Link, Term, option};
use crate::engine::vocabulary::{Segment, root, segments};
use crate::prelude::*;

pub(super) const TESTS: &[&str] = &["it", "test", "specify", "xit", "xtest", "xspecify", "fit"];
const SUITES: &[&str] = &["describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"];
const SET_UP: &[&str] = &["before", "beforeEach", "beforeAll", "setup", "suiteSetup"];
const TEAR_DOWN: &[&str] = &["after", "afterEach", "afterAll", "teardown", "suiteTeardown"];

#[derive(Default)]
pub(super) struct Suites {
    /// The `describe` blocks being run, outermost first. The file itself is the first.
    open: Vec<Suite>,
    /// The tests declared so far. Each suite adds its hooks and steps to them as it closes.
    pub(super) plans: Vec<Plan>,
}

#[derive(Default)]
struct Suite {
    set_up: Vec<Term>,
    tear_down: Vec<Term>,
    first_plan: usize,
}

impl Reducer<'_> {
    pub(super) fn open_suite(&mut self) {
        self.suites.open.push(Suite { first_plan: self.suites.plans.len(), ..Suite::default() });
    }

    /// Gives the tests of the innermost suite its hooks, and the `events` and skips of its body.
    pub(super) fn close_suite(
        &mut self,
        events: &[Event],
        exits: usize,
        mut finish: impl FnMut(&mut Plan),
    ) {
        let suite = self.suites.open.pop().unwrap_or_default();
        let skips: Vec<_> = self
            .flow
            .exits
            .iter()
            .skip(exits)
            .filter(|(reach, _)| *reach == Reach::Test)
            .map(|(_, it)| it.clone())
            .collect();
        let shared: Vec<_> = Self::shared(events).collect();
        let count = self.suites.plans.len().saturating_sub(suite.first_plan);
        if self.spend(count * (shared.len() + suite.set_up.len())) {
            for plan in self.suites.plans.iter_mut().skip(suite.first_plan) {
                plan.shared.splice(..0, shared.iter().cloned());
                plan.set_up.splice(..0, suite.set_up.iter().cloned());
                plan.tear_down.extend(suite.tear_down.iter().cloned());
                plan.guards.extend(skips.iter().cloned());
                finish(plan);
            }
        }
        self.flow.land(exits, Reach::Test);
    }

    pub(super) fn suite_call(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        span: Span,
    ) -> Option<Term> {
        if self.set_timeout(callee, arguments, span) {
            return Some(Term::nothing());
        }
        let chain = segments(callee);
        let (first, last) = (chain.first()?, chain.last()?);
        let mut body = arguments.iter().find(|it| it.kind == Kind::Function);
        let is_known =
            [TESTS, SUITES, SET_UP, TEAR_DOWN].iter().any(|names| names.contains(&first.name));
        if self.running.is_some() || !(is_known || self.is_custom_test(&chain, arguments)) {
            return None;
        }
        let has = |names: &[&str]| chain.iter().any(|link| names.contains(&link.name));
        if has(SET_UP) || has(TEAR_DOWN) {
            let suite = self.suites.open.last_mut()?;
            if has(SET_UP) { &mut suite.set_up } else { &mut suite.tear_down }.push(body?.clone());
            return Some(Term::nothing());
        }
        let is_modifier = matches!(
            last.name,
            "each" | "for" | "skipIf" | "runIf" | "if" | "extend" | "use" | "configure"
        );
        let is_titled =
            arguments.first().is_some_and(|it| matches!(it.kind, Kind::Text | Kind::Template));
        if is_modifier && callee.kind != Kind::Call {
            return (last.name != "use")
                .then(|| Term::call(callee.clone(), arguments).linked(Link::Asserted));
        }
        if last.name == "macro" {
            return body.cloned().or_else(|| option(arguments, "exec"));
        }
        let is_wrapped = arguments.last().is_some_and(|it| it.is(Kind::Other, WRAPPED));
        if body.is_none() && !is_titled && !is_wrapped {
            return None;
        }
        body = body.or(arguments.iter().skip(1).find(|it| !it.is_literal && it.kind != Kind::Map));
        // AVA hands a macro whatever follows it. Elsewhere that is a time limit.
        let following = arguments.iter().skip_while(|it| Some(*it) != body).skip(1);
        let is_macro = |body: &Term| {
            self.function(body).is_none_or(|it| it.node.parameters().len() > 1)
                && !has(&["each", "for"])
        };
        let inputs: Vec<_> = following.filter(|_| body.is_some_and(is_macro)).cloned().collect();
        let mentions_tests = |body: &Term| {
            self.function(body).is_some_and(|it| {
                it.node
                    .descendants()
                    .any(|it| it.kind == Kind::Call && TESTS.contains(&it.callee().text.as_str()))
            })
        };
        let is_suite = has(SUITES) || (!is_known && body.is_some_and(mentions_tests));
        let table = chain.iter().find(|link| matches!(link.name, "each" | "for"));
        let declaration = Declaration {
            title: arguments
                .first()
                .filter(|it| it.kind != Kind::Function)
                .map(title)
                .unwrap_or_default(),
            guards: self.modifier_guards(&chain, arguments, body.is_some(), span),
            focus: self.is_focused(&chain, arguments).then(|| self.place(span)),
            limit: option(arguments, "timeout")
                .or(arguments.get(2).filter(|_| inputs.is_empty()).cloned())
                .and_then(|it| it.as_number()),
            rows: table.map(|table| (table_rows(table.arguments), table.name == "each")),
            body: body.cloned(),
            inputs,
            span,
        };
        if is_suite {
            self.declare_suite(&declaration)
        } else {
            self.declare_test(declaration)
        }
        Some(Term::name("<declared>"))
    }

    /// `something("title", () => …)` at the top of a test file declares a test too.
    fn is_custom_test(&self, chain: &[Segment], arguments: &[Term]) -> bool {
        matches!((chain, arguments), ([only], [title, body])
            if !matches!(only.name, "" | "bench") && title.kind == Kind::Text && body.kind == Kind::Function)
            && self.flow.callbacks == 0
    }

    fn set_timeout(&mut self, callee: &Term, arguments: &[Term], span: Span) -> bool {
        let (start, name) = (root(callee), callee.last_name());
        let is_runner = start.link == Link::Harness
            || matches!(
                start.text.as_str(),
                "self" | "jest" | "test" | "vi" | "describe" | "<declared>"
            );
        let limit = match name {
            "timeout" | "setTimeout" if is_runner => arguments.first().cloned(),
            "setConfig" | "configure" if is_runner => {
                option(arguments, "testTimeout").or(option(arguments, "timeout"))
            }
            _ => None,
        };
        let Some(limit) = limit.and_then(|it| it.as_number()) else { return false };
        self.limit_time("", limit, span);
        if start.text == "<declared>"
            && let Some(plan) = self.suites.plans.last_mut()
        {
            plan.shared.extend(self.trace.events.pop());
        }
        true
    }

    fn is_focused(&self, chain: &[Segment], arguments: &[Term]) -> bool {
        chain.iter().any(|link| matches!(link.name, "only" | "fit" | "fdescribe"))
            || option(arguments, "only").is_some_and(|only| fold::truth(&only) != Some(false))
    }

    fn modifier_guards(
        &mut self,
        chain: &[Segment],
        arguments: &[Term],
        has_body: bool,
        span: Span,
    ) -> Vec<Guard> {
        let mut guards = self.option_guards(arguments, span);
        for link in chain {
            let mut condition =
                || Claim::of(&self.seal(link.arguments.first().unwrap_or(&Term::nothing())));
            let (cause, holds) = match link.name {
                "skip" | "todo" | "fixme" => (Cause::Skip, Claim::constant(false)),
                "fails" | "failing" | "fail" => (Cause::ExpectedFailure, Claim::constant(false)),
                "skipIf" => (Cause::Skip, condition().not()),
                "runIf" | "if" => (Cause::Skip, condition()),
                name if name.starts_with('x') => (Cause::Skip, Claim::constant(false)),
                _ => continue,
            };
            guards.push(self.guard(cause, holds, span));
        }
        guards.extend((!has_body).then(|| self.guard(Cause::Skip, Claim::constant(false), span)));
        guards
    }

    /// `{ skip: … }` and its like.
    pub(super) fn option_guards(&mut self, arguments: &[Term], span: Span) -> Vec<Guard> {
        let causes = [
            ("skip", Cause::Skip),
            ("todo", Cause::Skip),
            ("fails", Cause::ExpectedFailure),
            ("expectFailure", Cause::ExpectedFailure),
        ];
        let guard = |(name, cause)| {
            let when = self.seal(&option(arguments, name)?);
            Some(self.guard(cause, Claim::of(&when).not(), span))
        };
        causes.into_iter().filter_map(guard).collect()
    }

    /// `(condition ? it : it.skip)(…)`: the test is declared on each branch, under its condition.
    pub(super) fn chosen_call(
        &mut self,
        callee: &Term,
        arguments: &[Term],
        span: Span,
    ) -> Option<Term> {
        let is_declarer = |it: &&Term| {
            let is_plain = it.kind != Kind::Call && !it.text.starts_with('x');
            is_plain && [TESTS, SUITES].iter().any(|names| names.contains(&it.last_name()))
        };
        let mut branches = callee.children.chunks(2).filter(|_| callee.kind == Kind::If);
        let (condition, declarer) =
            branches.find_map(|pair| pair.first().zip(pair.get(1).filter(is_declarer)))?;
        let guard = self.guard(Cause::Skip, Claim::of(condition), span);
        Some(self.guarded(guard, |reducer| reducer.opaque_call(declarer, arguments, span)))
    }

    fn declare_test(&mut self, declaration: Declaration) {
        let Declaration { title, mut guards, focus, limit, rows, body, inputs, span } = declaration;
        guards.extend(self.declaration_guards());
        let start = self.trace.events.len();
        limit.into_iter().for_each(|limit| self.limit_time("", limit, span));
        let mut function = body.unwrap_or_else(Term::nothing);
        while function.is(Kind::Other, WRAPPED) {
            let [wrapper, inner] = function.unpack();
            self.step(&wrapper, false, span);
            function = inner;
        }
        let mut plan = Plan::new(title, self.place(span), self.frame.scope);
        (plan.guards, plan.focus, plan.row) = (guards, focus, self.trace.row.clone());
        plan.shared = self.trace.events.split_off(start);
        plan.body = Body::Callback { function, rows, inputs };
        self.suites.plans.push(plan);
    }

    fn declare_suite(&mut self, declaration: &Declaration) {
        let Declaration { title, guards, focus, limit, rows, body: Some(body), span, .. } =
            declaration
        else {
            return;
        };
        let run = |reducer: &mut Self, arguments: &[Term]| {
            let (start, exits) = (reducer.trace.events.len(), reducer.flow.exits.len());
            reducer.open_suite();
            limit.iter().for_each(|&limit| reducer.limit_time("", limit, *span));
            let context = reducer.scopes.open(None);
            reducer.apply(body, &[arguments, &[namespace(context)]].concat(), *span);
            let events = reducer.trace.events.split_off(start);
            reducer.close_suite(&events, exits, |plan| {
                plan.suites.insert(0, title.clone());
                plan.guards.extend(guards.iter().cloned());
                plan.focus = plan.focus.take().or(focus.clone());
            });
            reducer
                .trace
                .events
                .extend(events.into_iter().filter(|it| matches!(it, Event::Assertion(_))));
        };
        match rows {
            Some((rows, spreads)) => self
                .repeat(rows, *span, |reducer, _, row| run(reducer, &row_arguments(row, *spreads))),
            None => run(self, &[]),
        }
    }
}

struct Declaration {
    title: String,
    guards: Vec<Guard>,
    focus: Option<Place>,
    limit: Option<f64>,
    /// A table, and whether a row that is a list is spread over the parameters.
    rows: Option<(Term, bool)>,
    body: Option<Term>,
    /// What the body is given after the runner's context.
    inputs: Vec<Term>,
    span: Span,
}

pub(super) fn row_arguments(row: Term, spreads: bool) -> Vec<Term> {
    match row.items().filter(|_| spreads) {
        Some(items) => [items, &[harness()]].concat(),
        None => vec![row, harness()],
    }
}

/// The rows of `each([…])`, or of a template whose first line names the columns.
fn table_rows(arguments: &[Term]) -> Term {
    let table = arguments.first().cloned().unwrap_or_else(Term::nothing);
    if !table.is(Kind::Other, "tagged") {
        return table;
    }
    let [heading] = table.unpack();
    let names: Vec<_> = words(&heading.text).collect();
    let cells: Vec<_> = table.children.iter().skip(1).step_by(2).collect();
    let row = |cells: &[&Term]| {
        let pair = |(name, cell): (&&str, &&Term)| {
            Term::new(Kind::Pair, "", [Term::string(*name), (*cell).clone()])
        };
        Term::new(Kind::Map, "", names.iter().zip(cells).map(pair).collect::<Vec<_>>())
    };
    Term::list(cells.chunks(names.len().max(1)).map(row).collect::<Vec<_>>())
}

fn title(term: &Term) -> String {
    match term.kind {
        Kind::Text | Kind::Number => term.text.clone(),
        Kind::Template => {
            term.children.iter().map(|part| part.as_text().unwrap_or("${}")).collect()
        }
        _ => "${}".into(),
    }
}
