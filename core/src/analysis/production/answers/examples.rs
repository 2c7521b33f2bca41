//! What the tests put in, and what they expect to come out.

use super::choices::{self, Form};
use super::data;
use crate::analysis::production::Passage;
use crate::analysis::production::literal::{Literal, Literals, literals, literals_and_symbols};
use crate::base::path::ProjectPath;
use crate::ecosystems::runners::registry;
use crate::engine::claim::{Claim, Relation};
use crate::engine::library::{self, Library};
use crate::engine::model::{Assertion, Test};
use crate::engine::renames::Renames;
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::engine::{Change, Edition, Side, reduce};
use crate::prelude::*;

/// The values in the steps of a longer test say little about any one of its assertions.
const MAX_STEPS: usize = 16;
/// A test with more has its rows generated, and nobody answers those one by one.
const MAX_ASSERTIONS: usize = 512;

/// One assertion in one run of a test, or one row of the tests' data.
pub(super) struct Example {
    pub(super) inputs: Literals,
    /// The inputs that the test hands straight to a changed function.
    pub(super) passed: Literals,
    pub(super) expected: Literals,
    /// The test came with the change.
    pub(super) is_new: bool,
    pub(super) test: Option<String>,
    pub(super) assertion: Passage,
}

/// The examples that the baseline has in these files. `functions` are the changed ones.
pub(super) fn of_baseline(
    change: &Change,
    paths: &[ProjectPath],
    functions: &BTreeSet<&str>,
) -> Vec<Example> {
    let (code, data): (Vec<_>, Vec<_>) =
        paths.iter().cloned().partition(|path| change.layout.language(path).is_some());
    let mut library = Library::new(Edition::LATEST);
    library.load(change, Side::Before, &code, &Library::new(Edition::LATEST));
    let in_code = change.map(&code, &|path| {
        let tests = reduce::tests(&library, &Renames::default(), path);
        tests.iter().flat_map(|test| of_test(change, test, functions)).collect::<Vec<_>>()
    });
    in_code
        .into_iter()
        .flatten()
        .chain(data.iter().flat_map(|path| of_data(change, path)))
        .collect()
}

pub(super) fn of_test(change: &Change, test: &Test, functions: &BTreeSet<&str>) -> Vec<Example> {
    let steps = if test.steps.len() <= MAX_STEPS { test.steps.as_slice() } else { &[] };
    let example = |assertion: &Assertion, claim: &Claim| {
        let sources = || steps.iter().chain([&claim.subject]);
        let is_changed = |it: &&Term| it.kind == Kind::Call && functions.contains(it.last_name());
        let calls = sources().flat_map(Term::parts).filter(is_changed);
        let place = &assertion.site;
        Example {
            inputs: with_readings(sources().flat_map(literals)),
            passed: with_readings(calls.flat_map(literals)),
            expected: with_readings(expected(change, test, claim)),
            is_new: false,
            test: Some(test.title()),
            assertion: Passage {
                path: place.path().clone(),
                line: place.line(),
                text: match &assertion.row {
                    Some(row) => format!("{}\nfor {row}", place.excerpt()),
                    None => place.excerpt(),
                },
            },
        }
    };
    let mut examples = Vec::new();
    for assertion in test.assertions.iter().take(MAX_ASSERTIONS).filter(|it| it.can_fail()) {
        let claims = core::iter::once(&assertion.claim).chain(&assertion.claim.parts);
        let claims = claims.filter(|it| it.parts.is_empty() && it.relation != Relation::Runs);
        examples.extend(claims.map(|claim| example(assertion, claim)));
    }
    examples
}

fn with_readings(literals: impl IntoIterator<Item = Literal>) -> Literals {
    literals.into_iter().flat_map(|it| it.readings().into_iter().chain([it])).collect()
}

fn expected(change: &Change, test: &Test, claim: &Claim) -> Vec<Literal> {
    match claim.relation {
        Relation::Truthy => {
            // In `is_close(f(x), 2.5)`, a function that is not known does the comparing.
            let operands = claim.subject.arguments();
            let compares = !claim.negated && claim.subject.children.iter().any(|it| it.has_call);
            let values = operands.iter().filter(|it| compares && it.is_literal).flat_map(literals);
            values.chain([Literal::new(&(!claim.negated).to_string())]).collect()
        }
        _ if claim.negated => Vec::new(),
        Relation::Near => literals(&claim.expected.unpack::<1>()[0]),
        Relation::Unknown => literals_and_symbols(&claim.subject),
        Relation::Snapshot => {
            let registry = registry();
            let places = registry.snapshot_formats().flat_map(|format| &format.beside_tests);
            let stored = places.map(|place| place.snapshots_of(test.place.path()));
            let texts = stored.filter_map(|path| library::read(change, Side::Before, &path).ok());
            let lines = |text: String| text.lines().take(256).map(Literal::new).collect::<Vec<_>>();
            texts.flat_map(lines).chain(literals(&claim.expected)).collect()
        }
        _ => literals_and_symbols(&claim.expected),
    }
}

/// Nothing tells which cell of a row goes in and which comes out.
fn of_data(change: &Change, path: &ProjectPath) -> Vec<Example> {
    let text = library::read(change, Side::Before, path).unwrap_or_default();
    let tables = data::read(path, &text).iter().flat_map(choices::in_value).collect::<Vec<_>>();
    let is_rows = |table: &&choices::Choice| table.form != Form::Sequence && table.arms.len() > 1;
    let rows = tables.iter().filter(is_rows).flat_map(|table| &table.arms);
    let example = |row: &choices::Arm| Example {
        inputs: row.way.keys.iter().filter(|it| !it.is_word()).cloned().collect(),
        passed: Literals::new(),
        expected: row.answer.iter().cloned().collect(),
        is_new: false,
        test: None,
        assertion: super::line_of(path, &text, row),
    };
    rows.map(example).collect()
}
