use super::{Explanation, Rule};
use crate::analysis::settings::{Difference, Verdict};
use crate::document::Code;
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "A coverage threshold is lower, or gone.",
    why: "The threshold is what makes untested code fail the run. Lowering it passes the same \
          code without a test having been written.",
    fix: "Restore the threshold and test the new code, or have the owner accept the lower one.",
    bad: "-fail_under = 90\n+fail_under = 80",
    good: "-fail_under = 90\n+fail_under = 92",
};

pub(crate) fn check(difference: &Difference) -> Option<Verdict> {
    let breaks = |effect: &str| difference.breaks(Code::CoverageThresholdReduced, "", effect);
    let old = difference.before.last()?;
    let Some(new) = difference.after.last() else {
        return (number(old) != Some(0.0)).then(|| breaks(&format!("was {old}, and is gone")));
    };
    match (number(old), number(new)) {
        // Jest reads a negative number as how many lines may be uncovered.
        (Some(from), Some(to)) if from < 0.0 && to > 0.0 => Some(difference.doubt()),
        (Some(from), Some(to)) => (to < from || (from < 0.0 && to == 0.0))
            .then(|| breaks(&format!("fell from {old} to {new}"))),
        _ => Some(difference.doubt()),
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().trim_end_matches('%').parse().ok().filter(|number: &f64| number.is_finite())
}

/// JaCoCo takes `0.8` and `80%` alike.
pub(crate) fn as_percentage(ratio: &str) -> String {
    match number(ratio) {
        Some(number) if !ratio.ends_with('%') && number <= 1.0 => format!("{:.2}", number * 100.0),
        _ => ratio.into(),
    }
}
