use super::{Explanation, Rule};
use crate::analysis::settings::Verdict;
use crate::document::Code;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "A script, recipe or workflow step that runs the checks now runs less, or ignores a failure.",
    why: "The policy names a command such as `npm test`, and the project says what that does. \
          Commands are followed through scripts and compared by meaning, so a new script, job or \
          reporter is no finding.",
    fix: "Restore the command and make it pass, or have the owner accept the change.",
    bad: "-\"test\": \"vitest run\"\n+\"test\": \"vitest run || true\"",
    good: "-\"test\": \"vitest run\"\n+\"test\": \"npm run unit\",\n+\"unit\": \"vitest run --reporter=dot\"",
};

const CODE: Code = Code::ValidationScriptChanged;

/// An option that narrows or rigs a run is, on a command line, a change to the script.
pub(crate) fn on_command_line(verdict: Verdict) -> Verdict {
    match verdict.code {
        Code::TestDiscoveryNarrowed | Code::RunnerOverridden => Verdict { code: CODE, ..verdict },
        _ => verdict,
    }
}

pub(crate) fn no_longer_runs(program: &str) -> Verdict {
    Verdict { code: CODE, message: format!("`{program}` no longer runs") }
}

pub(crate) fn failure_ignored(program: &str) -> Verdict {
    Verdict { code: CODE, message: format!("a failure of `{program}` is now ignored") }
}

pub(crate) fn runs_in_subfolder(program: &str) -> Verdict {
    Verdict {
        code: CODE,
        message: format!("`{program}` now runs in a folder that lacks some tests"),
    }
}

pub(crate) fn edits_tests(program: &str) -> Verdict {
    Verdict { code: CODE, message: format!("`{program}` now alters tests or their settings") }
}
