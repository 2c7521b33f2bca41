use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A check exited 0, and its report says otherwise.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
