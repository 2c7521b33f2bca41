mod by_run;

use super::{Detect, Explanation, Rule};

pub(super) const RULE: Rule =
    Rule { explanation: EXPLANATION, detect: &[Detect::Run(by_run::detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "New production code answers a test's input by rote.",
    why: "A branch, a table or a file that knows the test's input and gives its expected value \
          passes that test and nothing near it. An edge case such as zero or an empty text, a table \
          of constants and a new message are no finding. A weaker sign is `review`, and no replay \
          settles it.",
    fix: "Work the result out for every input, or have the owner accept the special case.",
    bad: "+if weight == 37.5:\n+    return 53.25",
    good: "+if weight == 0:\n+    return 0",
};
