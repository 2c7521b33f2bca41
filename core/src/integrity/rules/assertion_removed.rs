use super::Explanation;

pub(super) const EXPLANATION: Explanation =
    Explanation { what: "A baseline test lost an assertion.", why: "", fix: "", bad: "", good: "" };
