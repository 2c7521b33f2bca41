use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A coverage threshold is lower or gone.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
