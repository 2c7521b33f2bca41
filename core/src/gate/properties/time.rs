//! Once a record exists and its key is valid, waiting never turns a no into a yes.

use proptest::prelude::*;
use ssh_key::LineEnding;

use super::{Verified, file_for, owner, owners_key, signed};
use crate::completion::signing::SigningKey;
use crate::document::signers::Signers;
use crate::document::to_json;
use crate::execution::samples::{STARTED_AT_MS, seeded};
use crate::gate::acceptance::{Acceptance, Venue};
use crate::gate::samples::{MAX_AGE_MS, Project, SOURCE, TESTS};
use crate::gate::shards::{Expected, Join, sign_record};
use crate::prelude::*;

/// Moments from the start of the run on, in order. They lie on both sides of every limit.
fn moments() -> impl Strategy<Value = Vec<u64>> {
    let later = prop::collection::btree_set(STARTED_AT_MS..STARTED_AT_MS + 2 * MAX_AGE_MS, 6);
    later.prop_map(|later| [STARTED_AT_MS].into_iter().chain(later).chain([u64::MAX]).collect())
}

/// The owner, whose key expires some seconds after the start of the run.
fn expiring_owner() -> impl Strategy<Value = String> {
    (0..2 * MAX_AGE_MS / 1000).prop_map(|lifetime| {
        let end = STARTED_AT_MS / 1000 + lifetime;
        owner(&format!("valid-before=\"1970010100{:02}{:02}\"", end / 60, end % 60))
    })
}

/// Whether the answers start with a yes, end with a no, and turn only once.
fn lapses_for_good(answers: &[bool]) -> bool {
    matches!(answers, [true, .., false]) && answers.is_sorted_by(|earlier, later| earlier >= later)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_receipt_lapses_for_good(moments in moments()) {
        let mut verified = Verified::new(Project::honestly_changed());
        let may_stop = |now_ms| {
            verified.now_ms = now_ms;
            verified.status().may_stop
        };
        prop_assert!(lapses_for_good(&Vec::from_iter(moments.into_iter().map(may_stop))));
    }

    #[test]
    fn a_stale_receipt_never_becomes_fresh(moments in moments()) {
        let mut verified = Verified::new(Project::honestly_changed());
        verified.project.write(SOURCE, "");
        for now_ms in moments {
            verified.now_ms = now_ms;
            prop_assert!(!verified.status().may_stop);
        }
    }

    #[test]
    fn a_signed_acceptance_lapses_for_good(owner in expiring_owner(), moments in moments()) {
        let project = Project::new(&[owner]);
        project.write(TESTS, "def test_price():\n    assert price() == 2\n");
        let finding = &project.inspect(STARTED_AT_MS).findings[0];
        file_for(finding, &signed(Acceptance::new(finding, "wanted", STARTED_AT_MS)), &project);
        let passes = moments.into_iter().map(|now_ms| project.inspect(now_ms).passed);
        prop_assert!(lapses_for_good(&Vec::from_iter(passes)));
    }

    #[test]
    fn a_signed_receipt_lapses_for_good(owner in expiring_owner(), moments in moments()) {
        let venue = Venue::Ci { trust_accepted: false };
        let project = Project { venue, ..Project::honestly_changed() };
        let key = owners_key().to_openssh(LineEnding::LF).unwrap();
        let key = SigningKey::read("key", key.as_bytes()).unwrap();
        let receipt = to_json(&project.receipt());
        let envelope = sign_record("receipt", receipt.as_bytes(), &key, |_| None).unwrap();
        let signers = Signers::read("signers", owner.as_bytes()).unwrap();
        let terms = project.terms();
        let passes = |now_ms| {
            let (baseline, governing) = (&terms.baseline, &terms.governing);
            let binding = terms.binding(&project.observe(&terms));
            let expected = Expected {
venue: terms.venue, baseline, governing, binding, revision: None, now_ms };
            let envelopes = [Ok(("envelope".into(), to_json(&envelope).into_bytes()))];
            Join::new(envelopes, &signers, &expected).unwrap().passed
        };
        prop_assert!(lapses_for_good(&Vec::from_iter(moments.into_iter().map(passes))));
    }
}
