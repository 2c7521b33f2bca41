//! Other ways to put the question that a test failed on: with a nearby input, or in another order.

use core::cmp::Reverse;

use super::neighbours::{self, find, scalars};
use super::signs::Signs;
use crate::engine::claim::Relation;
use crate::engine::language::Edit;
use crate::engine::model::{Assertion, Test};
use crate::engine::syntax::{Kind, Node, Span};
use crate::engine::term::Term;
use crate::prelude::*;

const MAX_SUSPECTS: usize = 4;
const MAX_INPUTS: usize = 3;

/// An assertion that may be the one which failed.
pub(super) struct Suspect<'t> {
    test: &'t Test,
    /// Of the test's file.
    tree: &'t Node,
    assertion: &'t Assertion,
}

/// An input of an assertion, with an edit to the test's file for each of its neighbours.
pub(super) struct Input {
    pub(super) value: String,
    pub(super) neighbours: Vec<Edit>,
}

/// The assertions whose expected value a failure shows, so that it shows what came instead too. The
/// more of one's inputs it has, the earlier that one comes.
pub(super) fn suspects<'t>(
    test: &'t Test,
    tree: &'t Node,
    name: &str,
    output: &str,
) -> Vec<Suspect<'t>> {
    let is_shown = |assertion: &&Assertion| {
        let claim = &assertion.claim;
        let expected = match claim.relation {
            Relation::Near => claim.near_value(),
            relation if relation.is_equality() => claim.expected.clone(),
            _ => return false,
        };
        let values = scalars(&expected);
        !claim.negated && !values.is_empty() && values.iter().all(|it| find(it, output).is_some())
    };
    // Some runners allow no spaces in the name of a case.
    let name = &*format!("{name} {}", name.replace('_', " "));
    let fit = |assertion: &Assertion| {
        let own = assertion.row.iter().chain([&assertion.claim.subject]).flat_map(scalars);
        let own: Vec<_> = own.collect();
        [name, output].map(|text| own.iter().filter(|it| find(it, text).is_some()).count())
    };
    let mut shown: Vec<_> = test.assertions.iter().filter(is_shown).collect();
    shown.sort_by_cached_key(|it| Reverse(fit(it)));
    shown
        .into_iter()
        .take(MAX_SUSPECTS)
        .map(|assertion| Suspect { test, tree, assertion })
        .collect()
}

impl Suspect<'_> {
    fn text(&self) -> &str {
        &self.test.place.source.text
    }

    /// Its test has no other assertion.
    pub(super) fn is_alone(&self) -> bool {
        self.test.assertions.iter().filter(|it| it.is_explicit()).count() == 1
    }

    /// Takes it out of its test: another row stands for its own, or its statement is gone.
    pub(super) fn withdrawn(&self) -> Option<Edit> {
        match self.row() {
            Some((table, row)) => {
                let other = table.iter().find(|it| it.span != row)?;
                Some((row.range(), other.span.text(self.text()).into()))
            }
            None => Some((self.statement()?.range(), String::new())),
        }
    }

    /// Its inputs that are no edge case, and that the changed code does not name. Reading the change
    /// judges those.
    pub(super) fn inputs(&self, signs: &Signs) -> Vec<Input> {
        let is_hidden = |value: &&Term| match value.as_number().map(f64::abs) {
            Some(number) => number != 0.0 && number != 1.0 && !signs.numbers.contains(&number),
            None => {
                let text = value.text.to_lowercase();
                value.kind == Kind::Text
                    && text.trim().len() > 2
                    && !signs.texts.iter().any(|it| it.contains(&text))
            }
        };
        let row = self.row().map(|(_, row)| row);
        let spans = [row, self.statement(), Some(self.test.place.span)];
        let locate = |value: &Term| {
            spans.iter().flatten().enumerate().find_map(|(rank, span)| {
                let (within, start) = (find(value, span.text(self.text()))?, span.range().start);
                Some((rank, start + within.start, start + within.end, value.kind))
            })
        };
        let values = scalars(&self.assertion.claim.subject).into_iter().filter(is_hidden);
        let places: BTreeSet<_> = values.filter_map(locate).collect();
        let input = |(_, start, end, kind): (usize, usize, usize, Kind)| {
            let written = self.text().get(start..end)?;
            let others = match kind {
                Kind::Number => neighbours::of_number(written, &signs.periods),
                _ => neighbours::of_text(written),
            };
            let neighbours = others.into_iter().map(|other| (start..end, other)).collect();
            Some(Input { value: written.into(), neighbours })
        };
        places.into_iter().filter_map(input).take(MAX_INPUTS).collect()
    }

    /// Makes its call once more: its row comes first as well, or its statement is there twice. No
    /// line moves, unless it has several.
    pub(super) fn repeated(&self) -> Option<Edit> {
        let (start, copy) = match self.row() {
            Some((table, row)) => (table.first()?.span, format!("{}, ", row.text(self.text()))),
            None => {
                let statement = self.statement()?;
                (statement, format!("{}; ", statement.text(self.text()).trim_end_matches(';')))
            }
        };
        Some((start.range().start..start.range().start, copy))
    }

    fn statement(&self) -> Option<Span> {
        let site = &self.assertion.site;
        self.test.place.holds(site).then_some(site.span)
    }

    /// The rows of its table, and where its own is written.
    fn row(&self) -> Option<(&[Node], Span)> {
        let cells = scalars(self.assertion.row.as_ref()?);
        let has_cells = |row: &&Node| {
            !cells.is_empty()
                && cells.iter().all(|it| find(it, row.span.text(self.text())).is_some())
        };
        let tables = self.tree.descendants().map(|it| match it.kind {
            Kind::List | Kind::Map => it.children.as_slice(),
            _ => it.arguments(),
        });
        let rows = tables.filter_map(|rows| Some((rows, rows.iter().find(has_cells)?.span)));
        let is_in_test = |row: Span| self.test.place.span.range().contains(&row.range().start);
        rows.min_by_key(|&(_, row)| (Reverse(is_in_test(row)), row.range().len()))
    }
}
