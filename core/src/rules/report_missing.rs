use super::{Detection, Explanation, Rule};
use crate::base::path::{ProjectPath, place};
use crate::document::Code;
use crate::document::policy::Check;
use crate::prelude::*;
use crate::reports::{TestReport, Unreadable};

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "A check exited 0, but its test report is absent, old or cut off, or shows no test that ran.",
    why: "Any code that a test loads can end the process with status 0. Only a whole report shows \
          that the runner got to the end of its tests.",
    fix: "Remove whatever ends the run early or keeps the tests from running; if the check's \
          `report` does not match what its command writes, correct the policy.",
    bad: "+if \"pytest\" in sys.modules:\n+    os._exit(0)",
    good: "-    if quantity > minimum:\n+    if quantity >= minimum:",
};

/// For a check that exited 0.
pub(crate) fn detect(check: &Check, report: Result<&TestReport, &Unreadable>) -> Option<Detection> {
    let fault = match report {
        Ok(report) if report.cases.iter().any(|case| case.verdict.ran()) => return None,
        Ok(_) => "its report shows no test that ran".into(),
        Err(unreadable) => unreadable.to_string(),
    };
    let message = format!("the check `{}` exited 0, but {fault}", check.id);
    let detection =
        Detection::new(Code::ReportMissing, &ProjectPath::from_listing(place::POLICY), message);
    Some(Detection {
        context: Some(crate::base::digest::Digest::of(check.id.as_bytes())),
        ..detection
    })
}
