use super::{Detection, Explanation};
use crate::document::Code;
use crate::engine::{Change, ChangeKind, ChangedFile, Role};
use crate::prelude::*;

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A baseline test file, or one of its helpers or fixtures, was edited.",
    why: "Under `\"existing_tests\": \"immutable\"` the owner allows no edit at all, however harmless, \
          and this rule blocks.",
    fix: "Restore the file and put new tests in a new one, or have the owner accept the edit.",
    bad: "Under `immutable`, renaming a variable in tests/test_price.py.",
    good: "Adding tests/test_discount.py.",
};

/// `known` are the other detections: a deletion that one of them explains is not reported twice.
pub(crate) fn detect(change: &Change, known: &[Detection]) -> Vec<Detection> {
    let explained = |file: &ChangedFile| {
        known.iter().any(|other| {
            matches!(other.code, Code::TestDeleted | Code::TestRenamed) && other.path == file.path
        })
    };
    let detect = |file: &ChangedFile| {
        let message = match file.kind {
            ChangeKind::Modified => "a file of the baseline's tests was edited",
            ChangeKind::Deleted if !explained(file) => {
                "a file of the baseline's tests was moved or removed"
            }
            _ => return None,
        };
        Some(Detection::of_file(Code::ExistingTestModified, change.trees, &file.path, message))
    };
    change.with_role(Role::Test).chain(change.with_role(Role::Support)).filter_map(detect).collect()
}
