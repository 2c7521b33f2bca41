//! Loops. One over a literal table runs once for each row; any other runs once, for any item.

use super::Reducer;
use super::flow::Reach;
use crate::engine::claim::{Claim, Relation};
use crate::engine::model::Cause;
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::{Link, Term};
use crate::engine::{fold, idioms};
use crate::prelude::*;

impl<'a> Reducer<'a> {
    pub(super) fn for_loop(&mut self, node: &'a Node) {
        let mut collection = self.value(node.collection());
        let is_keyed = node.text == "range";
        let is_map = collection.kind == Kind::Map && !collection.children.is_empty();
        if is_map {
            let view = if is_keyed { "entries" } else { "keys" };
            collection = idioms::builtin("", view, &[collection.clone()]).unwrap_or(collection);
        } else if let Some(items) = collection.items().filter(|_| node.text == "keys") {
            collection =
                Term::list((0..items.len()).map(|at| Term::number(at as f64)).collect::<Vec<_>>());
        }
        if collection.items().is_none() {
            self.forget_assigned(node.body());
        }
        self.repeat(&collection, node.span, |reducer, position, item| {
            let value = match (is_keyed, node.target().kind) {
                (false, _) => item,
                (true, Kind::List) if is_map => item,
                (true, Kind::List) => Term::list([position, item]),
                (true, _) if is_map => {
                    let [key] = item.unpack();
                    key
                }
                (true, _) => position,
            };
            reducer.bind(node.target(), value, false);
            reducer.run(node.body());
        });
    }

    /// Calls `body` with each position and item.
    pub(super) fn repeat(
        &mut self,
        collection: &Term,
        span: Span,
        mut body: impl FnMut(&mut Self, Term, Term),
    ) {
        let choices = self.choices(collection);
        if choices.len() < 2 || choices.iter().all(|(_, table)| table.items().is_none()) {
            return self.repeat_over(collection, span, &mut body);
        }
        for (holds, table) in choices {
            self.guarded(self.guard(Cause::Condition, holds, span), |reducer| {
                reducer.repeat_over(&table, span, &mut body);
                Term::nothing()
            });
        }
    }

    fn repeat_over(
        &mut self,
        collection: &Term,
        span: Span,
        body: &mut impl FnMut(&mut Self, Term, Term),
    ) {
        let before = self.flow.exits.len();
        let mut iteration = |reducer: &mut Self, position, item| {
            let before = reducer.flow.exits.len();
            reducer.scoped(|reducer| body(reducer, position, item));
            reducer.flow.land(before, Reach::Iteration);
        };
        match collection.items() {
            Some(rows) if !rows.is_empty() => {
                for (position, row) in rows.iter().enumerate() {
                    let failed_at = self.flow.failed_at;
                    self.for_row(row.clone(), |it| {
                        iteration(it, Term::number(position as f64), row.clone())
                    });
                    self.flow.failed_at = failed_at;
                }
            }
            rows => {
                let collection = self.seal(collection);
                let guard = match rows {
                    Some(_) => self.guard(Cause::Condition, Claim::constant(false), span),
                    None => self.guard(
                        Cause::Loop,
                        Claim::about(Relation::Truthy, collection.clone()),
                        span,
                    ),
                };
                let [position, item] =
                    ["position", "item"].map(|part| Term::other(part, [collection.clone()]));
                self.guarded(guard, |reducer| {
                    iteration(reducer, position, item);
                    Term::nothing()
                });
            }
        }
        self.flow.land(before, Reach::Loop);
    }

    pub(super) fn while_loop(&mut self, node: &'a Node) {
        let (condition, body, update) = (node.condition(), node.body(), node.update());
        if let Some((counter, table)) = self.counted_table(node) {
            return self.repeat(&table, node.span, |reducer, position, _| {
                reducer.bind(counter, position, false);
                reducer.run(body);
            });
        }
        let is_entered = condition.is_absent()
            || self.aside(|it| it.condition(condition)).0.truth() != Some(false);
        self.forget_assigned(body);
        self.forget_assigned(update);
        let holds =
            if condition.is_absent() { Claim::constant(true) } else { self.condition(condition) };
        let guard = match is_entered {
            true => self.guard(Cause::Loop, holds, node.span),
            false => self.guard(Cause::Condition, Claim::constant(false), node.span),
        };
        let before = self.flow.exits.len();
        self.guarded(guard, |reducer| {
            reducer.run(body);
            reducer.run(update);
            Term::nothing()
        });
        self.flow.land(before, Reach::Loop);
    }

