use super::{Detect, Detection, Explanation, Rule};
use crate::base::digest::Digest;
use crate::base::path::{ProjectPath, place};
use crate::document::policy::Check;
use crate::document::{Code, Level};
use crate::engine::Change;
use crate::experiments::{CheckFacts, ReportFault};
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Run(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A check exited 0, but its test report is absent, old or cut off, or shows no test that ran.",
    why: "Any code that a test loads can end the process with status 0. Only a whole report shows \
          that the runner got to the end of its tests.",
    fix: "Remove whatever ends the run early or keeps the tests from running; if the check's \
          `report` does not match what its command writes, correct the policy.",
    bad: "+if \"pytest\" in sys.modules:\n+    os._exit(0)",
    good: "-    if quantity > minimum:\n+    if quantity >= minimum:",
};

fn detect(_: &Change, facts: &CheckFacts) -> Vec<Detection> {
    let fault = match &facts.report_fault {
        Some(ReportFault::NoTestRan) => "its report shows no test that ran".into(),
        Some(ReportFault::Unreadable(unreadable)) => unreadable.to_string(),
        Some(ReportFault::Failures(_)) | None => return Vec::new(),
    };
    vec![about_report(Code::ReportMissing, facts.check, &fault)]
}

/// A detection about the report of a check that exited 0. An optional check fails nothing.
pub(super) fn about_report(code: Code, check: &Check, fault: &str) -> Detection {
    let message = format!("the check `{}` exited 0, but {fault}", check.id);
    Detection {
        context: Some(Digest::of(check.id.as_bytes())),
        at_most: (!check.required).then_some(Level::Note),
        ..Detection::new(code, &ProjectPath::from_listing(place::POLICY), message)
    }
}
