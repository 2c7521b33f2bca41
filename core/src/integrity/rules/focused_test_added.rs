use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A test is focused, so the runner leaves out the others.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
