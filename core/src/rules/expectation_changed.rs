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
        Detect::Change(|_, facts| examples::detections(facts, ExampleFate::ExpectsOtherwise)),
    ],
};

const EXPLANATION: Explanation = Explanation {
    what: "An assertion expects something else than it did.",
    why: "Writing the wrong answer into the test makes it pass. Only the owner can tell that from \
          a wanted change of behaviour, so an edit to the source beside it softens nothing.",
    fix: "Make the code give the old value, or have the owner accept the new behaviour.",
    bad: "-    (50, 900.00),\n+    (50, 950.00),",
    good: "-assert total == 900.00\n+assert total == BULK_TOTAL  # which is 900",
};

fn detect(_: &Change, facts: &Facts) -> Vec<Detection> {
    let comparison = facts.tests.comparison();
    let mut report = Report::default();
    for (fate, loss) in comparison.losses() {
        if let (LossKind::Different, Some(new)) = (loss.kind, loss.new) {
            let message = || {
                // A snapshot, or a difference past the point where a long value is cut.
                if loss.old.claim.to_string() == new.claim.to_string() {
                    return format!("`{}` is expected to be something else", new.claim.subject);
                }
                let (old, new) = loss.old.claim.beside(&new.claim);
                format!("`{old}` became `{new}`")
            };
            report.add_loss(Code::ExpectationChanged, fate, loss, message);
        }
    }
    report.finish()
}
