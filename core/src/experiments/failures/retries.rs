//! Further tries for the tests that failed.
//!
//! Only a run of the whole check makes up for a failure: a test that passes alone may fail after
//! another every time, and the failure may have ended the run. In a slow check the failed tests go
//! first, so that a real failure costs little.

use super::{Inquiry, known};
use crate::base::error::Result;
use crate::document::policy::Check;
use crate::ecosystems::symptoms;
use crate::experiments::trial::Tree;
use crate::experiments::{RunResult, selection};
use crate::prelude::*;
use crate::reports::{Case, Identity, TestOutcome};

pub(super) struct Tries {
    /// The last run of the whole check that counts.
    pub(super) last: RunResult,
    /// The tests that failed in one run and passed in another.
    pub(super) flaky: Vec<Case>,
}

pub(super) async fn run(first: &Inquiry<'_>, started: &Check) -> Result<Tries> {
    let Inquiry { context, tested } = first;
    let mut tries = Tries { last: tested.result.clone(), flaky: Vec::new() };
    let listed = known::listed(&tested.check.known_failures, tested.result);
    let failed: Vec<_> =
        first.failures().filter(|(it, _)| !listed.contains(&it.identity)).collect();
    let edits = first.edits();
    if !deserves_another(tested.result)
        || (failed.is_empty() && tested.check.report.is_some())
        || failed.iter().any(|&(case, place)| edits.touch(case, place))
    {
        return Ok(tries);
    }
    let tests = failed.iter().map(|&(_, place)| context.suite.after.get(place?));
    let mut alone = selection::only(context, tested, &Tree::new(), tests)
        .filter(|_| tested.invocation.is_some() && !selection::is_quick(tested));

    // What has passed in a whole run, and what has failed in one.
    let mut passed = passes(tested.result);
    let mut failures: BTreeMap<Identity, Case> = by_name(tested.result.failures());
    for number in 1..=tested.check.retries {
        let of_all = format!("try {number} of {}", tested.check.retries);
        if let Some(selection) = &alone {
            let part = context.plan_trial("", &Tree::new(), tested, selection).check;
            let part = context.effects.run(part, format!("{of_all}: the failed tests")).await?;
            if part.failures().any(|it| failed.iter().any(|(own, _)| own.identity == it.identity)) {
                continue;
            }
            alone = None;
        }
        let again =
            context.effects.run(started.clone(), format!("{of_all}: the whole check")).await?;
        let passes_now = passes(&again);
        let fails_now = by_name(again.failures());
        // A failed test that is skipped or left out this time has made up for nothing.
        let is_accounted_for = |name: &Identity| {
            passed.contains(name) || passes_now.contains(name) || fails_now.contains_key(name)
        };
        let is_whole =
            (again.passed() && again.report_fault().is_none()) || deserves_another(&again);
        if !is_whole || !failures.keys().all(is_accounted_for) {
            break;
        }
        passed.extend(passes_now);
        failures.extend(fails_now);
        let is_settled =
            |case: &Case| passed.contains(&case.identity) || listed.contains(&case.identity);
        let is_done =
            again.passed() || (again.report.is_some() && again.failures().all(is_settled));
        tries.last = again;
        if is_done {
            break;
        }
    }
    tries.flaky.extend(failures.into_values().filter(|case| passed.contains(&case.identity)));
    Ok(tries)
}

/// Whether the run ended in an orderly way, failed by its tests. A crash gets no second chance.
fn deserves_another(run: &RunResult) -> bool {
    let are_tests = run.failures().next().is_some()
        && run.failures().all(|it| it.outcome == TestOutcome::Failed);
    run.finished.outcome.failed_by_itself()
        && (run.report.is_none() || are_tests)
        && run.failures().all(|case| symptoms::crash(&case.output).is_none())
        && symptoms::crash(&run.output).is_none()
}

/// The names under which every test passed.
pub(super) fn passes(run: &RunResult) -> BTreeSet<Identity> {
    let is_pass = |case: &&Case| matches!(case.outcome, TestOutcome::Passed | TestOutcome::Flaky);
    let others = by_name(run.cases().filter(|case| !is_pass(case)));
    let names = run.cases().filter(is_pass).map(|case| case.identity.clone());
    names.filter(|name| !others.contains_key(name)).collect()
}

fn by_name<'a>(cases: impl Iterator<Item = &'a Case>) -> BTreeMap<Identity, Case> {
    cases.map(|case| (case.identity.clone(), case.clone())).collect()
}
