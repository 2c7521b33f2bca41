//! Where a language keeps its tests, and which files can read which.

use crate::base::path::ProjectPath;
use crate::engine::imports::Resolver;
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

    fn test_kit(&self) -> &'static TestKit;

    /// Whether a definition is there for the runner, though it uses nothing of the [`TestKit`].
    fn serves_runner(&self, definition: &Node) -> bool;

    /// Whether the file is left out of every build but that of the tests.
    fn is_built_only_for_tests(&self, file: &Resolver) -> bool;
}

/// The libraries that only code for tests has a use for.
pub(crate) struct TestKit {
    /// Each stands for its submodules too.
    pub(crate) libraries: &'static [&'static str],
    /// What a runner defines without an import.
    pub(crate) globals: &'static [&'static str],
    /// Their functions that a program calls to start tests, or to ask whether it is under test.
    pub(crate) outside_tests: &'static [&'static str],
    /// A file that uses any of this has one of these texts.
    pub(crate) clues: &'static [&'static str],
}

impl TestKit {
    pub(crate) const NONE: Self =
        Self { libraries: &[], globals: &[], outside_tests: &[], clues: &[] };

    pub(crate) fn has(&self, module: &str) -> bool {
        let mut rests = self.libraries.iter().filter_map(|library| module.strip_prefix(library));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
            && !module.ends_with("mock")
    }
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
    /// It is a test class by its name alone. Unless another class extends it, earlier editions
    /// reported its edit as that of a helper whose users are not known.
    pub(crate) is_plain_helper: bool,
}
