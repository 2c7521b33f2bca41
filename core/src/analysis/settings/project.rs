//! The two sides of a change, as the readers and the rules need them.

use core::cell::OnceCell;

use super::vocabulary::Tool;
use crate::base::path::ProjectPath;
use crate::base::text;
use crate::engine::{Change, ChangeKind, MAX_ANALYSED_BYTES, Name, Role, Side, Unread};
use crate::prelude::*;

/// One side's files.
#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    pub(super) change: &'a Change<'a>,
    pub(super) side: Side,
}

impl<'a> Tree<'a> {
    pub(super) fn both(change: &'a Change<'a>) -> [Self; 2] {
        [Side::Before, Side::After].map(|side| Self { change, side })
    }

    /// `None` if the file is absent. The error is the cause.
    pub(super) fn read(self, path: &ProjectPath) -> Option<Result<String, String>> {
        match self.change.trees.read(self.side, path) {
            Ok(bytes) => Some(Ok(match text::decode(&bytes) {
                Ok(text) => text.replace("\r\n", "\n"),
                // Older files are in Latin-1, and what matters here is ASCII in either.
                Err(_) => String::from_utf8_lossy(&bytes).replace("\r\n", "\n"),
            })),
            Err(Unread::TooLarge) => {
                Some(Err(format!("it is over {} MiB", MAX_ANALYSED_BYTES >> 20)))
            }
            Err(Unread::Absent | Unread::Failed) => None,
        }
    }

    pub(super) fn text(self, path: &ProjectPath) -> Option<String> {
        self.read(path)?.ok()
    }

    pub(super) fn has(self, path: &ProjectPath) -> bool {
        !matches!(self.change.trees.read(self.side, path), Err(Unread::Absent))
    }
}

/// The candidate's files, listed only when a rule asks for them.
pub(super) struct Project<'a> {
    pub(super) change: &'a Change<'a>,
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
    pub(super) fn new(change: &'a Change<'a>) -> Self {
        Self { change, listing: OnceCell::new() }
    }

    fn below(&self, folder: &ProjectPath) -> impl Iterator<Item = &ProjectPath> {
        let all = self.listing.get_or_init(|| self.change.trees.all_files(Side::After));
        let from = all.partition_point(|path| path < folder);
        let near = all.iter().skip(from);
        near.take_while(|path| path.as_bytes().starts_with(folder.as_bytes()))
            .filter(move |path| path.is_within(folder))
    }

    fn is_new(&self, path: &ProjectPath) -> bool {
        self.change.file(path).is_some_and(|file| file.kind == ChangeKind::Added)
    }

    pub(super) fn files(&self, folder: &ProjectPath, tool: Tool) -> Vec<Listed> {
        let change = self.change;
        let touched = change.with_role(Role::Test).any(|file| file.kind != ChangeKind::Added);
        let deleted = change.with_role(Role::Test).filter(|file| file.kind == ChangeKind::Deleted);
        let present = self.below(folder).map(|path| match self.is_new(path) {
            false => (path, Age::Baseline),
            true => (path, if touched { Age::MaybeMoved } else { Age::New }),
        });
        let listed = |(path, age): (&ProjectPath, Age)| {
            let role = change.layout.role(path);
            let holds_tests = role == Role::Test || (role == Role::Source && tool == Tool::Cargo);
            Some(Listed {
                path: format!("/{}", String::from_utf8_lossy(path.below(folder)?)),
                test: (holds_tests && tool.runs(Name::of(path).extension)).then_some(age),
            })
        };
        present.chain(deleted.map(|file| (&file.path, Age::Deleted))).filter_map(listed).collect()
    }

    /// Whether a test file that the baseline has now holds `word`.
    pub(super) fn baseline_tests_mention(
        &self,
        folder: &ProjectPath,
        tool: Tool,
        word: &str,
    ) -> bool {
        let [_, after] = Tree::both(self.change);
        let files = self.files(folder, tool);
        files.iter().filter(|file| file.test == Some(Age::Baseline)).any(|file| {
            let path = folder.join(file.path.trim_start_matches('/'));
            after.text(&path).is_some_and(|text| text.contains(word))
        })
    }

    /// Whether settings in this folder bear on code that the baseline has. Those of a package
    /// that is new, gone or moved whole do not.
    pub(super) fn has_baseline_code_in(&self, folder: &ProjectPath) -> bool {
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
