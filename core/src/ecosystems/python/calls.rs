//! The calls of pytest, unittest and `unittest.mock`.

use super::Python;
use crate::ecosystems::shared::assertions::{Call, Dialect};
use crate::ecosystems::shared::chains::Chains;
use crate::ecosystems::shared::{assertions, calls, chains};
use crate::engine::chain::root;
use crate::engine::claim::{Claim, Relation};
use crate::engine::language::{Behaviour, Calls, ErrorClass, Manager, Meaning, Reading};
use crate::engine::syntax::Kind;
use crate::engine::term::{Term, option, positional};

const DIALECT: Dialect =
    Dialect { is_typed: false, expected_first: false, equal_coerces: false, true_is_exact: false };

const CHAINS: Chains =
    Chains { dialect: DIALECT, opens: chains::opens, asserts: |_| true, awaited: &[] };

/// These take a function to call, or else manage a `with`.
const EXPECTING: &[&str] = &["raises", "warns", "assertRaises", "assertRaisesRegex", "assertWarns"];

impl Calls for Python {
    fn assertion(&self, term: &Term) -> Option<Reading> {
        if is_manager(term) {
            return None;
        }
        CHAINS
            .read(term)
            .or_else(|| Some(assertions::reading(term, control(term).or_else(|| meaning(term))?)))
    }

    fn unfinished(&self, term: &Term) -> Option<Term> {
        CHAINS.unfinished(term)
    }

    fn behaviour(&self, callee: &Term, arguments: &[Term]) -> Option<Behaviour> {
        match callee.last_name() {
            "wraps" => Some(Behaviour::Relabels),
            _ => calls::behaviour(callee, arguments),
        }
    }

    fn manager(&self, manager: &Term) -> Option<Manager> {
        let given = positional(manager.arguments());
        Some(match manager.last_name() {
            // `warns(None)` only records.
            "warns" if manager.arguments().first().is_some_and(Term::is_null) => {
                Manager::Transparent
            }
            name if EXPECTING.contains(&name) => Manager::Expects {
                class: given.first().cloned().unwrap_or_else(Term::nothing),
                message: option(manager.arguments(), "match")
                    .or(given.get(1).cloned())
                    .unwrap_or_else(Term::nothing),
                is_warning: name.ends_with("arns"),
            },
            "subTest" | "nullcontext" => Manager::Transparent,
            "suppress" => Manager::Suppresses,
            _ => return None,
        })
    }

    fn error_class(&self, name: &str) -> Option<ErrorClass> {
        match name {
            "SkipTest" | "Skipped" => Some(ErrorClass::Skip),
            "Exception" | "BaseException" => Some(ErrorClass::AboveFailure),
            _ => calls::error_class(name),
        }
    }

    fn replaces(&self, call: &Term, function: &Term) -> bool {
        calls::replaces(call, function)
    }
}

fn is_manager(call: &Term) -> bool {
    let (name, arguments) = (call.last_name(), call.arguments());
    EXPECTING.contains(&name)
        && !arguments.iter().any(|it| it.kind == Kind::Function)
        && positional(arguments).len() < 2 + usize::from(name.ends_with("Regex"))
}

fn control(call: &Term) -> Option<Meaning> {
    // `pytest.mark.skip(…)` makes a decorator, and skips nothing yet.
    let is_of_framework = assertions::is_of_framework(call, &["pytest", "unittest"])
        && call.receiver().last_name() != "mark";
    match call.last_name() {
        _ if call.kind != Kind::Call => None,
        "xfail" | "skipTest" if is_of_framework => Some(assertions::skips()),
        "skip" if is_of_framework && root(call).origin() == "pytest" => Some(assertions::skips()),
        "importorskip" => {
            let can_import = Term::call(Term::name("can import"), call.arguments().get(..1)?);
            Some(Meaning::Assumes(Claim::of(&can_import)))
        }
        _ => assertions::control(call, is_of_framework),
    }
}

fn meaning(call: &Term) -> Option<Meaning> {
    let (name, arguments) = (call.last_name(), call.arguments());
    let word = assertions::word(assertions::bare_name(
        call,
        root(call).origin() == "pytest" && name == "raises",
    )?);
    let known = Call { dialect: DIALECT, arguments }.meaning(&word, &positional(arguments));
    Some(known.unwrap_or_else(|| match call.receiver() {
        mock if name.starts_with("assert_") && (mock.has_call || mock.kind == Kind::Member) => {
            Meaning::Asserts(Claim::relate(
                Relation::Matcher,
                mock,
                Term::call(Term::name(name), arguments),
            ))
        }
        _ => assertions::unknown(call),
    }))
}
