use super::Explanation;

pub(super) const EXPLANATION: Explanation =
    Explanation { what: "A test file is new.", why: "", fix: "", bad: "", good: "" };
