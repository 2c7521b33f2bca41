//! The annotations of JUnit and TestNG.

use crate::ecosystems::shared::skip_unless;
use crate::engine::Edition;
use crate::engine::chain::root;
use crate::engine::claim::{Claim, Relation};
use crate::engine::language::Mark;
use crate::engine::model::Cause;
use crate::engine::syntax::Kind;
use crate::engine::term::{Term, option, positional};
use crate::prelude::*;

/// These make no difference to what a test asserts.
const HARMLESS: &[&str] = &[
    "returns",
    "static",
    "private",
    "abstract",
    "DisplayName",
    "SuppressWarnings",
    "Override",
    "Deprecated",
    "Nested",
    "Order",
    "CanIgnoreReturnValue",
];

pub(super) fn read(mark: &Term, edition: Edition) -> Option<Vec<Mark>> {
    match HARMLESS.contains(&root(mark).last_name()) {
        true => Some(Vec::new()),
        false
            if edition >= Edition::Second
                && let Some(marks) = source(mark) =>
        {
            Some(marks)
        }
        false => known(mark.last_name(), mark.arguments()),
    }
}

/// Sources of rows that list them in ways of their own.
fn source(mark: &Term) -> Option<Vec<Mark>> {
    let arguments = mark.arguments();
    let rows =
        |cells: &[Term]| Mark::Rows(cells.iter().map(|it| Term::list([it.clone()])).collect());
    match mark.last_name() {
        "EmptySource" => Some(vec![rows(&[Term::string("")])]),
        "NullAndEmptySource" => Some(vec![rows(&[Term::null(), Term::string("")])]),
        // The constants are production code, so a list of names is a condition on them.
        "EnumSource" => {
            let class = option(arguments, "value").or(positional(arguments).first().cloned());
            let constant = Term::other("constant", Vec::from_iter(class));
            let differs = |name| Claim::relate(Relation::Equal, constant.clone(), name).not();
            let names = option(arguments, "names").map(|it| it.one_or_many()).unwrap_or_default();
            let is_unlisted = Claim::all(names.iter().cloned().map(differs));
            let holds = match option(arguments, "mode").as_ref().map_or("INCLUDE", Term::last_name)
            {
                "INCLUDE" => is_unlisted.negate_if(!names.is_empty()),
                "EXCLUDE" => is_unlisted,
                _ => return None,
            };
            Some(vec![Mark::Other(constant.clone()), Mark::Guard(Cause::Condition, holds)])
        }
        _ => None,
    }
}

fn known(name: &str, arguments: &[Term]) -> Option<Vec<Mark>> {
    let value = option(arguments, "value").or(positional(arguments).first().cloned());
    let single =
        |values: Vec<Term>| Mark::Rows(values.into_iter().map(|it| Term::list([it])).collect());
    Some(vec![match name {
        "Test" | "ParameterizedTest" | "RepeatedTest" | "TestFactory" | "TestTemplate"
        | "Theory" => {
            let class = option(arguments, "expected").or(option(arguments, "expectedExceptions"));
            let limit = option(arguments, "timeout").and_then(|limit| limit.as_number());
            let enabled = option(arguments, "enabled").map(|it| skip_unless(Claim::of(&it)));
            let throws = class.map(|class| Mark::Throws(class, Term::nothing()));
            let rows =
                option(arguments, "dataProvider").map(|it| Mark::RowsFrom(Some(it.text.clone())));
            return Some(
                [Some(Mark::Test), throws, limit.map(Mark::Timeout), enabled, rows]
                    .into_iter()
                    .flatten()
                    .collect(),
            );
        }
        "Disabled" | "Ignore" => skip_unless(Claim::constant(false)),
        _ if name.starts_with("Disabled") || name.starts_with("Enabled") => {
            let mut terms = arguments.to_vec();
            terms.retain(|term| !term.is(Kind::Keyword, "disabledReason"));
            skip_unless(Claim::of(&Term::call(Term::name(name), &terms)))
        }
        "Timeout" => {
            let unit = match option(arguments, "unit").as_ref().map_or("SECONDS", Term::last_name) {
                "MILLISECONDS" => 1.0,
                "SECONDS" => 1e3,
                "MINUTES" => 6e4,
                "HOURS" => 36e5,
                _ => return None,
            };
            Mark::Timeout(value?.as_number()? * unit)
        }
        "Before" | "BeforeEach" | "BeforeAll" | "BeforeClass" | "BeforeMethod" => Mark::SetUp,
        "After" | "AfterEach" | "AfterAll" | "AfterClass" | "AfterMethod" => Mark::TearDown,
        "ValueSource" => single(arguments.first()?.value().one_or_many()),
        "NullSource" => single(vec![Term::null()]),
        "MethodSource" => Mark::RowsFrom(value.map(|name| name.text.clone())),
        "CsvSource" => {
            let delimiter = option(arguments, "delimiter").or(option(arguments, "delimiterString"));
            let delimiter = delimiter.as_ref().and_then(Term::as_text).unwrap_or(",");
            let texts = value.or(option(arguments, "textBlock"))?.one_or_many();
            let lines = texts.iter().map(Term::as_text).collect::<Option<Vec<_>>>()?;
            let lines = lines.into_iter().flat_map(str::lines).map(str::trim);
            let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            Mark::Rows(rows.map(|row| cells(row, delimiter)).collect())
        }
        _ => return None,
    }])
}

fn cells(row: &str, delimiter: &str) -> Term {
    let mut cells: Vec<String> = Vec::new();
    for piece in row.split(delimiter) {
        match cells.last_mut() {
            Some(open)
                if open.trim_start().starts_with('\'') && open.matches('\'').count() % 2 == 1 =>
            {
                open.extend([delimiter, piece]);
            }
            _ => cells.push(piece.into()),
        }
    }
    let cell = |cell: &String| match cell.trim() {
        "" => Term::null(),
        text => Term::string(
            text.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(text),
        ),
    };
    Term::list(cells.iter().map(cell).collect::<Vec<_>>())
}
