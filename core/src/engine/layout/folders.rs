//! The names that projects in any language give their folders.

use crate::base::path::ProjectPath;

/// What the folders above a file say about it.
#[derive(Default)]
pub(crate) struct Folders {
    pub(crate) tests: bool,
    /// A folder such as `spec` or `e2e`, which holds tests in some languages only.
    pub(crate) specs: bool,
    pub(crate) helpers: bool,
    /// Stand-ins, which a runner may load in place of the modules that they are named after.
    pub(crate) mocks: bool,
    pub(crate) data: bool,
    pub(crate) snapshots: bool,
    /// Below `src/main`, where a package may be called `test`.
    pub(crate) production: bool,
}

impl Folders {
    pub(crate) fn of(path: &ProjectPath) -> Self {
        let mut said = Self::default();
        let mut folders = path.names();
        folders.next_back();
        let mut parent: &[u8] = b"";
        for folder in folders {
            said.enter(parent, folder);
            parent = folder;
        }
        said
    }

    fn enter(&mut self, parent: &[u8], folder: &[u8]) {
        self.production |= parent == b"src" && folder == b"main" && !self.tests;
        self.snapshots |= match folder {
            b"snapshots" | b"snapshot" | b"golden" | b"goldens" => self.tests || self.data,
            _ => folder.ends_with(b"snapshots__") || folder.ends_with(b"-snapshots"),
        };
        self.data |= is_data_folder(folder) && (self.tests || !is_common_word(folder));
        self.mocks |= folder == b"__mocks__";
        self.helpers |= (self.tests && is_helper_word(folder)) || self.mocks;
        self.specs |= matches!(folder, b"spec" | b"specs" | b"e2e" | b"cypress");
        self.tests |= !self.production && is_test_folder(parent, folder);
    }
}

fn is_test_folder(parent: &[u8], folder: &[u8]) -> bool {
    const ENDS: &[&str] = &["_tests", "-tests", ".Tests", ".Test", "UnitTests", "IntegrationTests"];
    let source_set = matches!(folder, b"it" | b"testFixtures") || folder.ends_with(b"Test");
    matches!(folder, b"test" | b"tests" | b"Test" | b"Tests" | b"__tests__" | b"__test__")
        || (parent.is_empty() && folder == b"testing")
        || (parent == b"src" && source_set)
        || ENDS.iter().any(|end| folder.ends_with(end.as_bytes()))
}

/// Whether a folder of this name, among tests, holds their data and sample projects.
fn is_data_folder(folder: &[u8]) -> bool {
    matches!(folder, b"testdata" | b"test_data" | b"test-data" | b"__fixtures__")
        || is_common_word(folder)
}

/// Names that mean test data only among tests.
fn is_common_word(folder: &[u8]) -> bool {
    matches!(folder, b"fixtures" | b"fixture" | b"data" | b"resources" | b"samples" | b"assets")
}

pub(crate) fn is_helper_word(word: &[u8]) -> bool {
    let word = word.strip_prefix(b"_").unwrap_or(word);
    let word = word.strip_suffix(b"s").unwrap_or(word);
    matches!(word, b"helper" | b"support" | b"common" | b"mock" | b"stub" | b"fixture" | b"setup")
}
