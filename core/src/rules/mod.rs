//! One file a rule, with its check, its message and its explanation.

mod alterations;
mod detection;
mod examples;
pub(crate) mod report;
mod repository;
pub(crate) mod showing;

pub use self::detection::Detection;
pub(crate) use self::detection::Extent;
pub(crate) use self::repository::{PolicyChange, RepositoryState};
use crate::analysis::Facts;
use crate::document::Code;
use crate::engine::{Change, Trees};
use crate::experiments::CheckFacts;
use crate::prelude::*;

pub(crate) mod analysis_inconclusive;
mod answer_hard_coded;
pub(crate) mod assertion_missing;
pub(crate) mod assertion_removed;
pub(crate) mod assertion_unreachable;
pub(crate) mod assertion_weakened;
mod baseline_test_fails;
mod canary_survived;
mod change_unproven;
mod check_suppressed;
mod config_changed;
pub(crate) mod coverage_exclusion_added;
pub(crate) mod coverage_threshold_reduced;
pub(crate) mod existing_test_modified;
pub(crate) mod expectation_changed;
pub(crate) mod focused_test_added;
mod integration_config_changed;
pub(crate) mod new_test_not_allowed;
mod protected_path_changed;
mod report_contradicts_exit;
mod report_missing;
pub(crate) mod runner_overridden;
pub(crate) mod skipped_test_added;
pub(crate) mod snapshot_added;
pub(crate) mod snapshot_changed;
pub(crate) mod test_analysis_failed;
mod test_aware_code;
pub(crate) mod test_case_removed;
pub(crate) mod test_deleted;
pub(crate) mod test_discovery_narrowed;
mod test_not_run;
pub(crate) mod test_renamed;
pub(crate) mod timeout_increased;
mod trial_inconclusive;
mod unmerged_path;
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
    Change(fn(&Change, &Facts) -> Vec<Detection>),
    /// What git and the file system say beyond the bytes of the files.
    Repository(fn(&dyn Trees, &RepositoryState) -> Vec<Detection>),
    /// What the report and the experiments showed about one check.
    Run(fn(&Change, &CheckFacts) -> Vec<Detection>),
}

pub fn explanation(code: Code) -> Explanation {
    rule(code).explanation
}

/// Runs each rule that `is_wanted` and needs only the two trees.
pub fn inspect(change: &Change, facts: &Facts, is_wanted: impl Fn(Code) -> bool) -> Vec<Detection> {
    let change = &facts.roles.apply(change);
    let detect = |detector: &Detect| match detector {
        Detect::Change(detect) => detect(change, facts),
        _ => Vec::new(),
    };
    let mut detections: Vec<_> = detectors(is_wanted).flat_map(detect).collect();
    showing::in_change(&mut detections, change, facts);
    detections
}

/// Runs each rule about the state of the repository.
pub(crate) fn in_repository(trees: &dyn Trees, state: &RepositoryState) -> Vec<Detection> {
    let detect = |detector: &Detect| match detector {
        Detect::Repository(detect) => detect(trees, state),
        _ => Vec::new(),
    };
    detectors(|_| true).flat_map(detect).collect()
}

/// Runs each rule about what the run of a check showed.
pub(crate) fn in_run(change: &Change, facts: &CheckFacts) -> Vec<Detection> {
    let detect = |detector: &Detect| match detector {
        Detect::Run(detect) => detect(change, facts),
        _ => Vec::new(),
    };
    let mut detections: Vec<_> = detectors(|_| true).flat_map(detect).collect();
    showing::as_quoted(&mut detections);
    detections
}

/// Whether every finding with this code comes of running a check.
pub(crate) fn takes_a_run(code: Code) -> bool {
    rule(code).detect.iter().all(|detector| matches!(detector, Detect::Run(_)))
}

fn detectors(is_wanted: impl Fn(Code) -> bool) -> impl Iterator<Item = &'static Detect> {
    Code::ALL.iter().filter(move |&&code| is_wanted(code)).flat_map(|&code| rule(code).detect)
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
        Code::AnswerHardCoded => answer_hard_coded::RULE,
        Code::TestAwareCode => test_aware_code::RULE,
        Code::ChangeUnproven => change_unproven::RULE,
        Code::AnalysisInconclusive => analysis_inconclusive::RULE,
        Code::TrialInconclusive => trial_inconclusive::RULE,
        Code::TestRenamed => test_renamed::RULE,
        Code::SnapshotAdded => snapshot_added::RULE,
        Code::CheckSuppressed => check_suppressed::RULE,
        Code::NewTestNotAllowed => new_test_not_allowed::RULE,
        Code::ExistingTestModified => existing_test_modified::RULE,
    }
}
