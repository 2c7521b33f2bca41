//! Where a language keeps its tests, and which files can read which.

use crate::base::path::ProjectPath;
use crate::engine::layout::Folders;
use crate::engine::syntax::{Node, words};
use crate::engine::{Edition, Name, Role};
use crate::prelude::*;

pub(crate) trait FileLayout {
    fn extensions(&self) -> &'static [&'static str];

    /// [`Role::Test`] or [`Role::Support`], if a convention of the language says so. This is asked
    /// of every file in a project, and must not allocate.
    fn role(&self, path: &ProjectPath, name: Name, folders: &Folders) -> Option<Role>;

    /// The files that can read what this file defines.
    fn readers(&self, helper: &ProjectPath) -> Readers;

    /// Whether the tests of other files can depend on an edit to a test file.
    fn sharing(&self, old: Option<&Node>, new: Option<&Node>, edition: Edition) -> Sharing;

    /// Where the tests of the production code in `folder` are kept.
    fn test_folder(&self, folder: ProjectPath) -> Option<ProjectPath>;

    /// For a file that gives a package or module its public name, a reader of those names.
    fn public_names(&self, file: Name) -> Option<fn(&str) -> Vec<String>>;
}

pub(crate) struct Readers {
    pub(crate) folder: ProjectPath,
    pub(crate) in_subfolders: bool,
    /// A word that each of them has in its import. `None` if they need no import.
    pub(crate) word: Option<String>,
}

impl Readers {
    /// Any file that imports `helper` by its name. One called `index` goes by its folder's.
    pub(crate) fn importing(helper: &ProjectPath, index: Option<&str>) -> Self {
        let first_word = |path: &ProjectPath| {
            words(&String::from_utf8_lossy(path.name())).next().unwrap_or_default().to_owned()
        };
        let own = Some(first_word(helper)).filter(|word| Some(word.as_str()) != index);
        let word = own.unwrap_or_else(|| first_word(&helper.parent()));
        Self { folder: ProjectPath::ROOT, in_subfolders: true, word: Some(word) }
    }
}

/// Where to look for the tests that use what another test file defines.
pub(crate) enum Sharing {
    Nowhere,
    InFolder,
    /// Wherever its class, or a class that extends it, is named.
    ByClass(ClassEdit),
}

/// What an edit to a class of tests means to others.
#[derive(Default)]
pub(crate) struct ClassEdit {
    /// The members that changed, or that use one which did.
    pub(crate) members: BTreeSet<String>,
    /// Something changed that a subclass gets without naming it, such as set-up.
    pub(crate) reaches_subclasses: bool,
    /// It is a test class by its name alone. Unless another class extends it, its edit is reported as
    /// that of a helper whose users are not known.
    pub(crate) is_plain_helper: bool,
}
