//! The runs of one test: one for each row of its tables.

use super::run::{Body, TestPlan, row_name};
use super::scopes::ScopeId;
use super::suites::row_arguments;
use super::{Frame, Reducer};
use crate::engine::claim::Claim;
use crate::engine::language::Mark;
use crate::engine::model::{Cause, Place};
use crate::engine::strength::implies;
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::engine::{Edition, fold};
use crate::prelude::*;

/// One run of a test.
#[derive(Clone, Default)]
pub(super) struct RowRun {
    /// In order, and then by name.
    pub(super) arguments: Vec<Term>,
    pub(super) marks: Vec<(Mark, Place)>,
    pub(super) row: Option<Term>,
}

impl Reducer<'_> {
    /// One case for each combination of the rows of the test's tables.
    pub(super) fn cases(&mut self, plan: &TestPlan, marks: Vec<(Mark, Place)>) -> Vec<RowRun> {
        let (mut tables, mut listed) = (Vec::new(), Vec::new());
        for (mark, _) in &marks {
            match mark {
                Mark::Table { names, rows } => tables.push((names.clone(), rows.clone())),
                Mark::Rows(rows) => listed.extend(rows.iter().cloned()),
                Mark::RowsFrom(name) => {
                    let name = format!("{}/0", name.as_ref().unwrap_or(&plan.name));
                    let source =
                        self.scopes.find(plan.owner, &name).map_or(Term::name(&name), |(_, it)| it);
                    tables.push((Vec::new(), self.apply(&source, &[], plan.place.span)));
                }
                Mark::Uses(names) => {
                    tables.extend(
                        names.iter().filter_map(|it| self.fixture_table(&it.text, plan.owner)),
                    );
                }
                _ => {}
            }
        }
        tables.extend((!listed.is_empty()).then(|| (Vec::new(), Term::list(listed))));
        match &plan.body {
            Body::Callback { rows: Some((rows, _)), .. } => tables.push((Vec::new(), rows.clone())),
            Body::Function(function) => tables.extend(self.parameter_tables(function, plan.owner)),
            _ => {}
        }
        let mut cases = vec![RowRun { marks, row: plan.row.clone(), ..RowRun::default() }];
        for (names, table) in tables {
            let choices = self.choices(&table);
            let with = |(holds, table): &(Claim, Term)| {
                let mut cases = cases.clone();
                let guard = (Mark::Guard(Cause::Skip, holds.clone()), plan.place.clone());
                cases
                    .iter_mut()
                    .filter(|_| choices.len() > 1)
                    .for_each(|case| case.marks.push(guard.clone()));
                self.with_table(cases, &names, table, plan)
            };
            // An empty choice adds nothing to the conditions on the others.
            let has_rows =
                |(_, table): &&(Claim, Term)| table.items().is_none_or(|it| !it.is_empty());
            let is_any = choices.iter().any(|it| has_rows(&it));
            cases = choices.iter().filter(|it| !is_any || has_rows(it)).flat_map(with).collect();
        }
        cases
    }

    /// The tables that `table` may be, each with the condition under which it is.
    pub(super) fn choices(&self, table: &Term) -> Vec<(Claim, Term)> {
        if table.kind != Kind::If || !self.is_since(Edition::Second) {
            return vec![(Claim::constant(true), table.clone())];
        }
        let (mut choices, mut passed) = (Vec::new(), Claim::constant(true));
        for pair in table.children.chunks(2) {
            let (taken, rows) = match pair {
                [condition, rows] => (Claim::of(condition), rows),
                [otherwise] => (Claim::constant(true), otherwise),
                _ => break,
            };
            let rows = if rows.is_null() { Term::list([]) } else { rows.clone() };
            let is_implied = implies(&passed, &taken);
            choices.push((
                if is_implied {
                    passed.clone()
                } else {
                    Claim::all([passed.clone(), taken.clone()])
                },
                rows,
            ));
            passed = Claim::all([passed, taken.not()]);
        }
        choices
    }

    fn with_table(
        &mut self,
        mut cases: Vec<RowRun>,
        names: &[String],
        table: &Term,
        plan: &TestPlan,
    ) -> Vec<RowRun> {
        let any_row = [Term::other("item", [table.clone()])];
        let rows = table.items().unwrap_or(&any_row);
        if rows.is_empty() {
            let skip = (Mark::Guard(Cause::Skip, Claim::constant(false)), plan.place.clone());
            cases.iter_mut().for_each(|case| case.marks.push(skip.clone()));
        } else if self.spend(8 * cases.len() * rows.len()) {
            let pairs: Vec<_> =
                cases.iter().flat_map(|case| rows.iter().map(move |row| (case, row))).collect();
            cases = pairs
                .into_iter()
                .map(|(case, row)| self.with_row(case, names, row, plan))
                .collect();
        }
        cases
    }

    /// The tables that a test's parameters bring: values that they list, and fixtures with rows.
    fn parameter_tables(&mut self, function: &Term, owner: ScopeId) -> Vec<(Vec<String>, Term)> {
        let Some(function) = self.function(function) else { return Vec::new() };
        let mut tables = Vec::new();
        for parameter in function.node.parameters() {
            let name = &parameter.target().text;
            if let Some(listed) = self.language.listed_values(parameter) {
                let frame = Frame::new(function.file, function.scope);
                let rows = self.within(frame, |it| it.values(listed));
                tables.push((vec![name.clone()], Term::list(rows)));
            } else {
                tables.extend(self.fixture_table(name, owner));
            }
        }
        tables
    }

    fn fixture_table(&self, name: &str, owner: ScopeId) -> Option<(Vec<String>, Term)> {
        let (fixture, rows) = self.find_fixture(name, owner)?;
        Some((vec![row_name(self.function(&fixture)?.node)], rows?))
    }

    fn with_row(&mut self, case: &RowRun, names: &[String], row: &Term, plan: &TestPlan) -> RowRun {
        let (mut case, mut row) = (case.clone(), row.clone());
        if let Some((cells, own)) = self.language.marked_row(&row) {
            let own: Vec<_> = own.into_iter().map(|mark| (mark, plan.place.clone())).collect();
            case.marks.extend(self.read_marks(&own));
            let values = Term::new(Kind::List, "tuple", cells);
            row = match values.unpack() {
                [only] if names.len() == 1 => only,
                _ => values,
            };
        }
        match (names, &plan.body) {
            ([], Body::Callback { rows: Some((_, spreads)), .. }) => {
                case.arguments = row_arguments(row.clone(), *spreads)
            }
            ([], _) if row.is(Kind::Other, "item") => {
                case.arguments.push(Term::new(Kind::Spread, "*", [row.clone()]))
            }
            ([], _) => case.arguments.extend(row.one_or_many()),
            ([name], _) => case.arguments.push(Term::new(Kind::Keyword, name, [row.clone()])),
            _ => case.arguments.extend(names.iter().enumerate().map(|(at, name)| {
                Term::new(Kind::Keyword, name, [fold::index(row.clone(), Term::number(at as f64))])
            })),
        }
        case.row = Some(case.row.map_or(row.clone(), |outer| Term::list([outer, row])));
        case
    }
}
