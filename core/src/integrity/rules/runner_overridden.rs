use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "The runner, or the way it reports results, is replaced.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
