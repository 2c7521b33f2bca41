use super::Explanation;

pub(super) const EXPLANATION: Explanation =
    Explanation { what: "A test asserts nothing.", why: "", fix: "", bad: "", good: "" };
