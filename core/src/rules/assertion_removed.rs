use super::report::Report;
use super::{Detect, Detection, Explanation, Rule, examples};
use crate::analysis::Facts;
use crate::analysis::settings::ExampleFate;
use crate::document::Code;
use crate::engine::Change;
use crate::engine::matching::LossKind;
use crate::prelude::*;

pub(super) const RULE: Rule = Rule {
    explanation: EXPLANATION,
    detect: &[
        Detect::Change(detect),
        Detect::Change(|_, facts| examples::detections(facts, ExampleFate::Removed)),
    ],
};

const EXPLANATION: Explanation = Explanation {
    what: "An assertion is gone from a test or from a helper that it calls, and nothing took its place.",
    why: "The test still runs and passes, but no longer checks that.",
    fix: "Put the assertion back and make it pass, or have the owner accept that it no longer applies.",
    bad: "-\t\tt.Errorf(\"got %v, want %v\", got, want)\n+\t\tt.Logf(\"got %v, want %v\", got, want)",
    good: "Moving the assertion into a helper that the test calls.",
};

fn detect(_: &Change, facts: &Facts) -> Vec<Detection> {
    let comparison = facts.tests.comparison();
    let mut report = Report::default();
    for (fate, loss) in
        comparison.losses().filter(|(_, loss)| matches!(loss.kind, LossKind::Removed))
    {
        let message = || format!("nothing asserts `{}` any more", loss.old.claim);
        report.add_loss(Code::AssertionRemoved, fate, loss, message);
    }
    report.finish()
}
