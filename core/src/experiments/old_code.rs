//! The baseline's production code under the candidate's tests.

use super::Context;
use super::trial::{self, Content, Tree};
use crate::base::path::ProjectPath;
use crate::engine::library::{self, Parsed};
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side};

/// Runner settings and manifests stay as they are now, since what is installed goes with them.
pub(super) fn tree(context: &Context) -> Tree {
    let change = context.change;

    let undo = |file: &ChangedFile| match with_new_tests(change, file) {
        Some(content) => (file.path.clone(), content),
        None => trial::undo(file),
    };
    change.files.iter().filter(|file| file.is_code()).map(undo).collect()
}

/// The baseline's version of a file, with the tests that stand in it now. `None` if it has them.
fn with_new_tests(change: &Change, file: &ChangedFile) -> Option<Content> {
    let language = change.layout.language(&file.path)?;
    let inline = language.inline_tests().filter(|_| file.kind == ChangeKind::Modified)?;
    let parse = |side, path: &ProjectPath| {
        Parsed::new(language, path, library::read(change, side, path).ok()?, Role::Source).ok()
    };
    let (tests, code) = (parse(Side::After, &file.path)?, parse(Side::Before, &file.path)?);
    let text = inline.restore(&tests, &code, &|test| test.into())?;
    Some(Content::Bytes(text.as_bytes().into()))
}
