use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A file that the policy protects changed.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
