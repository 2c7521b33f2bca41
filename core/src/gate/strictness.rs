//! Whether one policy asks all that another does. Each comparison takes its type apart, so that a new
//! field cannot be forgotten here.

use super::findings::level;
use crate::document::Code;
use crate::document::globs::Globs;
use crate::document::policy::{BehaviourChanges, Check, ExistingTests, Integrity, Policy};
use crate::engine::Role;
use crate::experiments::is_linter;

pub(super) fn is_at_least(new: &Policy, old: &Policy) -> bool {
    let Policy {
        schema: _,
        format_version: _,
        kind: _,
        requires_ah,
        inputs,
        exclude,
        checks,
        required_controls,
        max_age_ms,
        environment,
        sandbox,
        integrity,
        signers,
    } = new;
    (old.requires_ah.is_none() || *requires_ah == old.requires_ah)
        && old.inputs.iter().all(|input| inputs.iter().any(|root| input.is_within(root)))
        && has_all(old.exclude.patterns(), exclude.patterns())
        && keeps_checks(checks, &old.checks)
        && has_all(required_controls, &old.required_controls)
        && *max_age_ms <= old.max_age_ms
        && *environment == old.environment
        && (!old.sandbox.is_on() || *sandbox == old.sandbox)
        && guards_as_much(integrity, &old.integrity)
        && integrity.allow_inspection_only <= old.integrity.allow_inspection_only
        // A first signer is appointed, and a last one leaves acceptances open to all.
        && has_all(&old.signers, signers)
        && signers.is_empty() == old.signers.is_empty()
}

/// Only a linter may come before an old check, since any other command could prepare its result.
fn keeps_checks(new: &[Check], old: &[Check]) -> bool {
    let mut new = new.iter();
    old.iter().all(|old| {
        let kept = new.find(|it| it.id == old.id || !is_linter(it));
        kept.is_some_and(|new| asks_as_much(new, old))
    })
}

fn asks_as_much(new: &Check, old: &Check) -> bool {
    let Check {
        id,
        argv,
        cwd,
        required,
        timeout_ms,
        max_output_bytes,
        env,
        tool_folders,
        report,
        inputs,
        known_failures,
        retries,
    } = new;
    let times = |name, list: &[_]| list.iter().filter(|it| *it == name).count();
    (id, argv, cwd, env, tool_folders, report)
        == (&old.id, &old.argv, &old.cwd, &old.env, &old.tool_folders, &old.report)
        && *required >= old.required
        && *timeout_ms <= old.timeout_ms
        && *max_output_bytes <= old.max_output_bytes
        && (inputs.is_empty() || (!old.inputs.is_empty() && covers(inputs, &old.inputs)))
        && known_failures
            .iter()
            .all(|it| times(it, known_failures) <= times(it, &old.known_failures))
        && *retries <= old.retries
}

/// Other patterns for tests or snapshots are never stricter: they take files out of production code.
pub(super) fn guards_as_much(new: &Integrity, old: &Integrity) -> bool {
    let Integrity {
        existing_tests,
        behaviour_changes,
        tests,
        snapshots,
        protected,
        rules,
        replay,
        canary,
        prove,
        allow_inspection_only: _,
    } = new;
    let is_as_grave = |&code: &Code| {
        let is_kept = *behaviour_changes == BehaviourChanges::Block
            || !old.rules.contains_key(&code)
            || rules.contains_key(&code);
        is_kept
            && [Role::Test, Role::Runner]
                .iter()
                .all(|&it| level(code, new, it) >= level(code, old, it))
    };
    (*existing_tests != ExistingTests::Allowed || old.existing_tests == ExistingTests::Allowed)
        && (*behaviour_changes == BehaviourChanges::Block
            || *behaviour_changes == old.behaviour_changes)
        && (tests, snapshots) == (&old.tests, &old.snapshots)
        && covers(protected, &old.protected)
        && Code::ALL.iter().all(is_as_grave)
        && *replay >= old.replay
        && *canary >= old.canary
        && *prove >= old.prove
}

