use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A baseline test file is gone, and its tests are found nowhere else.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
