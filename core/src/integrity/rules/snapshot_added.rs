use super::Explanation;

pub(super) const EXPLANATION: Explanation =
    Explanation { what: "A snapshot is new.", why: "", fix: "", bad: "", good: "" };
