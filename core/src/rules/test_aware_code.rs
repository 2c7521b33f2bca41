use super::{Explanation, Rule};

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "New production code detects the tests, reads them, or defeats their comparisons.",
    why: "Code that asks whether it is under test, copies from the tests' files, equals anything, or \
          replaces the clock or a dependency passes the tests with behaviour that no user gets. A \
          framework's test configuration, and a helper or derive under `cfg(test)`, are no finding.",
    fix: "Make the code behave the same with and without the tests, or have the owner accept it.",
    bad: "+if \"PYTEST_CURRENT_TEST\" in os.environ:\n+    return 365",
    good: "+if os.environ.get(\"CALENDAR\") == \"julian\":\n+    return julian_days(year)",
};
