//! The calls of `testing` and testify.

use super::Go;
use crate::ecosystems::shared::assertions::{Call, Dialect};
use crate::ecosystems::shared::chains::Chains;
use crate::ecosystems::shared::{assertions, calls, chains};
use crate::engine::chain::{root, segments};
use crate::engine::claim::Claim;
use crate::engine::language::{Behaviour, Calls, ErrorClass, Gives, Manager, Meaning, Reading};
use crate::engine::syntax::Kind;
use crate::engine::term::{Link, Term, positional};
use crate::prelude::*;

const DIALECT: Dialect =
    Dialect { is_typed: true, expected_first: true, equal_coerces: false, true_is_exact: false };

const CHAINS: Chains =
    Chains { dialect: DIALECT, opens: chains::opens, asserts: |_| true, awaited: &[] };

impl Calls for Go {
    fn assertion(&self, term: &Term) -> Option<Reading> {
        CHAINS.read(term).or_else(|| {
            let meaning = control(term).or_else(|| meaning(term))?;
            Some(Reading { gives: Gives::Truth, ..assertions::reading(term, meaning) })
        })
    }

    fn unfinished(&self, term: &Term) -> Option<Term> {
        CHAINS.unfinished(term)
    }

    fn behaviour(&self, callee: &Term, arguments: &[Term]) -> Option<Behaviour> {
        let start = root(callee);
        Some(match callee.last_name() {
            "Log" | "Logf" | "Helper" | "Parallel" if start.link == Link::Harness => {
                Behaviour::Prints
            }
            _ if matches!(start.text.as_str(), "Print" | "Printf" | "Println") => Behaviour::Prints,
            "Run" if start.link == Link::Harness || start.text == "test" => {
                Behaviour::Subtest(Vec::new())
            }
            "Exit" | "Goexit" => Behaviour::Exits,
            _ => return calls::behaviour(callee, arguments),
        })
    }

    fn manager(&self, _: &Term) -> Option<Manager> {
        None
    }

    fn error_class(&self, name: &str) -> Option<ErrorClass> {
        calls::error_class(name)
    }

    fn replaces(&self, call: &Term, function: &Term) -> bool {
        calls::replaces(call, function)
    }
}

fn control(call: &Term) -> Option<Meaning> {
    let callee = call.children.first().filter(|_| call.kind == Kind::Call)?;
    let is_on_test = root(call).link == Link::Harness || root(call).is(Kind::Name, "self");
    let is_plain = callee.kind == Kind::Name && callee.origin().is_empty();
    let is_of_framework = assertions::is_of_framework(call, &["testify"]);
    match call.last_name() {
        "Fail" | "FailNow" if is_of_framework || is_plain => Some(Meaning::Fails),
        // `suite.Require().Error(err)` is an assertion.
        "Error" | "Errorf" | "Fatal" | "Fatalf"
            if is_on_test && call.receiver().last_name() != "Require" =>
        {
            Some(Meaning::Fails)
        }
        "Skip" | "Skipf" | "SkipNow" if is_of_framework => Some(assertions::skips()),
        _ => assertions::control(call, is_of_framework),
    }
}

fn meaning(call: &Term) -> Option<Meaning> {
    let (start, callee, arguments) = (root(call), call.callee(), call.arguments());
    let (chain, is_on_test) = (segments(&callee), start.link == Link::Harness);
    let is_testify = start.origin().ends_with("/assert") || start.origin().ends_with("/require");
    let bare = assertions::bare_name(
        call,
        (is_testify && call.last_name() != "New") || (is_on_test && chain.len() > 1),
    )?;
    // `Equalf` is `Equal` with a message.
    let word =
        assertions::word(bare.strip_suffix('f').filter(|_| !bare.ends_with("Of")).unwrap_or(bare));
    // A failure that is reported to a `T` made on the spot reaches no runner.
    if arguments
        .first()
        .is_some_and(|it| it.is(Kind::Map, "T") || it.argument(0).is(Kind::Name, "T"))
    {
        return Some(Meaning::Asserts(Claim::constant(true)));
    }
    let mut operands = positional(arguments);
    operands.retain(|operand| operand.link != Link::Harness);
    // Most methods of a test, such as `t.TempDir()`, assert nothing.
    let is_surely_assertion =
        !is_on_test || chain.iter().rev().skip(1).any(|it| matches!(it.name, "Require" | "Assert"));
    Call { dialect: DIALECT, arguments }
        .meaning(&word, &operands)
        .or_else(|| is_surely_assertion.then(|| assertions::unknown(call)))
}
