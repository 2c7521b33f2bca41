use super::Explanation;

pub(super) const EXPLANATION: Explanation =
    Explanation { what: "More code is left out of coverage.", why: "", fix: "", bad: "", good: "" };
