//! The two sides of a change, as the readers of settings need them.

use core::cell::OnceCell;

use super::Dialect;
use crate::base::path::ProjectPath;
use crate::base::text;
use crate::engine::{Change, ChangeKind, MAX_ANALYSED_BYTES, Name, Role, Side, Unread};
use crate::prelude::*;

/// One side's files.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'a> {
    pub(crate) change: &'a Change<'a>,
    pub(crate) side: Side,
}

impl<'a> Tree<'a> {
    pub(crate) fn both(change: &'a Change<'a>) -> [Self; 2] {
        [Side::Before, Side::After].map(|side| Self { change, side })
    }

    /// `None` if the file is absent. The error is the cause.
    pub(crate) fn read(self, path: &ProjectPath) -> Option<Result<String, String>> {
        match self.change.trees.read(self.side, path) {
            Ok(bytes) => Some(Ok(text::decode_lossy(&bytes).replace("\r\n", "\n"))),
            Err(Unread::TooLarge) => {
                Some(Err(format!("it is over {} MiB", MAX_ANALYSED_BYTES >> 20)))
            }
            Err(Unread::Absent | Unread::Failed) => None,
        }
    }

    pub(crate) fn text(self, path: &ProjectPath) -> Option<String> {
        self.read(path)?.ok()
    }

    pub(crate) fn has(self, path: &ProjectPath) -> bool {
        !matches!(self.change.trees.read(self.side, path), Err(Unread::Absent))
    }
}

/// The candidate's files, listed only when they are needed.
pub(crate) struct Project<'a> {
    pub(crate) change: &'a Change<'a>,
    listing: OnceCell<Vec<ProjectPath>>,
}

/// A file as a runner's patterns see it.
pub(crate) struct Listed {
    /// From the runner's folder, with a `/` before it.
    pub(crate) path: String,
    /// `None` for a file that is not among the runner's tests.
    pub(crate) test: Option<Age>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Age {
    Baseline,
    /// New, in a change that also touches baseline tests and so may have moved some here.
    MaybeMoved,
    New,
    /// Only the baseline has it.
    Deleted,
}

impl<'a> Project<'a> {
    pub(crate) fn new(change: &'a Change<'a>) -> Self {
        Self { change, listing: OnceCell::new() }
    }

    fn below(&self, folder: &ProjectPath) -> impl Iterator<Item = &ProjectPath> {
        let all = self.listing.get_or_init(|| self.change.trees.all_files(Side::After));
        let from = all.partition_point(|path| path < folder);
        let near = all.iter().skip(from);
        near.take_while(|path| path.as_bytes().starts_with(folder.as_bytes()))
            .filter(move |path| path.is_within(folder))
    }

    /// Whether the file's two versions differ by more than white space.
    pub(crate) fn has_other_words(&self, path: &ProjectPath) -> bool {
        let [old, new] = Tree::both(self.change).map(|tree| tree.text(path).unwrap_or_default());
        !old.split_whitespace().eq(new.split_whitespace())
    }

    fn is_new(&self, path: &ProjectPath) -> bool {
        self.change.file(path).is_some_and(|file| file.kind == ChangeKind::Added)
    }

    pub(crate) fn files(&self, folder: &ProjectPath, dialect: &'static Dialect) -> Vec<Listed> {
        let change = self.change;
        let touched = change.with_role(Role::Test).any(|file| file.kind != ChangeKind::Added);
        let deleted = change.with_role(Role::Test).filter(|file| file.kind == ChangeKind::Deleted);
        let present = self.below(folder).map(|path| match self.is_new(path) {
            false => (path, Age::Baseline),
            true => (path, if touched { Age::MaybeMoved } else { Age::New }),
        });
        let listed = |(path, age): (&ProjectPath, Age)| {
            let role = change.layout.role(path);
            let holds_tests =
                role == Role::Test || (role == Role::Source && dialect.collects.has_inline_tests);
            Some(Listed {
                path: format!("/{}", String::from_utf8_lossy(path.below(folder)?)),
                test: (holds_tests && dialect.collects.runs(Name::of(path).extension))
                    .then_some(age),
            })
        };
        present.chain(deleted.map(|file| (&file.path, Age::Deleted))).filter_map(listed).collect()
    }

    /// Whether a test file that the baseline has now holds `word`.
    pub(crate) fn baseline_tests_mention(
        &self,
        folder: &ProjectPath,
        dialect: &'static Dialect,
        word: &str,
    ) -> bool {
        self.any_baseline_test(folder, dialect, |text| text.contains(word))
    }

    /// Whether the present text of a test file that the baseline has is `wanted`.
    pub(crate) fn any_baseline_test(
        &self,
        folder: &ProjectPath,
        dialect: &'static Dialect,
        wanted: impl Fn(&str) -> bool,
    ) -> bool {
        let [_, after] = Tree::both(self.change);
        let files = self.files(folder, dialect);
        files.iter().filter(|file| file.test == Some(Age::Baseline)).any(|file| {
            let path = folder.join(file.path.trim_start_matches('/'));
            after.text(&path).is_some_and(|text| wanted(&text))
        })
    }

    /// Whether settings in this folder bear on code that the baseline has. Those of a package
    /// that is new, gone or moved whole do not.
    pub(crate) fn has_baseline_code_in(&self, folder: &ProjectPath) -> bool {
        let change = self.change;
        let deleted = |role| change.with_role(role).filter(|file| file.kind == ChangeKind::Deleted);
        let mut moved: BTreeSet<_> = deleted(Role::Test).map(|file| file.path.name()).collect();
        if deleted(Role::Runner).next().is_some() {
            moved.clear();
        }
        folder.is_root()
            || self.below(folder).any(|path| {
                matches!(change.layout.role(path), Role::Test | Role::Source)
                    && (!self.is_new(path) || moved.contains(path.name()))
            })
    }
}
