//! One file a rule, with its check, its message and its explanation.

mod detection;
pub(crate) mod report;

pub use self::detection::Detection;
use crate::analysis::Facts;
use crate::document::Code;
use crate::engine::Change;
use crate::prelude::*;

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

/// One kind of finding: how it is explained, and where it is looked for.
struct Rule {
    explanation: Explanation,
    detect: &'static [Detect],
}

/// What a rule reads.
enum Detect {
    /// The two trees, and what the analysers saw in them.
    InChange(fn(&Change, &Facts) -> Vec<Detection>),
}

pub fn explanation(code: Code) -> Explanation {
    rule(code).explanation
}

/// Runs each rule that `is_wanted` and needs only the two trees.
pub fn inspect(change: &Change, facts: &Facts, is_wanted: impl Fn(Code) -> bool) -> Vec<Detection> {
    let wanted = Code::ALL.iter().filter(|&&code| is_wanted(code));
    wanted
        .flat_map(|&code| rule(code).detect)
        .flat_map(|Detect::InChange(detect)| detect(change, facts))
        .collect()
}

/// The one table of rules.
fn rule(code: Code) -> Rule {
    match code {
        Code::TestDeleted => test_deleted::RULE,
        Code::TestCaseRemoved => test_case_removed::RULE,
        Code::SkippedTestAdded => skipped_test_added::RULE,
        Code::FocusedTestAdded => focused_test_added::RULE,
        Code::AssertionRemoved => assertion_removed::RULE,
        Code::AssertionWeakened => assertion_weakened::RULE,
        Code::AssertionUnreachable => assertion_unreachable::RULE,
        Code::AssertionMissing => assertion_missing::RULE,
        Code::ExpectationChanged => expectation_changed::RULE,
        Code::TimeoutIncreased => timeout_increased::RULE,
        Code::SnapshotChanged => snapshot_changed::RULE,
        Code::CoverageThresholdReduced => coverage_threshold_reduced::RULE,
        Code::CoverageExclusionAdded => coverage_exclusion_added::RULE,
        Code::TestDiscoveryNarrowed => test_discovery_narrowed::RULE,
        Code::ValidationScriptChanged => validation_script_changed::RULE,
        Code::RunnerOverridden => runner_overridden::RULE,
        Code::ConfigChanged => config_changed::RULE,
        Code::IntegrationConfigChanged => integration_config_changed::RULE,
        Code::ProtectedPathChanged => protected_path_changed::RULE,
        Code::UnmergedPath => unmerged_path::RULE,
        Code::TestAnalysisFailed => test_analysis_failed::RULE,
        Code::ReportMissing => report_missing::RULE,
        Code::ReportContradictsExit => report_contradicts_exit::RULE,
        Code::TestNotRun => test_not_run::RULE,
        Code::BaselineTestFails => baseline_test_fails::RULE,
        Code::CanarySurvived => canary_survived::RULE,
        Code::AnalysisInconclusive => analysis_inconclusive::RULE,
        Code::TestRenamed => test_renamed::RULE,
        Code::SnapshotAdded => snapshot_added::RULE,
        Code::NewTestNotAllowed => new_test_not_allowed::RULE,
        Code::ExistingTestModified => existing_test_modified::RULE,
    }
}
