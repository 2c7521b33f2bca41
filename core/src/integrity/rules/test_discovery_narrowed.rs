use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "The runner is told to find or select fewer tests.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
