//! The calls of Jest, Vitest, chai, AVA, supertest, Playwright and Node's own `assert`.

use super::JavaScript;
use super::blocks::option_skips;
use crate::ecosystems::shared::assertions::{Call, Dialect};
use crate::ecosystems::shared::chains::Chains;
use crate::ecosystems::shared::{assertions, calls, chains};
use crate::engine::chain::{root, segments};
use crate::engine::claim::{Claim, Relation};
use crate::engine::language::{Behaviour, Calls, ErrorClass, Gives, Manager, Meaning, Reading};
use crate::engine::syntax::Kind;
use crate::engine::term::{Link, Term};
use crate::prelude::*;

const DIALECT: Dialect =
    Dialect { is_typed: false, expected_first: false, equal_coerces: true, true_is_exact: true };

const CHAINS: Chains = Chains {
    dialect: DIALECT,
    opens: |link, at, first| {
        chains::opens(link, at, if first == "chai" { "expect" } else { first })
    },
    asserts: |_| true,
    awaited: POLLING,
};

/// The start of the names of Playwright's matchers, which assert only when they are awaited.
const POLLING: &[&str] = &[
    "toBeVisible",
    "toBeHidden",
    "toBeAttached",
    "toHaveText",
    "toContainText",
    "toHaveURL",
    "toHaveTitle",
    "toHaveCount",
    "toHaveScreenshot",
    "toPass",
];

impl Calls for JavaScript {
    fn assertion(&self, term: &Term) -> Option<Reading> {
        let control = || assertions::control(term, assertions::is_of_framework(term, &[]));
        let one_call = || Some(assertions::reading(term, control().or_else(|| meaning(term))?));
        CHAINS.read(term).or_else(|| request(term)).or_else(one_call)
    }

    fn unfinished(&self, term: &Term) -> Option<Term> {
        CHAINS.unfinished(term)
    }

    fn behaviour(&self, callee: &Term, arguments: &[Term]) -> Option<Behaviour> {
        let start = root(callee);
        Some(match callee.last_name() {
            "diagnostic" if start.link == Link::Harness => Behaviour::Prints,
            "test" | "step" if start.link == Link::Harness || start.text == "test" => {
                Behaviour::Subtest(option_skips(arguments))
            }
            "setImmediate" | "nextTick" | "queueMicrotask" => Behaviour::Defers,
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
        fn stem(module: &str) -> Option<&str> {
            module.rsplit('/').next()?.split('.').next()
        }
        match call.last_name() {
            "mock" | "doMock" => {
                !function.origin().is_empty()
                    && stem(&call.argument(0).text) == stem(function.origin())
            }
            // `spyOn(object, "name").mockReturnValue(…)`.
            name if name.starts_with("mockRe") || name.starts_with("mockImpl") => {
                call.receiver().arguments().iter().any(|it| it.names(function.last_name()))
            }
            _ => calls::replaces(call, function),
        }
    }
}

fn meaning(call: &Term) -> Option<Meaning> {
    let (callee, arguments) = (call.callee(), call.arguments());
    let (chain, is_on_test) = (segments(&callee), root(call).link == Link::Harness);
    let within = |name| chain.iter().rev().skip(1).any(|link| link.name == name);
    let is_of_library =
        within("assert") || (is_on_test && chain.len() == 2 && is_ava(call.last_name()));
    let word = assertions::word(assertions::bare_name(call, is_of_library)?);
    let dialect = Dialect { equal_coerces: !within("strict") && !is_on_test, ..DIALECT };
    Some(
        Call { dialect, arguments }
            .meaning(&word, arguments)
            .unwrap_or_else(|| assertions::unknown(call)),
    )
}

fn is_ava(name: &str) -> bool {
    let starts = ["is", "not", "true", "false", "truthy", "falsy", "deepEqual", "like", "throws"];
    let others = ["regex", "snapshot", "pass", "ok", "equal", "strictEqual", "same", "match"];
    starts.iter().any(|start| name.starts_with(start)) || others.contains(&name)
}

/// supertest's `.expect(…)` on a request.
fn request(call: &Term) -> Option<Reading> {
    let chain =
        (call.kind == Kind::Call && call.last_name() == "expect").then(|| segments(call))?;
    let (last, before) = chain.split_last()?;
    if !before.last()?.term.has_call || CHAINS.opening(&chain).is_some() {
        return None;
    }
    let request =
        before.iter().rev().map(|link| link.term).find(|it| it.last_name() != "expect")?;
    Some(Reading {
        meaning: Meaning::Asserts(response(request, last.arguments)?),
        is_promise: !last.arguments.iter().any(is_callback),
        runs_action: false,
        gives: Gives::Rest(call.receiver()),
    })
}

/// A function, the test's `done`, or something made from that.
fn is_callback(argument: &Term) -> bool {
    argument.kind == Kind::Function || argument.parts().take(8).any(|it| it.link == Link::Harness)
}

fn response(request: &Term, arguments: &[Term]) -> Option<Claim> {
    let part = |name: &str, expected: &Term| {
        let relation =
            if expected.kind == Kind::Regex { Relation::Matches } else { Relation::Equal };
        Claim::relate(relation, Term::new(Kind::Member, name, [request.clone()]), expected.clone())
    };
    let values: Vec<_> = arguments.iter().filter(|it| !is_callback(it)).collect();
    Some(match values.as_slice() {
        [] => return None,
        [status] if status.kind == Kind::Number => part("status", status),
        [body] => part("body", body),
        [header, value] if header.kind == Kind::Text => {
            part(&header.text.to_ascii_lowercase(), value)
        }
        [status, body, ..] => Claim::all([part("status", status), part("body", body)]),
    })
}
