use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A baseline test or table row is gone, or is no longer collected.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
