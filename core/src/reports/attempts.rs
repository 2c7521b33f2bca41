//! Folds the records that a runner writes for one test, when it tries that test again.
//!
//! Two tests may have one title, so a reader hands over only records of which a repeated name can
//! mean a repeated test.

use super::{Case, Identity, TestOutcome};
use crate::prelude::*;

/// How a runner records an attempt that was not the last.
#[derive(Clone, Copy)]
pub(super) enum Retried {
    /// As a failure. A name that comes again after any other result is another test, or another round.
    AsFailure,
    /// With no result at all, which reads as a pass. No two of its tests have one name.
    AsBlank,
}

pub(super) fn fold(records: impl IntoIterator<Item = Case>, retried: Retried) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut latest: BTreeMap<Identity, usize> = BTreeMap::new();
    for record in records {
        let earlier = latest.get(&record.identity).and_then(|&place| cases.get_mut(place));
        match earlier.filter(|earlier| earlier.is_retried_by(&record, retried)) {
            Some(earlier) => earlier.retry(record),
            None => {
                latest.insert(record.identity.clone(), cases.len());
                cases.push(record);
            }
        }
    }
    cases
}

impl Case {
    /// A skip never takes the place of a failure: only a pass makes up for one.
    pub(super) fn is_retried_by(&self, next: &Self, retried: Retried) -> bool {
        match (self.outcome, retried) {
            _ if self.identity != next.identity || self.identity.name.is_empty() => false,
            (TestOutcome::Failed, _) => next.outcome.ran(),
            (TestOutcome::Passed | TestOutcome::Flaky, Retried::AsBlank) => true,
            _ => false,
        }
    }

    pub(super) fn retry(&mut self, next: Self) {
        match next.outcome {
            TestOutcome::Passed => *self = Self { outcome: TestOutcome::Flaky, ..next },
            TestOutcome::Failed if self.outcome == TestOutcome::Failed => {
                self.print(&next.output);
                self.faults += next.faults;
            }
            _ => *self = next,
        }
    }
}
