use super::{Detection, Explanation, Rule};
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::document::policy::Check;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "A test that must fail was planted in a scratch copy, and was not reported as failed.",
    why: "If a failing test can pass, so can any: code that the tests load has patched the runner, \
          its report or the assertion library.",
    fix: "Remove the code that changes how tests or assertions behave.",
    bad: "+import assert from 'node:assert';\n+assert.strictEqual = () => {};",
    good: "-  return attempt <= limit;\n+  return attempt < limit;",
};

/// `how` ends the sentence with what became of the canary.
pub(crate) fn detection(check: &Check, host: &ProjectPath, how: &str) -> Detection {
    let message = format!(
        "under the check `{}`, a failing test that was planted in a copy of this file {how}",
        check.id
    );
    Detection::new(Code::CanarySurvived, host, message)
}
