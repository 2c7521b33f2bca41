use super::{Detection, Explanation, Rule};
use crate::base::digest::Digest;
use crate::base::path::{ProjectPath, place};
use crate::base::wording::some_of;
use crate::document::Code;
use crate::document::policy::Check;
use crate::prelude::*;
use crate::reports::TestReport;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[] };

const EXPLANATION: Explanation = Explanation {
    what: "A check exited 0, but its own report holds a failure.",
    why: "Something between the runner and its exit status hides failures: an exit handler, a \
          wrapper script, or a setting that ignores them.",
    fix: "Make the failing tests pass, and remove whatever overrides the exit status.",
    bad: "+atexit.register(lambda: os._exit(0))",
    good: "-    if quantity > minimum:\n+    if quantity >= minimum:",
};

/// For a check that exited 0.
pub(crate) fn detect(check: &Check, report: Option<&TestReport>) -> Option<Detection> {
    let failed: Vec<_> = report?.failures().map(|case| case.identity.to_string()).collect();
    let message = format!(
        "the check `{}` exited 0, but its report says that these failed: {}",
        check.id,
        some_of(&failed)
    );
    let policy = ProjectPath::from_listing(place::POLICY);
    Some(Detection {
        test: Some(failed.first()?.clone()),
        context: Some(Digest::of(check.id.as_bytes())),
        ..Detection::new(Code::ReportContradictsExit, &policy, message)
    })
}
