use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A check left no usable test report.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
