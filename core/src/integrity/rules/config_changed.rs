use super::Explanation;

pub(super) const EXPLANATION: Explanation =
    Explanation { what: "The policy changed.", why: "", fix: "", bad: "", good: "" };
