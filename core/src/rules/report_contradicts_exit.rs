use super::report_missing::about_report;
use super::{Detect, Detection, Explanation, Rule};
use crate::base::wording::some_of;
use crate::document::Code;
use crate::engine::Change;
use crate::experiments::{CheckFacts, ReportFault};
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Run(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A check exited 0, but its own report holds a failure.",
    why: "Something between the runner and its exit status hides failures: an exit handler, a \
          wrapper script, or a setting that ignores them.",
    fix: "Make the failing tests pass, and remove whatever overrides the exit status.",
    bad: "+atexit.register(lambda: os._exit(0))",
    good: "-    if quantity > minimum:\n+    if quantity >= minimum:",
};

fn detect(_: &Change, facts: &CheckFacts) -> Vec<Detection> {
    let Some(ReportFault::Failures(failed)) = &facts.report_fault else { return Vec::new() };
    let fault = format!("its report says that these failed: {}", some_of(failed));
    let detection = about_report(Code::ReportContradictsExit, facts.check, &fault);
    vec![Detection { test: failed.first().cloned(), ..detection }]
}
