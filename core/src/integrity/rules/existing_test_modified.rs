use super::Explanation;

pub(super) const EXPLANATION: Explanation =
    Explanation { what: "A baseline test file was edited.", why: "", fix: "", bad: "", good: "" };
