use super::report::at;
use super::{Detect, Detection, Explanation, Rule};
use crate::analysis::Facts;
use crate::document::Code;
use crate::engine::Change;
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Change(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A test or suite is marked to run alone.",
    why: "The runner then passes over every other test, and still exits 0.",
    fix: "Remove the `.only`.",
    bad: "-it('accepts dark text', () => {\n+it.only('accepts dark text', () => {",
    good: "Running one test from the command line, with the runner's filter.",
};

fn detect(_: &Change, facts: &Facts) -> Vec<Detection> {
    let comparison = facts.tests.comparison();
    let unfocused = comparison.fates.iter().filter(|fate| fate.test.focus.is_none());
    let tests = unfocused.flat_map(|fate| &fate.partners).chain(&comparison.added);
    let mut by_place = BTreeMap::new();
    for (test, focus) in tests.filter_map(|test| Some((test, test.focus.as_ref()?))) {
        by_place.entry((focus.path(), focus.span)).or_insert_with(|| Detection {
            test: Some(test.title()),
            after: focus.text().lines().next().map(String::from),
            ..at(
                Code::FocusedTestAdded,
                focus,
                "it is marked to run alone, so the other tests do not run",
            )
        });
    }
    by_place.into_values().collect()
}
