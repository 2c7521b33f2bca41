use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "An assertion may no longer run, or no longer fails its test.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
