//! Tests and their helpers in a language that has no analyser.

use crate::analysis::Facts;
use crate::analysis::tests::unanalysed::{Edit, edit, is_code_of_tests};
use crate::document::Code;
use crate::engine::{Change, ChangeKind, ChangedFile, Edition, Role, Side};
use crate::rules::Detection;
use crate::rules::test_renamed::Copies;

pub(super) fn is_compared(change: &Change, facts: &Facts, file: &ChangedFile) -> bool {
    facts.tests.edition() >= Edition::Second
        && file.kind != ChangeKind::Added
        && is_code_of_tests(change, &file.path)
}

pub(super) fn detect(change: &Change, copies: &Copies, file: &ChangedFile) -> Option<Detection> {
    let path = &file.path;
    let about = |message| Detection::new(Code::AnalysisInconclusive, path, message);
    let heir = if file.kind == ChangeKind::Deleted { copies.heir(path) } else { Some(path) };
    let old = change.trees.read(Side::Before, path).ok();
    let Some(heir) = heir else {
        // That a test is gone is another rule's finding.
        let gone = || about("a helper of the tests is gone").between(old.as_deref(), None);
        return (file.role == Role::Support).then(gone);
    };
    let (message, outlives_replay) = match edit(change, path, heir) {
        Edit::Layout => return None,
        Edit::Adds => ("lines were added to tests in a language that has no analyser", false),
        Edit::MaySilence => {
            ("a new line may turn off tests in a language that has no analyser", true)
        }
        Edit::Alters => ("lines were changed in tests in a language that has no analyser", true),
    };
    let new = change.trees.read(Side::After, heir).ok();
    Some(Detection { outlives_replay, ..about(message).between(old.as_deref(), new.as_deref()) })
}
