use super::{Detection, Explanation, Rule};
use crate::base::path::{ProjectPath, place};
use crate::document::Code;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "The policy changed.",
    why: "The policy says which checks run and what is guarded, so a change could excuse itself by \
          editing it. The old policy governs until this finding is accepted, and the new one after. \
          For `ah ci`, adding the first policy counts as a change.",
    fix: "Restore the policy, or have its owner accept the change.",
    bad: "- \"argv\": [\"cargo\", \"test\"]\n+ \"argv\": [\"true\"]",
    good: "The owner commits the new policy before the work starts.",
};

pub(crate) fn detection(before: Option<&[u8]>, after: Option<&[u8]>) -> Detection {
    let message = match (before, after) {
        (None, _) => "the change adds the project's first policy",
        (_, None) => "the policy was removed",
        _ => "the policy changed",
    };
    Detection::new(Code::ConfigChanged, &ProjectPath::from_listing(place::POLICY), message)
        .between(before, after)
}
