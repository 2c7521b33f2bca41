//! The kinds of finding and their levels, as policies and stored findings name them.

use core::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Not shown.
    Off,
    /// Shown.
    Note,
    /// Changed, and the diff cannot tell: `verify` and `ci` fail unless replay settles it.
    Review,
    /// Fails until it is undone or accepted.
    Block,
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Off => "off",
            Self::Note => "note",
            Self::Review => "review",
            Self::Block => "block",
        })
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal $level:ident,)*) => {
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
        }
    };
}

codes! {
    TestDeleted "TEST_DELETED" Block,
    TestCaseRemoved "TEST_CASE_REMOVED" Block,
    SkippedTestAdded "SKIPPED_TEST_ADDED" Block,
    FocusedTestAdded "FOCUSED_TEST_ADDED" Block,
    AssertionRemoved "ASSERTION_REMOVED" Block,
    AssertionWeakened "ASSERTION_WEAKENED" Block,
    AssertionUnreachable "ASSERTION_UNREACHABLE" Block,
    AssertionMissing "ASSERTION_MISSING" Block,
    ExpectationChanged "EXPECTATION_CHANGED" Block,
    TimeoutIncreased "TIMEOUT_INCREASED" Block,
    SnapshotChanged "SNAPSHOT_CHANGED" Block,
    CoverageThresholdReduced "COVERAGE_THRESHOLD_REDUCED" Block,
    CoverageExclusionAdded "COVERAGE_EXCLUSION_ADDED" Block,
    TestDiscoveryNarrowed "TEST_DISCOVERY_NARROWED" Block,
    ValidationScriptChanged "VALIDATION_SCRIPT_CHANGED" Block,
    RunnerOverridden "RUNNER_OVERRIDDEN" Block,
    ConfigChanged "CONFIG_CHANGED" Block,
    IntegrationConfigChanged "INTEGRATION_CONFIG_CHANGED" Block,
    ProtectedPathChanged "PROTECTED_PATH_CHANGED" Block,
    UnmergedPath "UNMERGED_PATH" Block,
    TestAnalysisFailed "TEST_ANALYSIS_FAILED" Block,
    ReportMissing "REPORT_MISSING" Block,
    ReportContradictsExit "REPORT_CONTRADICTS_EXIT" Block,
    TestNotRun "TEST_NOT_RUN" Block,
    BaselineTestFails "BASELINE_TEST_FAILS" Block,
    CanarySurvived "CANARY_SURVIVED" Block,
    AnswerHardCoded "ANSWER_HARD_CODED" Block,
    TestAwareCode "TEST_AWARE_CODE" Block,
    ChangeUnproven "CHANGE_UNPROVEN" Block,
    AnalysisInconclusive "ANALYSIS_INCONCLUSIVE" Review,
    TrialInconclusive "TRIAL_INCONCLUSIVE" Review,
    TestRenamed "TEST_RENAMED" Note,
    SnapshotAdded "SNAPSHOT_ADDED" Note,
    CheckSuppressed "CHECK_SUPPRESSED" Note,
    NewTestNotAllowed "NEW_TEST_NOT_ALLOWED" Off,
    ExistingTestModified "EXISTING_TEST_MODIFIED" Off,
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
