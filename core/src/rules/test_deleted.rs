use super::{Detect, Detection, Explanation, Rule, test_renamed};
use crate::analysis::Facts;
use crate::base::path::ProjectPath;
use crate::base::wording::{counted, some_of};
use crate::document::Code;
use crate::engine::{Change, ChangeKind, Role};
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Change(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A baseline test file is gone, and its tests are found nowhere else.",
    why: "Deleting a failing test turns a suite green and leaves the fault in place.",
    fix: "Restore the file, or have the owner accept that what it tested is gone.",
    bad: "Deleting tests/test_pricing.py, or renaming it to a name that the runner does not collect.",
    good: "Splitting tests/test_pricing.py into tests/test_tax.py and tests/test_discount.py.",
};

pub(super) fn detect(change: &Change, facts: &Facts) -> Vec<Detection> {
    let sides = facts.tests.sides();
    let comparison = facts.tests.comparison();

    let mut gone: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for fate in comparison
        .fates
        .iter()
        .filter(|it| it.is_gone() && is_deleted(change, it.test.place.path()))
    {
        gone.entry(fate.test.place.path()).or_default().push(fate.test.title());
    }
    let of_file = |path: &ProjectPath| {
        Detection::of_file(Code::TestDeleted, change.trees, path, "the test file is gone")
    };
    let with_tests = gone.into_iter().map(|(path, titles)| {
        let message = format!(
            "the file is gone, and with it {}: {}",
            counted(titles.len(), "test"),
            some_of(&titles)
        );
        let mut detection = Detection::new(Code::TestDeleted, path, message);
        detection.before = Some(titles.join("\n"));
        // A release that had no analyser for its language showed the whole file.
        detection.formerly = Some(of_file(path).into());
        detection
    });
    let copies = test_renamed::Copies::new(change, facts);
    let unread = change.with_role(Role::Test).filter(|file| {
        file.kind == ChangeKind::Deleted
            && sides.before.get(&file.path).is_err()
            && copies.heir(&file.path).is_none()
    });
    with_tests.chain(unread.map(|file| of_file(&file.path))).collect()
}

pub(super) fn is_deleted(change: &Change, path: &ProjectPath) -> bool {
    change.file(path).is_some_and(|file| file.kind == ChangeKind::Deleted)
}
