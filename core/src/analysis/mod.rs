//! What a change did to the tests and to the way they are run. The analysers describe; only the
//! rules judge.

pub mod lines;
pub mod settings;
pub mod tests;

use self::lines::Lines;
use self::tests::Tests;
use crate::engine::{Change, Edition};

/// All that is known about a change without running it. It is built once, and serves the rules and
/// every experiment.
pub struct Facts {
    pub(crate) tests: Tests,
    pub(crate) settings: settings::Changes,
    pub lines: Lines,
}

impl Facts {
    pub fn of(change: &Change) -> Self {
        Self::in_edition(change, Edition::LATEST)
    }

    pub(crate) fn in_edition(change: &Change, edition: Edition) -> Self {
        Self {
            tests: Tests::of(change, edition),
            settings: settings::Changes::of(change),
            lines: Lines::default(),
        }
    }
}
