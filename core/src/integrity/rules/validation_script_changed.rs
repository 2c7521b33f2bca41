use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A script that runs the tests can pass with less.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
