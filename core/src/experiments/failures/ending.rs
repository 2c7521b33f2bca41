//! Were the failed tests all that went wrong with a run?
//!
//! A failing exit status hides whatever else failed, and whatever the failure kept from running.

use super::Inquiry;
use crate::base::error::Result;
use crate::base::wording::some_of;
use crate::ecosystems::symptoms;
use crate::experiments::trial::Tree;
use crate::experiments::{Test, invocation, selection};
use crate::prelude::*;

/// Why the run does not pass even if its failed tests are excused, as a clause.
pub(super) async fn objection(inquiry: &Inquiry<'_>) -> Result<Option<String>> {
    let result = inquiry.tested.result;
    if !result.passed() && !result.finished.outcome.failed_by_itself() {
        return Ok(result.finished.reason());
    }
    let of_tests = result.failures().filter_map(|case| symptoms::crash(&case.output));
    if let Some(line) = symptoms::beside_tests(&result.output).into_iter().chain(of_tests).next() {
        return Ok(Some(format!("it also says \"{line}\"")));
    }
    match left_out(inquiry).await? {
        None if !result.passed() => later_steps(inquiry).await,
        objection => Ok(objection),
    }
}

/// A test that the report lacks may be one that the check never runs. So the runner is asked for
/// those tests: if it runs one now, it had stopped short.
async fn left_out(Inquiry { context, tested }: &Inquiry<'_>) -> Result<Option<String>> {
    let tally = &tested.tally;
    let is_missing = |&(index, test): &(usize, &Test)| {
        tested.may_run(&test.path)
            && tested.check.has_input(&test.path)
            && tally.ran(index) + tally.skipped(index) == 0
            && !context.ran_now.contains(&index)
    };
    let missing: Vec<_> = context.suite.after.iter().filter(is_missing).map(|(_, it)| it).collect();
    if missing.is_empty() {
        return Ok(None);
    }
    let untold = || {
        let titles = some_of(&Vec::from_iter(missing.iter().map(|test| test.title())));
        format!("it may have stopped at a failure, since its report lacks {titles}")
    };
    if tested.invocation.is_none() {
        return Ok(tally.that_ran().next().map(|_| untold()));
    }
    let purpose = "asking for the tests that did not run, to see whether a failure ended the run";
    let selection = selection::if_run(context, tested, &missing);
    let trial =
        context.effects.trial(context.plan_trial(purpose, &Tree::new(), tested, &selection));
    let asked = trial.await?.run;
    let reported: BTreeSet<_> = tested.result.cases().map(|case| &case.identity).collect();
    let more = asked.cases().filter(|it| it.outcome.ran() || it.outcome.is_failure());
    let more: Vec<_> =
        more.map(|case| &case.identity).filter(|it| !reported.contains(it)).collect();
    Ok(match asked.trouble().is_none() && asked.whole_report().is_some() {
        true if more.is_empty() => None,
        true => Some(format!("it stopped before it ran {}", some_of(&more))),
        false => Some(untold()),
    })
}

/// Runs the steps after the runner, as in `pytest && mypy`.
async fn later_steps(Inquiry { context, tested }: &Inquiry<'_>) -> Result<Option<String>> {
    let Some(invocation) = &tested.invocation else {
        let why = "a failure ends its chain of commands; give each command a check of its own";
        return Ok(invocation::is_chain(tested.check, context.change.trees).then(|| why.into()));
    };
    let Some(rest) = invocation.rest(tested.check) else { return Ok(None) };
    let ran = context.effects.run(rest, "the steps after the tests".into()).await?;
    let failed =
        || format!("the steps after its tests fail: {}", ran.finished.reason().unwrap_or_default());
    Ok((!ran.passed()).then(failed))
}
