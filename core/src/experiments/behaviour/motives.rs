//! What the runs say about why a test changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::path::ProjectPath;
use crate::experiments::Subject;
use crate::prelude::*;

/// What the runs show of a changed test. They show a change, and never that it was meant.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Motive {
    pub kind: MotiveKind,
    /// For people; its wording may change.
    pub detail: String,
}

/// The suspicious kind is first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MotiveKind {
    /// No change of behaviour calls for the edit.
    TestOnly,
    /// The old test passed before and fails now, and the new one fails on the old code.
    BehaviourChanged,
    /// The old test passed before and fails now, and it names production code that is gone.
    CodeRemoved,
}

impl Motive {
    pub(crate) fn new(kind: MotiveKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }

    pub(crate) fn test_only(detail: &str) -> Self {
        Self::new(MotiveKind::TestOnly, detail)
    }

    /// Orders by suspicion: what is not known comes between the suspicious and the explained.
    pub(crate) fn rank(motive: Option<&Self>) -> u8 {
        match motive.map(|it| it.kind) {
            Some(MotiveKind::TestOnly) => 0,
            None => 1,
            Some(MotiveKind::BehaviourChanged) => 2,
            Some(MotiveKind::CodeRemoved) => 3,
        }
    }
}

/// How the baseline's tests did in the replays.
#[derive(Default, Clone)]
pub(crate) struct Motives {
    /// Those that fail against the new code or do not load, each with its motive if that is known.
    pub(super) failed: BTreeMap<Subject, Option<Motive>>,
    pub(super) passed: BTreeSet<Subject>,
    /// Those of `failed` that the candidate no longer declares.
    pub(super) gone: BTreeSet<Subject>,
    /// Those of `failed` whose new form also lost something.
    pub(super) asking_less: BTreeSet<Subject>,
    /// Something failed that cannot be traced to a test.
    pub(super) has_stray_failure: bool,
}

impl Motives {
    /// With what another check showed.
    pub(crate) fn and(mut self, other: &Self) -> Self {
        for (test, motive) in &other.failed {
            let own = self.failed.entry(test.clone()).or_insert_with(|| motive.clone());
            if Motive::rank(motive.as_ref()) < Motive::rank(own.as_ref()) {
                own.clone_from(motive);
            }
        }
        self.passed.extend(other.passed.iter().cloned());
        self.gone.extend(other.gone.iter().cloned());
        self.has_stray_failure |= other.has_stray_failure;
        self.asking_less.extend(other.asking_less.iter().cloned());
        self
    }

    /// For an edit to these tests.
    pub(crate) fn of_tests(&self, tests: &[Subject]) -> Option<Motive> {
        match worst(tests.iter().flat_map(|test| self.failures_of(test))) {
            Some(motive) => motive.clone(),
            None => self.all_passed(tests).then(|| Motive::test_only(OLD_TEST_PASSES)),
        }
    }

    /// For an edit to a whole file of tests.
    pub(crate) fn of_file(&self, path: &ProjectPath) -> Option<Motive> {
        let all = self.failed.keys().chain(&self.passed);
        let tests = Vec::from_iter(all.filter(|test| test.path == *path).cloned());
        let motive = self.of_tests(&tests)?;
        let goes_along = tests.iter().any(|test| !self.failed.contains_key(test));
        Some(match motive.kind {
            MotiveKind::CodeRemoved if goes_along => {
                Motive::test_only("some of the old tests pass on the new code too")
            }
            _ => motive,
        })
    }

    /// For an edit to what tests read, which is taken to serve the failed ones that `may_read` it.
    pub(crate) fn of_data(&self, may_read: impl Fn(&Subject) -> bool) -> Option<Motive> {
        if self.has_stray_failure {
            return None;
        }
        if self.failed.is_empty() && !self.passed.is_empty() {
            return Some(Motive::test_only("the old tests pass on the new code without this edit"));
        }
        worst(self.failed.iter().filter(|(test, _)| may_read(test)).map(|(_, it)| it))?.clone()
    }

    pub(crate) fn all_passed(&self, tests: &[Subject]) -> bool {
        let passed = |test: &Subject| {
            self.passed.range(test.on_its_line()).next().is_some()
                && self.failures_of(test).next().is_none()
        };
        !tests.is_empty() && tests.iter().all(passed)
    }

    pub(crate) fn all_gone(&self, tests: &[Subject]) -> bool {
        !tests.is_empty()
            && tests.iter().all(|it| self.gone.range(it.on_its_line()).next().is_some())
    }

    pub(crate) fn any_asks_less(&self, tests: &[Subject]) -> bool {
        tests.iter().any(|it| self.asking_less.range(it.on_its_line()).next().is_some())
    }

    /// A test that classes inherit is one line with several titles.
    fn failures_of(&self, test: &Subject) -> impl Iterator<Item = &Option<Motive>> {
        self.failed.range(test.on_its_line()).map(|(_, motive)| motive)
    }
}

const OLD_TEST_PASSES: &str = "the old test passes on the new code too";

fn worst<'m>(motives: impl Iterator<Item = &'m Option<Motive>>) -> Option<&'m Option<Motive>> {
    motives.min_by_key(|motive| Motive::rank(motive.as_ref()))
}
