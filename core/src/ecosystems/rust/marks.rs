//! The attributes of the test harness, rstest and test-case.

use super::syntax::TEST_CODE;
use crate::ecosystems::shared::skip_unless;
use crate::engine::chain::root;
use crate::engine::claim::Claim;
use crate::engine::idioms;
use crate::engine::language::Mark;
use crate::engine::model::Cause;
use crate::engine::syntax::Kind;
use crate::engine::term::Term;
use crate::prelude::*;

/// These make no difference to what a test asserts.
const HARMLESS: &[&str] = &[
    TEST_CODE,
    "allow",
    "warn",
    "deny",
    "expect",
    "forbid",
    "doc",
    "inline",
    "derive",
    "track_caller",
    "must_use",
    "macro_use",
    "macro_export",
    "rustfmt",
];

pub(super) fn read(mark: &Term) -> Option<Vec<Mark>> {
    match root(mark).last_name() {
        name if HARMLESS.contains(&name) => Some(Vec::new()),
        // rstest's `case::label(…)`.
        "case" => known("case", mark.arguments()),
        _ => known(mark.last_name(), mark.arguments()),
    }
}

fn known(name: &str, arguments: &[Term]) -> Option<Vec<Mark>> {
    Some(vec![match name {
        "doctest" => Mark::Doctest,
        "test_case" | "case" => {
            // `test_case` may end in `; "name"`, which makes its last argument tokens.
            let value = |it: &Term| {
                if it.is(Kind::Other, "tokens") { without_label(it) } else { it.clone() }
            };
            let row = Term::list(arguments.iter().map(value).collect::<Vec<_>>());
            return Some(vec![Mark::Test, Mark::Rows(vec![row])]);
        }
        _ if name.ends_with("test") || name == "quickcheck" => Mark::Test,
        "ignore" | "no_run" => skip_unless(Claim::constant(false)),
        "should_panic" | "compile_fail" => {
            let message = arguments
                .first()
                .map(|it| if it.kind == Kind::Keyword { it.value() } else { it.clone() });
            let fails = Mark::Guard(Cause::ExpectedFailure, Claim::constant(false));
            return Some(vec![
                fails,
                Mark::Throws(Term::nothing(), message.unwrap_or_else(Term::nothing)),
            ]);
        }
        "timeout" => Mark::Timeout(idioms::milliseconds(arguments.first()?)?),
        "fixture" => Mark::Fixture { name: None, is_automatic: false, values: None },
        "cfg" => Mark::Guard(Cause::NotCollected, configuration(arguments.first()?)),
        "cfg_attr" => {
            let (when, marks) = arguments.split_first()?;
            let when = configuration(when);
            let conditional = |mark| match mark {
                Mark::Guard(cause, holds) => {
                    vec![Mark::Guard(cause, Claim::all([when.clone(), holds.not()]).not())]
                }
                Mark::Test => vec![Mark::Test, Mark::Guard(Cause::NotCollected, when.clone())],
                _ => Vec::new(),
            };
            let marks = marks
                .iter()
                .map(|it| if it.kind == Kind::Keyword { Term::name(&it.text) } else { it.clone() });
            return Some(
                marks
                    .flat_map(|mark| read(&mark).unwrap_or_default())
                    .flat_map(conditional)
                    .collect(),
            );
        }
        _ => return None,
    }])
}

fn without_label(tokens: &Term) -> Term {
    match tokens.children.split(|token| token.is(Kind::Other, ";")).next() {
        Some([only]) => only.clone(),
        value => Term::other("tokens", value.unwrap_or_default()),
    }
}

/// What a `cfg` predicate asks for, in a test build.
fn configuration(predicate: &Term) -> Claim {
    let parts = predicate.arguments().iter().map(configuration);
    match (predicate.kind, predicate.last_name()) {
        (Kind::Name, "test") => Claim::constant(true),
        (Kind::Call, "all") => Claim::all(parts),
        (Kind::Call, "any") => Claim::all(parts.map(Claim::not)).not(),
        (Kind::Call, "not") => Claim::all(parts).not(),
        _ => Claim::of(predicate),
    }
}
