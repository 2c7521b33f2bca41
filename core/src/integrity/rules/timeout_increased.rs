use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A test may take longer than it could before.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
