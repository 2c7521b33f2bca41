//! pytest's marks, by which `-m` and the hooks of a `conftest.py` pick among tests.

use super::loaded_code::skipped_marks;
use crate::ecosystems::python::Python;
use crate::engine::language::Syntax as _;
use crate::engine::runner::{MarkedTest, Marks};
use crate::engine::settings::Settings;
use crate::engine::syntax::Kind;

pub(super) static MARKS: Marks = Marks {
    clues: &["mark."],
    given_by: |it| (it.kind == Kind::Member && it.object().text == "mark").then_some(&it.text),
    variable: Some("pytestmark"),
    is_test: |function| function.text.starts_with("test"),
    leave_out,
};

fn leave_out(test: &MarkedTest, settings: &Settings) -> bool {
    let is_skipped_by = |path| {
        let text = test.tree.text(&path)?;
        // An option such as `--runslow` is there to have them run.
        let is_asked_for =
            settings.iter().any(|it| it.written.starts_with("--") && text.contains(&it.written));
        let root = Python.parse(&path, &text).ok().filter(|_| !is_asked_for)?;
        Some(skipped_marks(&root).any(|mark| test.marks.contains(mark)))
    };
    let mut hooks = test.path.folders_above().map(|folder| folder.join("conftest.py"));
    settings.values("m").last().is_some_and(|it| test.meets(it) == Some(false))
        || hooks.any(|path| is_skipped_by(path) == Some(true))
}