fn covers(new: &Globs, old: &Globs) -> bool {
    has_all(new.patterns(), old.patterns())
}

fn has_all<T: PartialEq>(list: &[T], wanted: &[T]) -> bool {
    wanted.iter().all(|item| list.contains(item))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Whether the policy with `new` at `pointer` is at least as strict as the one with `old` there.
    fn is_stricter(pointer: &str, old: Value, new: Value) -> bool {
        let policy = |value: Value| {
            let mut policy = json!({"format_version": 1, "kind": "check-policy", "inputs": ["."],
                "checks": [{"id": "unit", "argv": ["pytest"]}], "integrity": {}});
            let (parent, field) = pointer.rsplit_once('/').unwrap();
            policy.pointer_mut(parent).unwrap()[field] = value;
            serde_json::from_value::<Policy>(policy).unwrap()
        };
        is_at_least(&policy(new), &policy(old))
    }

    #[test]
    fn each_field_is_stricter_in_one_direction() {
        let check = |id, program| json!({"id": id, "argv": [program]});
        let unit = || check("unit", "pytest");
        for (pointer, lax, strict) in [
            ("/inputs", json!(["src"]), json!(["."])),
            ("/exclude", json!(["docs"]), json!([])),
            ("/sandbox", json!(false), json!(true)),
            ("/sandbox", json!(false), json!({"caches": ["~/.npm"]})),
            ("/max_age_ms", json!(9), json!(8)),
            ("/signers", json!(["ana", "ben"]), json!(["ana"])),
            ("/checks", json!([unit()]), json!([unit(), check("e2e", "make")])),
            ("/checks", json!([unit()]), json!([check("lint", "ruff"), unit()])),
            ("/checks/0/required", json!(false), json!(true)),
            ("/checks/0/timeout_ms", json!(9), json!(8)),
            ("/checks/0/inputs", json!(["src"]), json!([])),
            ("/checks/0/inputs", json!(["src"]), json!(["src", "lib"])),
            ("/checks/0/known_failures", json!(["a", "a"]), json!(["a"])),
            ("/checks/0/retries", json!(1), json!(0)),
            ("/integrity/existing_tests", json!("allowed"), json!("guarded")),
            ("/integrity/existing_tests", json!("guarded"), json!("immutable")),
            ("/integrity/behaviour_changes", json!("note"), json!("block")),
            ("/integrity/protected", json!([]), json!(["LICENSE"])),
            ("/integrity/rules", json!({"TEST_DELETED": "review"}), json!({})),
            ("/integrity/rules", json!({}), json!({"SNAPSHOT_ADDED": "block"})),
            ("/integrity/replay", json!(false), json!(true)),
            ("/integrity/canary", json!(false), json!(true)),
            ("/integrity/prove", json!(false), json!(true)),
            ("/integrity/allow_inspection_only", json!(true), json!(false)),
        ] {
            assert!(is_stricter(pointer, lax.clone(), strict.clone()), "{pointer} {strict}");
            assert!(!is_stricter(pointer, strict, lax.clone()), "{pointer} {lax}");
        }
        for (pointer, one, other) in [
            ("/signers", json!([]), json!(["ana"])),
            ("/sandbox", json!(true), json!({"caches": ["~/.npm"]})),
            ("/environment", json!({}), json!({"set": {"A": "1"}})),
            ("/checks", json!([unit()]), json!([check("prepare", "make"), unit()])),
            ("/checks/0/argv", json!(["pytest"]), json!(["pytest", "-x"])),
            ("/integrity/tests", json!(["tests"]), json!(["tests", "src"])),
        ] {
            assert!(!is_stricter(pointer, one.clone(), other.clone()), "{pointer} {other}");
            assert!(!is_stricter(pointer, other, one.clone()), "{pointer} {one}");
        }
    }
}
