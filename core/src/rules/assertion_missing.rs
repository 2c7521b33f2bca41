use super::report::about_new_test;
use super::{Detect, Detection, Explanation, Rule, skipped_test_added};
use crate::analysis::Facts;
use crate::document::{Code, Level};
use crate::engine::Change;
use crate::engine::model::{Assertion, Cause, Test, TestKind};
use crate::engine::syntax::words;
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Change(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A new test is empty, or asserts only what is always true.",
    why: "It adds to the count of passing tests and checks nothing. One that runs code without \
          asserting still fails on an error, and is a note.",
    fix: "Assert something about the result.",
    bad: "+def test_total():\n+    assert True",
    good: "+def test_total():\n+    assert total([2, 3]) == 5",
};

fn detect(_: &Change, facts: &Facts) -> Vec<Detection> {
    let comparison = facts.tests.comparison();
    let detect = |test: &&Test| {
        let asserts = test
            .assertions
            .iter()
            .any(|assertion| assertion.is_explicit() && !is_trivial(assertion));
        if asserts || test.kind != TestKind::Declared || skipped_test_added::skip(test).is_some() {
            return None;
        }
        let (message, at_most) = match () {
            () if test.assertions.iter().any(is_trivial)
                && !test.assertions.iter().any(marks_wrong_path) =>
            {
                ("the new test asserts only what is always true", None)
            }
            () if test.is_empty => ("the new test is empty", None),
            () => ("the new test has no known assertion about the code", Some(Level::Note)),
        };
        Some(Detection { at_most, ..about_new_test(Code::AssertionMissing, test, message) })
    };
    comparison.added.iter().filter_map(detect).collect()
}

/// An assertion such as `assert True` or `expect(1).toBe(1)`. One such as `assert LIMIT == 5` is
/// true in the text too, but tests the constant.
fn is_trivial(assertion: &Assertion) -> bool {
    let is_vocabulary = |word: &str| {
        let word = word.to_lowercase();
        ["assert", "expect", "require", "to", "equal", "strict", "true", "self", "ok", "is", "pass"]
            .iter()
            .any(|it| word.starts_with(it))
            || matches!(word.as_str(), "t" | "eq" | "be" | "be_truthy")
            || word.starts_with(|first: char| first.is_ascii_digit())
    };
    let code = assertion.site.text().split(['"', '\'']).step_by(2);
    assertion.claim.truth() == Some(true)
        // With a planned count, `t.pass()` shows that a callback was called.
        && assertion.guards.iter().all(|guard| guard.cause != Cause::Callback)
        && !assertion.site.text().contains(['+', '-', '*', '/'])
        && code.flat_map(words).all(is_vocabulary)
}

/// A failure on a path that must not be taken. Beside one, `ok(true)` only marks the right path.
fn marks_wrong_path(assertion: &Assertion) -> bool {
    assertion.claim.negated && assertion.can_fail()
}
