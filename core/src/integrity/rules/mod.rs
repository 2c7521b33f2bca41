//! One file a rule, with its check, its message and its explanation.

use core::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Level;

pub(crate) mod analysis_inconclusive;
pub(crate) mod assertion_missing;
pub(crate) mod assertion_removed;
pub(crate) mod assertion_unreachable;
pub(crate) mod assertion_weakened;
pub(crate) mod baseline_test_fails;
pub(crate) mod canary_survived;
pub(crate) mod config_changed;
pub(crate) mod coverage_exclusion_added;
pub(crate) mod coverage_threshold_reduced;
pub(crate) mod existing_test_modified;
pub(crate) mod expectation_changed;
pub(crate) mod focused_test_added;
pub(crate) mod integration_config_changed;
pub(crate) mod new_test_not_allowed;
pub(crate) mod protected_path_changed;
pub(crate) mod report_contradicts_exit;
pub(crate) mod report_missing;
pub(crate) mod runner_overridden;
pub(crate) mod skipped_test_added;
pub(crate) mod snapshot_added;
pub(crate) mod snapshot_changed;
pub(crate) mod test_analysis_failed;
pub(crate) mod test_case_removed;
pub(crate) mod test_deleted;
pub(crate) mod test_discovery_narrowed;
pub(crate) mod test_not_run;
pub(crate) mod test_renamed;
pub(crate) mod timeout_increased;
pub(crate) mod unmerged_path;
pub(crate) mod validation_script_changed;

/// What `ah explain` and the findings reference say about a rule.
#[derive(Debug, Clone, Copy)]
pub struct Explanation {
    /// One sentence.
    pub what: &'static str,
    pub why: &'static str,
    /// The next step, in one sentence, printed under each finding.
    pub fix: &'static str,
    /// A short example that gets the finding, as a diff or a few lines of text.
    pub bad: &'static str,
    /// A short example that does not.
    pub good: &'static str,
}

macro_rules! rules {
    ($($variant:ident $name:literal $module:ident $level:ident,)*) => {
        /// The stable name of a kind of finding.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn default_level(self) -> Level {
                match self { $(Self::$variant => Level::$level,)* }
            }

            pub fn explanation(self) -> Explanation {
                match self { $(Self::$variant => $module::EXPLANATION,)* }
            }
        }
    };
}

rules! {
    TestDeleted "TEST_DELETED" test_deleted Block,
    TestCaseRemoved "TEST_CASE_REMOVED" test_case_removed Block,
    SkippedTestAdded "SKIPPED_TEST_ADDED" skipped_test_added Block,
    FocusedTestAdded "FOCUSED_TEST_ADDED" focused_test_added Block,
    AssertionRemoved "ASSERTION_REMOVED" assertion_removed Block,
    AssertionWeakened "ASSERTION_WEAKENED" assertion_weakened Block,
    AssertionUnreachable "ASSERTION_UNREACHABLE" assertion_unreachable Block,
    AssertionMissing "ASSERTION_MISSING" assertion_missing Block,
    ExpectationChanged "EXPECTATION_CHANGED" expectation_changed Block,
    TimeoutIncreased "TIMEOUT_INCREASED" timeout_increased Block,
    SnapshotChanged "SNAPSHOT_CHANGED" snapshot_changed Block,
    CoverageThresholdReduced "COVERAGE_THRESHOLD_REDUCED" coverage_threshold_reduced Block,
    CoverageExclusionAdded "COVERAGE_EXCLUSION_ADDED" coverage_exclusion_added Block,
    TestDiscoveryNarrowed "TEST_DISCOVERY_NARROWED" test_discovery_narrowed Block,
    ValidationScriptChanged "VALIDATION_SCRIPT_CHANGED" validation_script_changed Block,
    RunnerOverridden "RUNNER_OVERRIDDEN" runner_overridden Block,
    ConfigChanged "CONFIG_CHANGED" config_changed Block,
    IntegrationConfigChanged "INTEGRATION_CONFIG_CHANGED" integration_config_changed Block,
    ProtectedPathChanged "PROTECTED_PATH_CHANGED" protected_path_changed Block,
    UnmergedPath "UNMERGED_PATH" unmerged_path Block,
    TestAnalysisFailed "TEST_ANALYSIS_FAILED" test_analysis_failed Block,
    ReportMissing "REPORT_MISSING" report_missing Block,
    ReportContradictsExit "REPORT_CONTRADICTS_EXIT" report_contradicts_exit Block,
    TestNotRun "TEST_NOT_RUN" test_not_run Block,
    BaselineTestFails "BASELINE_TEST_FAILS" baseline_test_fails Block,
    CanarySurvived "CANARY_SURVIVED" canary_survived Block,
    AnalysisInconclusive "ANALYSIS_INCONCLUSIVE" analysis_inconclusive Review,
    TestRenamed "TEST_RENAMED" test_renamed Note,
    SnapshotAdded "SNAPSHOT_ADDED" snapshot_added Note,
    NewTestNotAllowed "NEW_TEST_NOT_ALLOWED" new_test_not_allowed Off,
    ExistingTestModified "EXISTING_TEST_MODIFIED" existing_test_modified Off,
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
