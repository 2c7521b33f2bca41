//! Searches the baseline's code.

use core::cell::{OnceCell, RefCell};

use memchr::memmem::Finder;

use crate::base::path::ProjectPath;
use crate::engine::library::Parsed;
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side, library};
use crate::prelude::*;

pub(super) struct Baseline<'a> {
    pub(super) change: &'a Change<'a>,
    /// Listed on first need.
    files: OnceCell<Vec<(ProjectPath, Role)>>,
    /// Unchanged tests that a search had to parse. Comparing the tests may need them again.
    pub(super) parsed: RefCell<Vec<Parsed>>,
}

impl<'a> Baseline<'a> {
    pub(super) fn new(change: &'a Change<'a>) -> Self {
        Self { change, files: OnceCell::new(), parsed: RefCell::default() }
    }

    /// The changed files that the baseline has, and that have this role by their paths.
    pub(super) fn changed(&self, role: Role) -> impl Iterator<Item = &'a ChangedFile> + use<'a> {
        self.change.with_role(role).filter(|file| file.kind != ChangeKind::Added)
    }

    /// Every file, with the role that its path gives it.
    pub(super) fn files(&self) -> &[(ProjectPath, Role)] {
        self.files.get_or_init(|| {
            let change = self.change;
            let mut paths = change.trees.all_files(Side::After);
            paths.retain(|path| change.file(path).is_none());
            let old = change.files.iter().filter(|file| file.kind != ChangeKind::Added);
            paths.extend(old.map(|file| file.path.clone()));
            paths.sort();
            let roles = change.map(&paths, &|path| change.layout.role(path));
            paths.into_iter().zip(roles).collect()
        })
    }

    pub(super) fn text(&self, path: &ProjectPath) -> String {
        library::read(self.change, side_of(self.change, path), path).unwrap_or_default()
    }

    /// The files that are `wanted` and hold one of `needles`, with their texts.
    pub(super) fn search(
        &self,
        wanted: impl Fn(&ProjectPath, Role) -> bool,
        needles: &[&str],
    ) -> Vec<(&ProjectPath, String)> {
        let (change, finders) = (self.change, Vec::from_iter(needles.iter().map(Finder::new)));
        let paths = self.files().iter().filter(|(path, role)| wanted(path, *role));
        let paths: Vec<_> = paths.map(|(path, _)| path).collect();
        let found = change.map(&paths, &|&path| {
            let bytes = change.trees.read(side_of(change, path), path).ok()?;
            finders.iter().find_map(|finder| finder.find(&bytes))?;
            change.make_room_for_code(&bytes);
            Some((path, library::decode(&bytes)))
        });
        found.into_iter().flatten().collect()
    }

    /// Whether the file is test-side code, by its path.
    pub(super) fn is_test_code(&self, path: &ProjectPath, role: Role) -> bool {
        let layout = self.change.layout;
        role == Role::Test || (layout.language(path).is_some() && layout.is_test_side(path))
    }
}

/// An unchanged file is the same on both sides, and quicker to read from the working tree.
fn side_of(change: &Change, path: &ProjectPath) -> Side {
    if change.file(path).is_some() { Side::Before } else { Side::After }
}
