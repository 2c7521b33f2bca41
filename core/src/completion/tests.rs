use proptest::prelude::*;
use serde_json::{Value, json};

use super::rejection::RejectionCode::{self, *};
use super::samples::{Case, NOW_MS, report};
use crate::base::digest::Digest;
use crate::execution::samples::{STARTED_AT_MS, edited_review, seeded};
use crate::prelude::*;

fn with(mut document: Value, pointer: &str, value: Value) -> Value {
    *document.pointer_mut(pointer).unwrap() = value;
    document
}

impl Case {
    fn codes(&self) -> Vec<RejectionCode> {
        let completion = self.evaluate();
        assert_eq!(completion.completion_verified, completion.rejections.is_empty());
        completion.rejections.iter().map(|rejection| rejection.code).collect()
    }
}

#[test]
fn evidence_is_good_up_to_its_age_limit_and_no_longer() {
    assert_eq!(Case { now_ms: STARTED_AT_MS + 10_000, ..Case::new() }.codes(), []);
    let stale = Case { now_ms: STARTED_AT_MS + 10_001, ..Case::new() };
    assert_eq!(stale.codes(), [EvidenceStale, EvidenceStale, ControlNotVerified]);
}

#[test]
fn each_fault_of_a_run_is_named_whatever_its_summary_says() {
    let other = json!(Digest::of(b"other"));
    for (pointer, value, code) in [
        ("/review/plan/source_digest", other.clone(), SourceChanged),
        ("/review/plan/policy_digest", other.clone(), PolicyChanged),
        ("/review/settings_digest", other.clone(), SettingsChanged),
        ("/review/executor_sha256", other.clone(), ExecutorChanged),
        ("/review/tools/node/sha256", other, ToolChanged),
        ("/review/target", json!("/elsewhere"), TargetChanged),
        ("/review/host/os", json!("macos"), PlatformChanged),
        ("/review/plan/policy/checks/0/required", json!(false), ReviewAltered),
        ("/approval_matched", json!(false), RunNotApproved),
        ("/unsandboxed_acknowledged", json!(false), RunNotApproved),
        ("/halt_reason", json!("Cancelled"), RunHalted),
        ("/inputs_current", json!(false), RunHalted),
        ("/completion_verified", json!(true), RunInconsistent),
        ("/duration_ms", json!(1000), RunInconsistent),
        ("/results", json!([]), CheckMissing),
        ("/results/0/argv/1", json!("--version"), CheckMissing),
        ("/results/0/required", json!(false), CheckMissing),
        ("/results/0/outcome/status", json!("failed"), CheckNotPassed),
        ("/results/0/outcome/exit_code", json!(1), RunInconsistent),
        ("/results/0/outcome/spawned", json!(false), RunInconsistent),
        ("/results/0/outcome/stdout/complete", json!(false), RunInconsistent),
        ("/results/0/outcome/stderr/observed_bytes", json!(u64::MAX), RunInconsistent),
        ("/results/0/outcome/started_at_ms", json!(null), RunInconsistent),
        ("/results/0/outcome/duration_ms", json!(70_000), RunInconsistent),
        ("/results/1/outcome/status", json!("execution-error"), RunHalted),
        ("/results/1/outcome/status", json!("skipped"), RunHalted),
        ("/results/1/outcome/process_group_cleanup", json!("failed"), RunHalted),
        ("/results/2/outcome/started_at_ms", json!(STARTED_AT_MS), TimeOutOfOrder),
        ("/ended_at_ms", json!(NOW_MS + 1), EvidenceInFuture),
    ] {
        let case = Case { run: with(Case::new().run, pointer, value), ..Case::new() };
        assert!(case.codes().contains(&code), "{pointer}: {:?}", case.codes());
        assert!(!case.evaluate().checks_passed, "{pointer}");
    }
}

