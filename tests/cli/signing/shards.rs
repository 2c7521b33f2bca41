//! `ci --only` in separate clones, joined by `attest verify` in yet another.

use super::*;
use crate::checks::column;
use crate::sandbox::Ran;

const BASE: [&str; 2] = ["--base-ref", "origin/main"];

/// A pull request with two required checks. `slow` passes only where `.git/ready` is.
fn origin() -> Sandbox {
    let slow = check("slow", &["cat", ".git/ready"]);
    let optional = with(check("style", &["exit", "1"]), json!({"required": false}));
    let origin = pull_request(json!({"checks": [check("unit", &[]), slow, optional]}));
    origin.write("src/price.py", "def total(count):\n    return 2 * count\n");
    origin.commit();
    origin
}

fn clone(origin: &Sandbox) -> Sandbox {
    let clone = Sandbox::new();
    clone.git(&["clone", "-q", origin.root.to_str().unwrap(), "."]);
    clone.write(".git/ready", "");
    clone
}

/// Runs one check, and signs its receipt on another machine.
fn shard(clone: &Sandbox, id: &str) -> String {
    let ran = clone.ah(&["ci", BASE[0], BASE[1], "--json", "--only", id]);
    assert_eq!(ran.json()["completion_verified"], false);
    attest(&Sandbox::new(), &ran.stdout, "ci")
}

fn join(verifier: &Sandbox, envelopes: &[&String]) -> Ran {
    join_with(verifier, envelopes, &[])
}

fn join_with(verifier: &Sandbox, envelopes: &[&String], flags: &[&str]) -> Ran {
    let mut command = verifier.command(crate::sandbox::AH);
    let signers = save(verifier, "signers", &signer("ci", "", "ci"));
    command.args(["attest", "verify", "--json", "--signers", &signers]).args(BASE).args(flags);
    for (index, envelope) in envelopes.iter().enumerate() {
        command.arg(save(verifier, &format!("{index}.json"), envelope));
    }
    verifier.run(&mut command)
}

#[track_caller]
fn rejections(verifier: &Sandbox, envelopes: &[&String]) -> Vec<String> {
    column(&join(verifier, envelopes).exits(1).json()["rejections"], "/code")
}

#[test]
fn shards_pass_together_and_not_alone() {
    let origin = origin();
    let [unit, slow, style] = ["unit", "slow", "style"].map(|id| shard(&clone(&origin), id));
    let verifier = clone(&origin);
    assert_eq!(join(&verifier, &[&slow, &unit]).exits(0).json()["completion_verified"], true);
    join(&verifier, &[&unit, &style, &slow, &unit]).exits(0);
    assert_eq!(rejections(&verifier, &[&unit, &unit]), ["CHECK_MISSING"]);

    let unready = clone(&origin);
    unready.remove(".git/ready");
    let failed = shard(&unready, "slow");
    assert_eq!(rejections(&verifier, &[&unit, &failed]), ["CHECK_NOT_PASSED"]);
    assert_eq!(rejections(&verifier, &[&unit, &failed, &slow]), ["CHECK_CONFLICT"]);

    let forged = attest(&origin, &statement(&slow)["predicate"]["record"].to_string(), "agent");
    assert_eq!(rejections(&verifier, &[&unit, &forged]), ["KEY_UNTRUSTED", "CHECK_MISSING"]);
}

#[test]
fn every_shard_must_be_of_this_tree_policy_baseline_and_time() {
    let origin = origin();
    let [unit, slow] = ["unit", "slow"].map(|id| shard(&clone(&origin), id));
    let verifier = clone(&origin);
    let other = ah_core::base::digest::Digest::of(b"other");
    let head = origin.git(&["rev-parse", "HEAD"]);
    for (pointer, value, code) in [
        ("/source_digest", json!(other), "SOURCE_CHANGED"),
        ("/revision/tree", json!(head), "SOURCE_CHANGED"),
        ("/policy_digest", json!(other), "POLICY_CHANGED"),
        ("/baseline/commit", json!(head), "BASELINE_MISMATCH"),
        ("/started_at_ms", json!(0), "EVIDENCE_STALE"),
        ("/command", json!("verify"), "NOT_FROM_CI"),
        ("/halt_reason", json!("Cancelled"), "RUN_HALTED"),
        ("/results/0/argv", json!(["true"]), "CHECK_NOT_PASSED"),
    ] {
        let mut receipt = statement(&slow)["predicate"]["record"].take();
        *receipt.pointer_mut(pointer).unwrap() = value;
        let envelope = attest(&origin, &receipt.to_string(), "ci");
        assert!(rejections(&verifier, &[&unit, &envelope]).contains(&code.into()), "{pointer}");
    }
    verifier.write("src/price.py", "edited after the shards ran");
    assert_eq!(rejections(&verifier, &[&unit, &slow])[0], "SOURCE_CHANGED");
}

#[test]
fn an_open_finding_fails_the_join() {
    let origin = origin();
    origin.remove(TEST);
    origin.commit();
    let [unit, slow] = ["unit", "slow"].map(|id| shard(&clone(&origin), id));
    let joined = join(&clone(&origin), &[&unit, &slow]).exits(1).says("FINDING_OPEN");
    assert_eq!(joined.findings(), [format!("TEST_DELETED:block {TEST}")]);
}

#[test]
fn a_change_cannot_drop_the_checks_that_it_would_fail() {
    let origin = origin();
    crate::checks::amend(&origin, POLICY, json!({"checks": [check("unit", &[])]}));
    let id = origin.ah(&["inspect", "--json"]).json()["findings"][0]["id"].take();
    origin.ah(&["accept", id.as_str().unwrap(), "--reason", "self-approved", "--yes"]).exits(0);
    origin.commit();
    let ran = clone(&origin).ah(&["ci", BASE[0], BASE[1], "--json", "--trust-accepted"]).exits(0);
    let codes = rejections(&clone(&origin), &[&attest(&origin, &ran.stdout, "ci")]);
    assert_eq!(codes, ["POLICY_CHANGED", "CHECK_MISSING", "CHECK_MISSING", "FINDING_OPEN"]);
}

#[test]
fn the_join_decides_for_itself_whether_unsigned_acceptances_count() {
    let origin = origin();
    origin.remove(TEST);
    let id = origin.ah(&["inspect", "--json"]).json()["findings"][0]["id"].take();
    origin.ah(&["accept", id.as_str().unwrap(), "--reason", "self-approved", "--yes"]).exits(0);
    origin.commit();
    let ran = clone(&origin).ah(&["ci", BASE[0], BASE[1], "--json", "--trust-accepted"]).exits(0);
    let (envelope, verifier) = (attest(&origin, &ran.stdout, "ci"), clone(&origin));
    assert_eq!(rejections(&verifier, &[&envelope]), ["FINDING_OPEN"]);
    join_with(&verifier, &[&envelope], &["--trust-accepted"]).exits(0);
}
