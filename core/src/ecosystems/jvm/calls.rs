//! The calls of JUnit, TestNG, AssertJ, Truth, Hamcrest and Mockito.

use super::Java;
use crate::ecosystems::shared::assertions::{Call, Dialect};
use crate::ecosystems::shared::chains::Chains;
use crate::ecosystems::shared::{assertions, calls, chains};
use crate::engine::chain::{root, segments};
use crate::engine::claim::{Claim, Relation};
use crate::engine::language::{Behaviour, Calls, ErrorClass, Gives, Manager, Meaning, Reading};
use crate::engine::syntax::Kind;
use crate::engine::term::{Term, positional};
use crate::prelude::*;

const DIALECT: Dialect =
    Dialect { is_typed: true, expected_first: true, equal_coerces: false, true_is_exact: false };

const CHAINS: Chains = Chains {
    dialect: DIALECT,
    opens: |link, at, first| {
        (link.name == "that" && first == "assertWithMessage") || chains::opens(link, at, first)
    },
    asserts: |name| MATCHER_STARTS.iter().any(|start| name.starts_with(start)),
    awaited: &[],
};

/// Any other link of a chain leads to a part of its subject.
const MATCHER_STARTS: &[&str] = &[
    "is",
    "has",
    "contains",
    "does",
    "starts",
    "ends",
    "matches",
    "all",
    "any",
    "none",
    "satisfies",
];

impl Calls for Java {
    fn assertion(&self, term: &Term) -> Option<Reading> {
        let one_call = || Some(assertions::reading(term, control(term).or_else(|| meaning(term))?));
        CHAINS.read(term).or_else(|| verification(term)).or_else(one_call)
    }

    fn unfinished(&self, term: &Term) -> Option<Term> {
        CHAINS.unfinished(term)
    }

    fn behaviour(&self, callee: &Term, arguments: &[Term]) -> Option<Behaviour> {
        Some(match (callee.last_name(), arguments) {
            (name, _) if root(callee).text == "System" && name.starts_with("print") => {
                Behaviour::Prints
            }
            ("printStackTrace", _) => Behaviour::Prints,
            ("assumingThat", _) => Behaviour::RunsIf,
            ("assertAll" | "assertTimeout" | "assertTimeoutPreemptively", _) => Behaviour::RunsAll,
            ("assertThatThrownBy", [only]) if only.kind == Kind::Function => {
                Behaviour::AwaitsMatcher
            }
            _ => return calls::behaviour(callee, arguments),
        })
    }

    fn manager(&self, _: &Term) -> Option<Manager> {
        None
    }

    fn error_class(&self, name: &str) -> Option<ErrorClass> {
        match name {
            "TestAbortedException" | "AssumptionViolatedException" => Some(ErrorClass::Skip),
            "Throwable" => Some(ErrorClass::AboveFailure),
            _ => calls::error_class(name),
        }
    }

    fn replaces(&self, call: &Term, function: &Term) -> bool {
        calls::replaces(call, function)
    }
}

fn control(call: &Term) -> Option<Meaning> {
    match call.last_name() {
        _ if call.kind != Kind::Call => None,
        "assumeTrue" => assertions::condition(call).map(Meaning::Assumes),
        "assumeFalse" => assertions::condition(call).map(|it| Meaning::Assumes(it.not())),
        "assumeThat" | "assumeNotNull" | "assumeNoException" => {
            Some(Meaning::Assumes(Claim::of(call)))
        }
        _ => {
            let is_of_framework = assertions::is_of_framework(call, &["junit", "assertj"])
                || matches!(root(call).text.as_str(), "Assert" | "Assertions");
            assertions::control(call, is_of_framework)
        }
    }
}

fn meaning(call: &Term) -> Option<Meaning> {
    let (word, arguments) =
        (assertions::word(assertions::bare_name(call, false)?), call.arguments());
    let mut operands = positional(arguments);
    drop_leading_message(&word, root(call), &mut operands);
    let at = |index| operands.get(index).cloned().unwrap_or_else(Term::nothing);
    Some(match word.as_str() {
        "throws" | "throwsexactly" => Meaning::Throws {
            action: at(1),
            class: at(0),
            message: Term::nothing(),
            negated: false,
        },
        word => Call { dialect: DIALECT, arguments }
            .meaning(word, &operands)
            .unwrap_or_else(|| assertions::unknown(call)),
    })
}

/// JUnit 4 takes a failure message first, and JUnit 5 last.
fn drop_leading_message(word: &str, start: &Term, operands: &mut Vec<Term>) {
    let is_text = |term: &Term| {
        matches!(term.kind, Kind::Text | Kind::Template) || term.last_name() == "format"
    };
    let needed = if matches!(word, "true" | "false" | "null" | "notnull") { 1 } else { 2 };
    let is_junit4 = start.origin().starts_with("junit.")
        || matches!(start.origin(), "org.junit.Assert" | "org.junit");
    let is_junit5 = start.origin().contains("jupiter");
    let leads = operands.first().is_some_and(is_text)
        && (is_junit4 || !operands.last().is_some_and(is_text));
    if operands.len() > needed && !is_junit5 && (leads || (is_junit4 && needed == 1)) {
        operands.remove(0);
    }
}

/// Mockito's `verify(mock).method(…)`.
fn verification(call: &Term) -> Option<Reading> {
    let chain = (call.kind == Kind::Call).then(|| segments(call))?;
    let [.., verify, method] = chain.as_slice() else { return None };
    let (mock, times) = verify.arguments.split_first().filter(|_| verify.name == "verify")?;
    let subject = Term::new(Kind::Member, method.name, [Term::list([mock.clone()])]);
    let called = Term::call(Term::name("called"), &[method.arguments, times].concat());
    Some(Reading {
        is_promise: false,
        gives: Gives::Rest(call.receiver()),
        ..assertions::reading(
            call,
            Meaning::Asserts(Claim::relate(Relation::Matcher, subject, called)),
        )
    })
}
