use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A test that ran at the baseline is now skipped or absent.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
