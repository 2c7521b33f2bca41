use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A baseline test fails against the new code.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
