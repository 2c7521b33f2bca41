use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A file has an unresolved merge conflict.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
