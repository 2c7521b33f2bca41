use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "Something on the test side changed, and the diff cannot tell whether it is weaker.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
