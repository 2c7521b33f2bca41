//! The calls of RSpec, minitest, test-unit and Mocha's mocks.

use super::syntax::BLOCK;
use super::{Ruby, matchers, minitest};
use crate::ecosystems::shared::assertions::skips;
use crate::engine::chain::segments;
use crate::engine::claim::{Claim, Relation};
use crate::engine::language::{Behaviour, Calls, ErrorClass, Gives, Manager, Meaning, Reading};
use crate::engine::settings::listed;
use crate::engine::syntax::Kind;
use crate::engine::term::Term;

impl Calls for Ruby {
    fn assertion(&self, term: &Term) -> Option<Reading> {
        if term.kind != Kind::Call || term.callee().kind == Kind::Call {
            return None;
        }
        let meaning = control(term)
            .or_else(|| matchers::read(term))
            .or_else(|| minitest::read(term))
            .or_else(|| expected_message(term))?;
        let gives = match term.last_name() {
            "expects" => Gives::Rest(term.clone()),
            _ => Gives::Nothing,
        };
        let runs_action = matches!(meaning, Meaning::Throws { .. } | Meaning::Satisfies { .. });
        Some(Reading { meaning, is_promise: false, runs_action, gives })
    }

    fn unfinished(&self, term: &Term) -> Option<Term> {
        subject_of(term)
    }

    fn behaviour(&self, callee: &Term, arguments: &[Term]) -> Option<Behaviour> {
        let (is_bare, owner) = (callee.kind == Kind::Name, callee.object());
        Some(match callee.last_name() {
            "puts" | "print" | "p" | "pp" | "warn" if is_bare => Behaviour::Prints,
            "exit" | "exit!" if is_bare => Behaviour::Exits,
            "expect" | "_" | "value" if is_bare && arguments.iter().any(|it| it.is_open) => {
                Behaviour::AwaitsMatcher
            }
            "aggregate_failures" if is_bare => Behaviour::RunsAll,
            "configure" if owner.is(Kind::Name, "RSpec") => Behaviour::RunsAll,
            _ => return None,
        })
    }

    fn manager(&self, _: &Term) -> Option<Manager> {
        None
    }

    fn error_class(&self, name: &str) -> Option<ErrorClass> {
        match name {
            "Skip" | "SkipDeclaredInExample" => Some(ErrorClass::Skip),
            "Assertion" | "ExpectationNotMetError" | "AssertionFailedError" => {
                Some(ErrorClass::Failure)
            }
            // A failure is no `StandardError`, but any fault of the code may be one.
            "Exception" | "StandardError" => Some(ErrorClass::AboveFailure),
            _ => None,
        }
    }

    fn replaces(&self, call: &Term, function: &Term) -> bool {
        let (name, target) = (function.last_name(), call.receiver());
        let (owner, stubbed) = match call.last_name() {
            "to" if target.last_name().starts_with("allow") => {
                let matcher = call.argument(0);
                let links = segments(&matcher);
                if links.iter().any(|link| link.name.ends_with("_original")) {
                    return false;
                }
                (target.argument(0), links.first().map(|link| link.term.argument(0)))
            }
            "stub" | "stubs" | "define_singleton_method" => {
                (target.clone(), Some(call.argument(0)))
            }
            _ => return false,
        };
        let names_it =
            |it: Term| it.names(name) || it.children.iter().any(|it| it.key().names(name));
        let is_any = target.last_name().contains("any_instance");
        stubbed.is_some_and(names_it) && (is_any || owner == function.object())
    }
}

pub(super) fn block(arguments: &[Term]) -> Option<Term> {
    arguments.last().filter(|it| it.is(Kind::Keyword, BLOCK)).map(Term::value)
}

pub(super) fn without_block(arguments: &[Term]) -> &[Term] {
    match arguments.split_last() {
        Some((last, others)) if last.is(Kind::Keyword, BLOCK) => others,
        _ => arguments,
    }
}

/// The value or the block that `expect(…)` or one of its kind is about.
pub(super) fn subject_of(call: &Term) -> Option<Term> {
    let callee = call.callee();
    let opens =
        callee.kind == Kind::Name && listed("expect expect_any_instance_of _ value", &callee.text);
    block(call.arguments()).or(call.arguments().first().cloned()).filter(|_| opens)
}

fn control(call: &Term) -> Option<Meaning> {
    let condition = || Claim::of(&call.argument(0));
    Some(match call.last_name() {
        _ if call.callee().kind != Kind::Name => return None,
        "skip" | "pending" | "omit" | "pend" => skips(),
        "omit_if" => Meaning::Assumes(condition().not()),
        "omit_unless" => Meaning::Assumes(condition()),
        "flunk" => Meaning::Fails,
        "pass" => Meaning::Asserts(Claim::constant(true)),
        _ => return None,
    })
}

/// Mocha's `a.expects(:b)`, and `verify` on a mock of minitest's.
fn expected_message(call: &Term) -> Option<Meaning> {
    let (name, mock) = (call.last_name(), call.receiver());
    let is_one = (name == "expects" && !mock.is_nothing())
        || (name == "verify" && mock.last_name() == "Mock");
    let matcher = || Term::call(Term::name(name), call.arguments());
    is_one.then(|| Meaning::Asserts(Claim::relate(Relation::Matcher, mock, matcher())))
}
