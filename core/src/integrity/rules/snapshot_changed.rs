use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A baseline snapshot entry changed or is gone.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
