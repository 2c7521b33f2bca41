use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "An assertion accepts more than it did.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
