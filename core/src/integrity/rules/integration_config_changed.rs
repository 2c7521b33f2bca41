use super::Explanation;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "Installed hooks were removed, altered or switched off.",
    why: "",
    fix: "",
    bad: "",
    good: "",
};
