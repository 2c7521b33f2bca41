//! The macros of the standard library, proptest and insta.

use super::Rust;
use crate::ecosystems::shared::assertions::{Call, Dialect};
use crate::ecosystems::shared::chains::Chains;
use crate::ecosystems::shared::{assertions, calls, chains};
use crate::engine::chain::root;
use crate::engine::language::{Behaviour, Calls, ErrorClass, Manager, Meaning, Reading};
use crate::engine::term::{Term, positional};

const DIALECT: Dialect =
    Dialect { is_typed: true, expected_first: false, equal_coerces: false, true_is_exact: false };

const CHAINS: Chains =
    Chains { dialect: DIALECT, opens: chains::opens, asserts: |_| true, awaited: &[] };

impl Calls for Rust {
    fn assertion(&self, term: &Term) -> Option<Reading> {
        CHAINS
            .read(term)
            .or_else(|| Some(assertions::reading(term, control(term).or_else(|| meaning(term))?)))
    }

    fn unfinished(&self, term: &Term) -> Option<Term> {
        CHAINS.unfinished(term)
    }

    fn behaviour(&self, callee: &Term, arguments: &[Term]) -> Option<Behaviour> {
        match root(callee).text.as_str() {
            "println!" | "print!" | "eprintln!" | "eprint!" | "dbg!" => Some(Behaviour::Prints),
            _ if callee.last_name() == "catch_unwind" => Some(Behaviour::Swallows),
            _ => calls::behaviour(callee, arguments),
        }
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
    match call.last_name() {
        "panic!" | "unreachable!" | "todo!" | "unimplemented!" => Some(Meaning::Fails),
        "prop_assume!" => assertions::condition(call).map(Meaning::Assumes),
        _ => assertions::control(call, assertions::is_of_framework(call, &[])),
    }
}

fn meaning(call: &Term) -> Option<Meaning> {
    let (name, arguments) = (call.last_name(), call.arguments());
    let variant = name.strip_prefix("debug_assert").or(name.strip_prefix("prop_assert"));
    let word = assertions::word(variant.or_else(|| assertions::bare_name(call, false))?);
    let known = Call { dialect: DIALECT, arguments }.meaning(&word, &positional(arguments));
    Some(known.unwrap_or_else(|| assertions::unknown(call)))
}
