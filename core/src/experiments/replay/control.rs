//! Rules the trial out as the cause of a failure, by running the new tests in one.

use super::attempt::Attempt;
use super::{Failure, Replay, Replayed};
use crate::base::error::Result;
use crate::experiments::trial::Tree;
use crate::experiments::{Conclusion, Found, selection};
use crate::prelude::*;

const CONTROL: &str = "running the new tests in a trial, to rule the trial out as the cause";

impl Replay<'_> {
    /// Runs, in a trial of the candidate, what these tests of the baseline became; or all of its
    /// tests, if one of them is not known.
    pub(super) async fn control(
        &self,
        places: impl Iterator<Item = Option<usize>>,
    ) -> Result<Attempt> {
        let (suite, candidate) = (self.context.suite, &Tree::new());
        let successors = |place: Option<usize>| match place {
            Some(index) => {
                suite.successors(index).iter().map(|&now| suite.after.get(now)).collect()
            }
            None => vec![None],
        };
        let selection =
            selection::only(self.context, self.tested, candidate, places.flat_map(successors));
        self.attempt(CONTROL, candidate, &selection.unwrap_or_default()).await
    }

    /// Keeps the failures that are not the trial's fault. The candidate's own tests passed in the
    /// working tree, so one of them that fails in a trial needs something that trials lack.
    pub(super) async fn blame(
        &self,
        attempt: &Attempt,
        mut failures: Vec<Failure>,
    ) -> Result<Found<Replayed>> {
        let is_faithful = |control: &Attempt| {
            control.result.run.passed() && control.failures(self.context).is_empty()
        };
        let is_placed = failures.iter().all(|it| it.place.is_some());
        let mut control = match is_placed || self.selection.is_everything() {
            true => self.control(failures.iter().map(|it| it.place)).await?,
            false => self.attempt(CONTROL, &Tree::new(), self.selection).await?,
        };
        // A test may need the ones before it.
        if !is_faithful(&control) && !self.selection.is_everything() {
            let facts = Replayed { needs_company: true, ..Replayed::default() };
            return Ok(Found::new(Conclusion::not_done("its tests do not run alone"), facts));
        }
        if !is_faithful(&control) && is_placed {
            control = self.control([None].into_iter()).await?;
        }
        if !is_faithful(&control) {
            failures.retain(|it| control.passes(it));
        }
        if failures.is_empty() {
            let why = "the new tests fail in a trial too, so they need something that it lacks";
            return Ok(Found::inconclusive(why, &control.result));
        }
        let is_complete = is_faithful(&control) && self.gap(attempt).await?.is_none();
        let replayed =
            if is_complete { self.completed(attempt, true).await? } else { Replayed::default() };
        let (restored, that_passed) = (self.tree.keys().cloned().collect(), attempt.that_passed());
        let conclusion = Conclusion::failed("the baseline's tests fail against the new code");
        Ok(Found::new(conclusion, Replayed { failures, restored, that_passed, ..replayed }))
    }
}
