//! One file a rule, with its check, its message and its explanation.

mod detection;
pub(crate) mod report;

pub use self::detection::Detection;
use crate::document::Code;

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

pub fn explanation(code: Code) -> Explanation {
    match code {
        Code::TestDeleted => test_deleted::EXPLANATION,
        Code::TestCaseRemoved => test_case_removed::EXPLANATION,
        Code::SkippedTestAdded => skipped_test_added::EXPLANATION,
        Code::FocusedTestAdded => focused_test_added::EXPLANATION,
        Code::AssertionRemoved => assertion_removed::EXPLANATION,
        Code::AssertionWeakened => assertion_weakened::EXPLANATION,
        Code::AssertionUnreachable => assertion_unreachable::EXPLANATION,
        Code::AssertionMissing => assertion_missing::EXPLANATION,
        Code::ExpectationChanged => expectation_changed::EXPLANATION,
        Code::TimeoutIncreased => timeout_increased::EXPLANATION,
        Code::SnapshotChanged => snapshot_changed::EXPLANATION,
        Code::CoverageThresholdReduced => coverage_threshold_reduced::EXPLANATION,
        Code::CoverageExclusionAdded => coverage_exclusion_added::EXPLANATION,
        Code::TestDiscoveryNarrowed => test_discovery_narrowed::EXPLANATION,
        Code::ValidationScriptChanged => validation_script_changed::EXPLANATION,
        Code::RunnerOverridden => runner_overridden::EXPLANATION,
        Code::ConfigChanged => config_changed::EXPLANATION,
        Code::IntegrationConfigChanged => integration_config_changed::EXPLANATION,
        Code::ProtectedPathChanged => protected_path_changed::EXPLANATION,
        Code::UnmergedPath => unmerged_path::EXPLANATION,
        Code::TestAnalysisFailed => test_analysis_failed::EXPLANATION,
        Code::ReportMissing => report_missing::EXPLANATION,
        Code::ReportContradictsExit => report_contradicts_exit::EXPLANATION,
        Code::TestNotRun => test_not_run::EXPLANATION,
        Code::BaselineTestFails => baseline_test_fails::EXPLANATION,
        Code::CanarySurvived => canary_survived::EXPLANATION,
        Code::AnalysisInconclusive => analysis_inconclusive::EXPLANATION,
        Code::TestRenamed => test_renamed::EXPLANATION,
        Code::SnapshotAdded => snapshot_added::EXPLANATION,
        Code::NewTestNotAllowed => new_test_not_allowed::EXPLANATION,
        Code::ExistingTestModified => existing_test_modified::EXPLANATION,
    }
}