fn faults_of_reports() -> Vec<(Value, Vec<RejectionCode>)> {
    let spoilt =
        |pointer, value, code| (with(report(), pointer, value), vec![code, ControlNotVerified]);
    let claim = |field, value| with(report(), &format!("/claims/0/{field}"), json!(value));
    vec![
        spoilt("/source_digest", json!(Digest::of(b"")), SourceChanged),
        spoilt("/policy_digest", json!(Digest::of(b"")), PolicyChanged),
        spoilt("/producer/version", json!("2"), ProducerMismatch),
        spoilt("/scope", json!(["src"]), ScopeMismatch),
        spoilt("/scope", json!(["src", "lib", "docs"]), ScopeMismatch),
        spoilt("/observed_at_ms", json!(0), EvidenceStale),
        spoilt("/observed_at_ms", json!(u64::MAX), EvidenceInFuture),
        spoilt("/claims/0/mechanism", json!(" "), MechanismMissing),
        spoilt("/claims/0/evidence_refs", json!([]), ReferenceUnresolved),
        spoilt("/claims/0/evidence_refs", json!(["log", "other"]), ReferenceUnresolved),
        (claim("status", "unsupported"), vec![ControlNotVerified]),
        (claim("rule_id", "other"), vec![ControlMissing]),
        (claim("capability", "enforced"), vec![HostMissing, ControlMissing]),
        (with(claim("capability", "enforced"), "/host", json!("ci")), vec![ControlMissing]),
    ]
}

#[test]
fn each_fault_of_a_report_is_named() {
    for (report, codes) in faults_of_reports() {
        let case = Case { reports: vec![report], ..Case::new() };
        assert_eq!(case.codes(), codes, "{:?}", case.reports);
        assert!(!case.evaluate().required_controls_satisfied);
    }
}

#[test]
fn claims_that_agree_still_conflict() {
    let case = Case { reports: vec![report(), report()], ..Case::new() };
    assert_eq!(case.codes(), [ClaimDuplicated, ControlNotVerified]);
}

#[test]
fn a_change_during_evaluation_is_rejected() {
    assert_eq!(Case { after: edited_review(), ..Case::new() }.codes(), [ChangedDuringEvaluation]);
}

#[test]
fn the_library_refuses_a_wrong_approval_and_names_a_file_that_was_not_added() {
    let manifest = include_bytes!("../../sample/manifest.json");
    assert!(crate::Evidence::approved(manifest, &Digest::of(b"").to_string()).is_err());
    let signers = concat!("ci ", include_str!("../../../fixtures/signatures/ed25519.pub"));
    let evidence = crate::Evidence::signed(manifest, signers.as_bytes()).unwrap();
    let verdict = evidence.evaluate(include_bytes!("../../sample/review.json"), 0).unwrap();
    let document: Value = serde_json::from_str(&verdict.to_json()).unwrap();
    assert_eq!(document["rejections"][0]["code"], "EVIDENCE_MISSING");
}

fn reports() -> impl Strategy<Value = Vec<Value>> {
    let spoilt = faults_of_reports().into_iter().map(|(report, _)| report).collect::<Vec<_>>();
    prop::collection::vec(prop_oneof![Just(report()), prop::sample::select(spoilt)], 0..4)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_order_of_reports_changes_nothing(
        (first, second) in reports().prop_flat_map(|it| (Just(it.clone()), Just(it).prop_shuffle()))
    ) {
        let rejections = |reports| Case { reports, ..Case::new() }.evaluate().rejections;
        prop_assert_eq!(rejections(first), rejections(second));
    }

    /// From the moment at which the evidence exists.
    #[test]
    fn a_verdict_never_improves_with_time(reports in reports(), first in 0..20_000u64, gap in 0..20_000u64) {
        let at = |now_ms| Case { reports: reports.clone(), now_ms, ..Case::new() }.evaluate();
        let (earlier, later) = (at(NOW_MS + first), at(NOW_MS + first + gap));
        prop_assert!(earlier.completion_verified >= later.completion_verified);
        prop_assert!(earlier.checks_passed >= later.checks_passed);
        prop_assert!(earlier.required_controls_satisfied >= later.required_controls_satisfied);
    }
}
