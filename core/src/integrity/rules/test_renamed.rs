use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A baseline test file has a new path.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
