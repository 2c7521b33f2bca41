use super::{Detect, Detection, Explanation, Rule, test_deleted, test_renamed};
use crate::analysis::Facts;
use crate::document::Code;
use crate::engine::{Change, ChangeKind, ChangedFile, Role};
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Change(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A baseline test file, or one of its helpers or fixtures, was edited.",
    why: "Under `\"existing_tests\": \"immutable\"` the owner allows no edit at all, however harmless, \
          and this rule blocks.",
    fix: "Restore the file and put new tests in a new one, or have the owner accept the edit.",
    bad: "Under `immutable`, renaming a variable in tests/test_price.py.",
    good: "Adding tests/test_discount.py.",
};

fn detect(change: &Change, facts: &Facts) -> Vec<Detection> {
    // A deletion that another rule explains is not reported twice.
    let known = [test_deleted::detect(change, facts), test_renamed::detect(change, facts)].concat();
    let explained = |file: &ChangedFile| known.iter().any(|other| other.path == file.path);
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
