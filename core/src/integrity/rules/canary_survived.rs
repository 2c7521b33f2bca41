use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A planted test that must fail was not reported as failed.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
