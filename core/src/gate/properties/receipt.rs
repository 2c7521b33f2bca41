//! Changing anything that a receipt binds makes it stale.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::Verified;
use crate::base::digest::Digest;
use crate::base::path::{ProjectPath, place};
use crate::execution::ledger::HaltReason;
use crate::execution::samples::seeded;
use crate::gate::objects::ObjectId;
use crate::gate::receipt::{Command, Receipt};
use crate::gate::samples::{Project, SOURCE, TESTS};
use crate::gate::status::ObstacleCode::{self, *};
use crate::prelude::*;

const ACCEPTANCE: &str = ".agentic/accepted/0123456789ab.json";
const HOOKS: &str = ".claude/settings.json";
const UNBOUND: &str = "notes.txt";

/// An input, and each kind of file that is bound although it is no input.
const BOUND: &[&str] = &[SOURCE, TESTS, place::POLICY, ACCEPTANCE, HOOKS];

fn verified() -> Verified {
    let project = Project::honestly_changed();
    for path in [ACCEPTANCE, HOOKS, UNBOUND] {
        project.write(path, "{}");
    }
    Verified::new(project)
}

#[derive(Debug, Clone)]
enum Edit {
    FlipBit(Index, u8),
    Insert(Index, u8),
    Remove(Index),
    DeleteFile,
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        4 => (any::<Index>(), 0..7u8).prop_map(|(at, bit)| Edit::FlipBit(at, bit)),
        4 => (any::<Index>(), 0..128u8).prop_map(|(at, byte)| Edit::Insert(at, byte)),
        4 => any::<Index>().prop_map(Edit::Remove),
        1 => Just(Edit::DeleteFile),
    ]
}

impl Edit {
    fn apply(&self, project: &Project, path: &str) {
        let text = project.working.borrow_mut().0.remove(&path.parse::<ProjectPath>().unwrap());
        let mut bytes = text.unwrap().into_bytes();
        match self {
            Self::FlipBit(at, bit) => *at.get_mut(&mut bytes) ^= 1 << bit,
            Self::Insert(at, byte) => bytes.insert(at.index(bytes.len() + 1), *byte),
            Self::Remove(at) => drop(bytes.remove(at.index(bytes.len()))),
            Self::DeleteFile => return,
        }
        project.write(path, str::from_utf8(&bytes).unwrap());
    }
}

/// Spoils one field of a receipt, given a bit to flip if the field is a digest.
type Spoil = fn(&mut Receipt, usize);

const FIELDS: &[(Spoil, ObstacleCode)] = &[
    (|it, bit| flip(&mut it.source_digest, bit), FilesChanged),
    (|it, bit| flip(&mut it.watched_digest, bit), FilesChanged),
    (|it, bit| flip(&mut it.policy_digest, bit), PolicyChanged),
    (|it, bit| flip(&mut it.tools[bit % 2].sha256, bit), ToolChanged),
    (|it, _| it.baseline.commit = Some(ObjectId::Sha1([2; 20])), BaselineChanged),
    (|it, _| it.baseline.commit = None, BaselineChanged),
    (|it, _| it.ah_version.push('0'), VersionChanged),
    (|it, bit| it.started_at_ms += 1 + bit as u64, ReceiptExpired),
    (|it, _| it.command = Command::Ci, NoReceipt),
    (|it, _| it.passed = false, RunFailed),
    (|it, _| it.only = vec!["unit".into()], RunPartial),
    (|it, _| it.halt_reason = Some(HaltReason::Cancelled), RunFailed),
    (|it, bit| drop(it.results.remove(bit % 2)), RunFailed),
    (|it, bit| it.results[bit % 2].id.push('x'), RunFailed),
    (|it, bit| it.results[bit % 2].argv.push("--version".into()), RunFailed),
    (|it, bit| it.results[bit % 2].cwd = "src".parse().unwrap(), RunFailed),
    (|it, bit| it.results[bit % 2].required = false, RunFailed),
    (|it, bit| it.results[bit % 2].outcome.exit_code = Some(1), RunFailed),
    (|it, bit| it.results[bit % 2].outcome.stdout.complete = false, RunFailed),
];

fn flip(digest: &mut Digest, bit: usize) {
    let mut bytes = *digest.as_bytes();
    bytes[bit / 8] ^= 1 << (bit % 8);
    *digest = Digest::from_bytes(bytes);
}

fn obstacles(verified: &Verified) -> Vec<ObstacleCode> {
    let status = verified.status();
    assert_eq!(status.may_stop, status.obstacles.is_empty());
    status.obstacles.iter().map(|obstacle| obstacle.code).collect()
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_edit_to_a_bound_file_makes_the_receipt_stale(path in select(BOUND), edit in edit()) {
        let verified = verified();
        edit.apply(&verified.project, path);
        prop_assert!(obstacles(&verified).contains(&FilesChanged));
        prop_assert_eq!(verified.status().stale_files, [path.parse().unwrap()]);
    }

    #[test]
    fn a_new_bound_file_makes_it_stale(path in "src/[a-z]{1,4}|tests/test_[a-z]{1,4}\\.py") {
        let verified = verified();
        verified.project.write(&path, "");
        prop_assert_eq!(obstacles(&verified), [FilesChanged]);
    }

    #[test]
    fn a_file_that_cannot_matter_leaves_it_fresh(edit in edit()) {
        let verified = verified();
        edit.apply(&verified.project, UNBOUND);
        prop_assert_eq!(obstacles(&verified), []);
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_bound_field_makes_it_stale(bit in 0..256usize) {
        let mut verified = verified();
        let sound = verified.receipt.clone();
        for (row, (spoil, obstacle)) in FIELDS.iter().enumerate() {
            verified.receipt = sound.clone();
            spoil(&mut verified.receipt, bit);
            prop_assert_eq!(obstacles(&verified), [*obstacle], "row {}", row);
        }
    }
}