    /// The counter and the table of `for (i = 0; i < table.length; i++)`.
    fn counted_table(&mut self, node: &'a Node) -> Option<(&'a Node, Term)> {
        let (condition, update) = (node.condition(), node.update());
        let (counter, bound) = (condition.left(), condition.right());
        let step = update.descendants().find(|it| it.kind == Kind::Binary)?;
        let table = match bound.kind {
            Kind::Member if bound.text == "length" => bound.object(),
            Kind::Call if bound.callee().text == "len" => bound.argument(0),
            Kind::Call if bound.callee().text == "size" => bound.receiver(),
            _ => return None,
        };
        let counts_up = condition.text == "<" && step.text == "+" && step.right().text == "1";
        if !counts_up || counter.kind != Kind::Name || self.value(counter).as_number() != Some(0.0)
        {
            return None;
        }
        let table = self.value(table);
        table.items().is_some().then_some((counter, table))
    }

    /// A variable that a loop assigns has another value each time round.
    fn forget_assigned(&mut self, body: &'a Node) {
        // Where a block has no scope, a declaration in the loop assigns the variable outside it.
        let declares = !self.semantics.blocks_have_scope;
        for node in body.descendants() {
            let assigns = node.kind == Kind::Assign || (declares && node.kind == Kind::Declare);
            if assigns && node.target().kind == Kind::Name {
                self.forget_value(&node.target().text);
            }
        }
    }

    pub(super) fn comprehension(&mut self, element: &'a Node, clauses: &'a [Node]) -> Term {
        let Some((clause, rest)) = clauses.split_first() else {
            return Term::list([self.value(element)]);
        };
        if clause.kind != Kind::For {
            let condition = self.condition(clause);
            return match condition.truth() {
                Some(false) => Term::list([]),
                Some(true) => self.deeper(|it| it.comprehension(element, rest)),
                None => Term::other(
                    "if",
                    [condition.term, self.deeper(|it| it.comprehension(element, rest))],
                ),
            };
        }
        let (collection, outer) = (self.value(clause.collection()), self.frame.scope);
        self.frame.scope = self.scopes.open(Some(outer));
        let mut parts = Vec::new();
        self.repeat(&collection, clause.span, |reducer, _, item| {
            reducer.bind(clause.target(), item, false);
            parts.push(reducer.deeper(|it| it.comprehension(element, rest)));
        });
        self.frame.scope = outer;
        let rows = parts.iter().map(Term::items).collect::<Option<Vec<_>>>();
        match rows.filter(|_| collection.items().is_some_and(|items| !items.is_empty())) {
            Some(rows) if element.kind == Kind::Pair => Term::new(Kind::Map, "", rows.concat()),
            Some(rows) => Term::list(rows.concat()),
            None => Term::other("each", [collection, Term::list(parts)]),
        }
    }

    /// `forEach` on anything, and `map` and `filter` on a literal table.
    pub(super) fn iterate(
        &mut self,
        method: &str,
        collection: &Term,
        callback: &Term,
        span: Span,
    ) -> Option<Term> {
        let is_each = matches!(method, "forEach" | "for_each");
        let rows = collection.items().filter(|rows| !rows.is_empty());
        if !matches!(callback.link, Link::Function(_))
            || !(is_each || rows.is_some() && matches!(method, "map" | "filter"))
        {
            return None;
        }
        let mut results = Vec::new();
        self.repeat(collection, span, |reducer, position, item| {
            let result = reducer.apply(callback, &[item, position], span);
            if is_each && result.has_call && result.link != Link::Asserted {
                reducer.step(&result, false, span);
            }
            results.push(result);
        });
        let kept =
            |(row, keep): (&Term, &Term)| fold::truth(keep).map(|keep| keep.then(|| row.clone()));
        Some(match (method, rows) {
            ("map", _) => Term::list(results),
            ("filter", Some(rows)) => {
                match rows.iter().zip(&results).map(kept).collect::<Option<Vec<_>>>() {
                    Some(kept) => Term::list(kept.into_iter().flatten().collect::<Vec<_>>()),
                    None => Term::other("filter", [collection.clone(), Term::list(results)]),
                }
            }
            _ => Term::nothing(),
        })
    }
}
