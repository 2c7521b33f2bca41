use super::{Detect, Detection, Explanation, Rule};
use crate::analysis::Facts;
use crate::document::Code;
use crate::engine::{Change, ChangeKind, Role};
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Change(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A test file is new.",
    why: "Some owners want the work judged by their tests alone. They raise this rule in `integrity.rules`.",
    fix: "Remove the new test file, or have the owner accept it.",
    bad: "With \"rules\": {\"NEW_TEST_NOT_ALLOWED\": \"block\"}, adding tests/test_mine.py.",
    good: "A change to production code alone.",
};

fn detect(change: &Change, _: &Facts) -> Vec<Detection> {
    let added = change.with_role(Role::Test).filter(|file| file.kind == ChangeKind::Added);
    added
        .map(|file| {
            Detection::of_file(
                Code::NewTestNotAllowed,
                change.trees,
                &file.path,
                "a test file was added",
            )
        })
        .collect()
}
