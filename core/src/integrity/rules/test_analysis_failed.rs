use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A changed test file does not parse, or is past a limit.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
