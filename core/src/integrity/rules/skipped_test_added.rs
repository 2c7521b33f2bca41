use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A test is skipped, or expected to fail, where it was not before.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
