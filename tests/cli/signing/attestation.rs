//! `attest sign`, and `checks complete --signers`.

use base64::prelude::*;

use super::*;
use crate::checks::{self, MANIFEST, RUN, column, save_manifest};
use crate::sandbox::Ran;

const CONTROL: &str = ".agentic/local/control.json";

/// A run signed by `ci`, and a control signed by `lint`.
fn attested() -> Sandbox {
    let project = checks::project(&[checks::check("unit", &[])]);
    let control = checks::required_evidence(&project, "ah:inputs").to_string();
    project.write(CONTROL, attest(&project, &control, "lint"));
    project.write(RUN, attest(&project, &checks::run(&project).exits(0).stdout, "ci"));
    save_manifest(&project, &["--governance", CONTROL]);
    project
}

fn complete(project: &Sandbox, signers: &[String]) -> Ran {
    let signers = save(project, "signers", &signers.join("\n"));
    project.ah(&["checks", "complete", "--evidence", MANIFEST, "--signers", &signers])
}

fn both() -> [String; 2] {
    [signer("ci", "namespaces=\"ah-attest\"", "ci"), signer("lint", "", "lint")]
}

#[track_caller]
fn first_rejection(ran: Ran) -> String {
    let completion = ran.exits(1).json();
    assert_eq!(completion["producer_authenticated"], false);
    column(&completion["rejections"], "/code").remove(0)
}

/// Puts `envelope` in the run's place, with the manifest's digest to match.
fn replace_run(project: &Sandbox, envelope: &str) {
    project.write(RUN, envelope);
    let entry =
        json!({"path": RUN, "digest": ah_core::base::digest::Digest::of(envelope.as_bytes())});
    checks::amend(project, MANIFEST, json!({"run": entry}));
}

#[test]
fn signatures_take_the_place_of_an_approval() {
    let project = attested();
    let completion = complete(&project, &both()).exits(0).json();
    assert_eq!(completion["trust"], "signed-producers");
    assert_eq!(completion["producer_authenticated"], true);

    project.write("src/a.txt", "another tree");
    complete(&project, &both()).exits(1).says("SOURCE_CHANGED");
}

#[test]
fn a_run_is_a_test_result_about_the_source_digest() {
    let project = attested();
    let mut statement = statement(&project.read(RUN));
    let plan = statement["predicate"]["record"].take()["review"]["plan"].take();
    let hex =
        |field: &str| json!({"sha256": plan[field].as_str().unwrap().strip_prefix("sha256:")});
    let expected = json!({"_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": "source", "digest": hex("source_digest")}],
        "predicateType": "https://in-toto.io/attestation/test-result/v0.1",
        "predicate": {"result": "PASSED",
            "configuration": [{"name": "policy", "digest": hex("policy_digest")}],
            "passedTests": ["unit"], "warnedTests": [], "failedTests": [], "record": null}});
    assert_eq!(statement, expected);
}

#[test]
fn the_commit_is_a_subject_only_while_the_tree_is_clean() {
    let project = pull_request(json!({}));
    let subjects = |format| {
        let record = project.ah(&["ci", "--base-ref", "main", "--format", format]).exits(0).stdout;
        statement(&attest(&project, &record, "ci"))["subject"].take()
    };
    let id = |name| project.git(&["rev-parse", name]);
    let git = json!({"gitCommit": id("HEAD"), "gitTree": id("HEAD^{tree}")});
    assert_eq!([&subjects("json")[1]["digest"], &subjects("governance")[1]["digest"]], [&git; 2]);
    project.write("notes.txt", "not committed");
    assert!(subjects("json")[1].is_null() && subjects("governance")[1].is_null());
}

#[test]
fn a_key_counts_only_as_the_callers_list_allows() {
    let project = attested();
    let [ci, lint] = both();
    for (signers, code) in [
        ([signer("ci", "", "stranger"), lint.clone()], "KEY_UNTRUSTED"),
        ([signer("ci", "valid-before=\"20200101\"", "ci"), lint.clone()], "KEY_EXPIRED"),
        ([signer("ci", "namespaces=\"ah-accept\"", "ci"), lint], "NAMESPACE_MISMATCH"),
        ([ci, signer("docs", "", "lint")], "PRINCIPAL_MISMATCH"),
    ] {
        assert_eq!(first_rejection(complete(&project, &signers)), code);
    }
    complete(&project, &["# nobody".into()]).exits(2).says("lists no signer");
}

#[test]
fn an_envelope_that_was_tampered_with_is_rejected_by_name() {
    let project = attested();
    let genuine = project.read(RUN);
    let altered = |fields| with(serde_json::from_str(&genuine).unwrap(), fields).to_string();
    let payload = statement(&genuine).to_string().replacen("PASSED", "PASSEE", 1);
    for (envelope, code) in [
        (altered(json!({"payload": BASE64_STANDARD.encode(payload)})), "SIGNATURE_INVALID"),
        (altered(json!({"signatures": []})), "SIGNATURE_INVALID"),
        (altered(json!({"payloadType": "application/json"})), "PAYLOAD_TYPE_UNSUPPORTED"),
        (statement(&genuine)["predicate"]["record"].to_string(), "SIGNATURE_INVALID"),
    ] {
        replace_run(&project, &envelope);
        assert_eq!(first_rejection(complete(&project, &both())), code);
    }
}

#[test]
fn only_records_are_signed_and_only_with_a_private_key() {
    let project = attested();
    project.ah(&["attest", "sign", MANIFEST, "--key", "src/a.txt"]).exits(2).says("not an OpenSSH");
    let key = project.home.join("key");
    let sign = |record| project.ah(&["attest", "sign", record, "--key", key.to_str().unwrap()]);
    sign(MANIFEST).exits(2).says("which is not a record");
    sign("absent.json").exits(2).says("cannot read absent.json");
}
