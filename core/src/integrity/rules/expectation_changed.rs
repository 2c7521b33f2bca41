use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "An assertion expects something else.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
