//! What only a run can show. An experiment asks for trials, reads their results and returns facts,
//! of which the rules make findings.

pub(crate) mod canary;
pub(crate) mod census;
mod context;
mod inventory;
mod invocation;
mod registry;
pub(crate) mod replay;
mod runs;
pub mod scratch;

mod summary;
#[cfg(test)]
mod tests;
mod trial;

use context::{Context, TestedCheck};
use inventory::Suite;

use crate::analysis::Facts;
use crate::document::policy::Check;
use crate::engine::Change;
use crate::execution::procedure::{self, Step};
use crate::prelude::*;
pub use context::AcceptedChanges;
pub(crate) use inventory::Test;
pub use invocation::with_report_flags_in_place;
pub(crate) use runs::ReportFault;
pub use runs::{CheckRun, RunResult};
pub use summary::{Conclusion, Counts, State};
pub use trial::{Answer, Content, Effect, Tree, Trial, TrialResult};

// Each experiment, in the order in which they run, with the type of its facts. A line that is added
// needs `#[serde(default)]`, since older receipts lack it.
registry::experiments! {
    /// Did every test that ran at the baseline run again?
    census: Vec<census::Loss>,
    /// Do the baseline's tests pass against the new code?
    replay: replay::Replayed,
    /// Was a planted test that must fail reported as failed?
    canary: Option<canary::Survivor>,
}

/// What the runs of all checks showed.
pub struct RunFacts<'a> {
    pub checks: Vec<CheckFacts<'a>>,
    /// Every replay ran the baseline's tests to their end, so all that fail are known.
    pub replayed: bool,
}

impl<'a> RunFacts<'a> {
    /// What the reports alone show, for checks that have already failed.
    pub fn of_reports(runs: &[CheckRun<'a>]) -> Self {
        Self { checks: runs.iter().map(CheckFacts::of_report).collect(), replayed: false }
    }

    /// What the baseline's tests printed where they failed, by the id of the check.
    pub fn replay_output(&self) -> BTreeMap<&str, String> {
        let output = |facts: &CheckFacts<'a>| Some((&*facts.check.id, facts.replay.output()?));
        self.checks.iter().filter_map(output).collect()
    }
}

/// Runs every experiment on the checks, which have passed in the working tree. `token` is a word of
/// letters that the candidate's code cannot predict.
pub fn run<'a, 'check>(
    change: &'a Change,
    facts: &'a Facts,
    accepted: &'a AcceptedChanges,
    runs: &'a [CheckRun<'check>],
    token: &'a str,
) -> Step<'a, Effect, RunFacts<'check>> {
    procedure::start(async move |effects| {
        let has_report = runs.iter().any(|run| run.check.report.is_some());
        let suite = &if has_report { Suite::read(change, facts) } else { Suite::default() };
        let tested: Vec<_> = runs.iter().map(|run| TestedCheck::new(change, suite, run)).collect();
        let ran_now = tested.iter().flat_map(|tested| tested.tally.that_ran()).collect();
        let context = Context { change, facts, accepted, suite, ran_now, token, effects };

        let any_has_tests = runs.iter().any(|run| run.check.required && has_tests(run.check));
        let (mut checks, mut replays) = (RunFacts::of_reports(runs).checks, Vec::new());
        for (tested, facts) in tested.iter().zip(&mut checks) {
            if !tested.check.required {
                facts.summary.set_aside("the check is optional");
            } else if any_has_tests && !has_tests(tested.check) {
                facts.summary.set_aside("the check is not one of tests");
            } else if tested.check.report.is_some() && tested.report.is_none() {
                facts.summary.set_aside("its report does not show a pass");
                replays.push(false);
            } else {
                facts.run_experiments(&context, tested).await?;
                replays.push(facts.replay.is_complete);
            }
        }
        let replayed = !replays.is_empty() && replays.iter().all(|&is_complete| is_complete);
        Ok(RunFacts { checks, replayed })
    })
}

/// A guess. Linters and builds get no experiments, unless the policy has nothing else.
fn has_tests(check: &Check) -> bool {
    let mut words = [&check.id].into_iter().chain(&check.argv);
    check.report.is_some() || words.any(|word| word.contains("test") || word.contains("spec"))
}

/// What one experiment returns: a line for the receipt, and facts for its rule.
#[derive(Clone)]
struct Found<F> {
    conclusion: Conclusion,
    facts: F,
}

impl<F: Default> From<Conclusion> for Found<F> {
    fn from(conclusion: Conclusion) -> Self {
        Self { conclusion, facts: F::default() }
    }
}
