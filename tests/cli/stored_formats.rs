//! What a release stored must open in every later one. The files in `fixtures/formats` were written
//! by `ah` itself, and are never regenerated: a new format gets a new folder.

use std::fmt::Debug;
use std::fs;

use ah_core::completion::governance::GovernanceEvidence;
use ah_core::completion::manifest::Manifest;
use ah_core::document::{self, Document, policy::Policy, settings::Settings};
use ah_core::execution::run::Run;
use ah_core::gate::acceptance::{Acceptance, AcceptanceSet};
use ah_core::gate::{pin::Pin, receipt::Receipt};
use ah_core::hooks::install::Ownership;
use serde_json::Value;

use crate::sandbox::Sandbox;

fn path(name: &str) -> String {
    format!("{}/fixtures/formats/1/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn stored(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// Whether all that `old` holds is in `new`.
fn is_kept(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, value)| is_kept(value, &new[key])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
        }
        _ => old == new,
    }
}

fn opens_whole<T: Document + serde::Serialize + Debug>() {
    let text = stored(&format!("{}.json", T::KIND));
    let opened: T = document::read(T::KIND, text.as_bytes()).unwrap();
    assert!(
        is_kept(&serde_json::from_str(&text).unwrap(), &serde_json::to_value(&opened).unwrap()),
        "{opened:?}"
    );
}

#[test]
fn every_document_opens_whole() {
    opens_whole::<Policy>();
    opens_whole::<Settings>();
    opens_whole::<Run>();
    opens_whole::<Manifest>();
    opens_whole::<GovernanceEvidence>();
    opens_whole::<Pin>();
    opens_whole::<Receipt>();
    opens_whole::<Acceptance>();
    opens_whole::<AcceptanceSet>();
    opens_whole::<Ownership>();
}

/// The project that the files were made in.
fn project() -> Sandbox {
    let (policy, test) = (stored("check-policy.json"), stored("test-before.txt"));
    Sandbox::repository(&[(".agentic/checks.json", &policy), ("tests/test_price.py", &test)])
}

#[test]
fn a_signed_acceptance_still_counts() {
    let project = project();
    project.write("tests/test_price.py", stored("test-after.txt"));
    let id = project.ah(&["inspect", "--json"]).exits(1).json()["findings"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    project.write(format!(".agentic/accepted/{id}.json"), stored("acceptance.json"));
    project.ah(&["inspect"]).exits(0).says("signed by owner@example.invalid");
}

/// Its name and its signature both depend on how its items are written as JSON.
#[test]
fn a_signed_set_of_acceptances_still_counts() {
    let mut policy: Value = serde_json::from_str(&stored("check-policy.json")).unwrap();
    policy["signers"][0] = stored("signer-of-set").trim().into();
    let (policy, test) = (policy.to_string(), stored("test-before.txt"));
    let project =
        Sandbox::repository(&[(".agentic/checks.json", &policy), ("tests/test_price.py", &test)]);
    project.write("tests/test_price.py", stored("test-after.txt"));
    project.write(".agentic/accepted/set-22491661e0b8.json", stored("acceptance-set.json"));
    project.ah(&["inspect"]).exits(0).says("signed by second@example.invalid");
}

#[test]
fn an_envelope_is_still_authentic() {
    let verify = [
        "attest",
        "verify",
        &path("envelope.json"),
        "--signers",
        &path("signers"),
        "--base-ref",
        "main",
        "--json",
    ];
    assert_eq!(project().ah(&verify).exits(1).json()["producer_authenticated"], true);
}

#[test]
fn installed_hooks_are_still_recognised() {
    for (host, settings) in [
        ("claude-code", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
    ] {
        let (project, launcher) = (project(), format!(".agentic/hooks/{host}.sh"));
        project.write(settings, stored(&format!("hooks/{host}.json")));
        project.write(&launcher, stored(&format!("hooks/{host}.sh")));
        project.ah(&["uninstall", host]).exits(0);
        assert!(!project.path(launcher).exists());
        assert!(
            !fs::read_to_string(project.path(settings)).unwrap_or_default().contains(".agentic")
        );
    }
}
