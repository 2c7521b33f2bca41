//! Where each language keeps its tests, their helpers and their snapshots.

use crate::base::path::ProjectPath;
use crate::ecosystems::runner_files::is_runner_file;
use crate::engine::{Name, Role};

/// What the folders above a file say about it.
#[derive(Default)]
struct Place {
    tests: bool,
    /// A folder such as `spec` or `e2e`, which holds tests in some languages only.
    specs: bool,
    helpers: bool,
    data: bool,
    snapshots: bool,
    /// Maven's `src/main`, where a package may be called `test`.
    production: bool,
    /// Below a folder that `go test ./...` passes over.
    hidden_from_go: bool,
}

impl Place {
    fn of(path: &ProjectPath) -> Self {
        let mut place = Self::default();
        let mut folders = path.names();
        folders.next_back();
        let mut parent: &[u8] = b"";
        for folder in folders {
            place.enter(parent, folder);
            parent = folder;
        }
        place
    }

    fn enter(&mut self, parent: &[u8], folder: &[u8]) {
        self.production |= parent == b"src" && folder == b"main" && !self.tests;
        self.hidden_from_go |= matches!(folder, b"testdata" | [b'_' | b'.', ..]);
        self.snapshots |= match folder {
            b"snapshots" | b"snapshot" | b"golden" | b"goldens" => self.tests || self.data,
            _ => folder.ends_with(b"snapshots__") || folder.ends_with(b"-snapshots"),
        };
        self.data |= is_data_folder(folder) && (self.tests || !is_common_word(folder));
        self.helpers |= (self.tests && is_helper_word(folder)) || folder == b"__mocks__";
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

fn is_helper_word(word: &[u8]) -> bool {
    let word = word.strip_prefix(b"_").unwrap_or(word);
    let word = word.strip_suffix(b"s").unwrap_or(word);
    matches!(word, b"helper" | b"support" | b"common" | b"mock" | b"stub" | b"fixture" | b"setup")
}

/// Whether a tool put the file there, in a project that may have no ignore rules.
pub(super) fn is_installed_or_compiled(path: &ProjectPath) -> bool {
    const FOLDERS: &[&str] =
        &["node_modules", "site-packages", "__pycache__", ".pytest_cache", ".venv"];
    path.names().any(|name| FOLDERS.iter().any(|folder| folder.as_bytes() == name))
        || (path.name().ends_with(b".pyc") && !is_runner_file(path, false, false))
}

pub(super) fn role(path: &ProjectPath) -> Role {
    let (name, place) = (Name::of(path), Place::of(path));
    let runner = is_runner_file(path, place.tests, place.data);
    let script = name.is_javascript();
    let among_tests = place.tests || (place.specs && (script || name.extension == "rb"));
    if is_snapshot(name, &place) {
        Role::Snapshot
    } else if runner {
        Role::Runner
    } else if is_test(name, &place) {
        let unseen = place.hidden_from_go || name.whole.starts_with(['_', '.']);
        if name.extension == "go" && unseen { Role::Support } else { Role::Test }
    } else if !place.data && matches!(name.stem, "README" | ".gitkeep" | "") {
        Role::Other
    } else if among_tests || place.data || place.helpers || (script && is_script_helper(name)) {
        Role::Support
    } else if name.is_analysed() {
        Role::Source
    } else {
        Role::Other
    }
}

fn is_snapshot(name: Name, place: &Place) -> bool {
    match name.extension {
        "snap" | "ambr" | "golden" | "snapshot" => true,
        "stderr" | "stdout" => place.tests,
        // Proposals that a failing run leaves behind.
        "new" | "pending-snap" => false,
        _ if name.ends_with_any(&[".approved", ".verified", ".golden"]) => true,
        _ => place.snapshots && !name.is_analysed(),
    }
}

fn is_test(name: Name, place: &Place) -> bool {
    let stem = name.stem;
    match name.extension {
        "py" => {
            stem.starts_with("test_")
                || name.ends_with_any(&["_test", "_tests"])
                || stem == "tests"
                || (place.tests && !place.data && stem.starts_with("test") && stem != "testing")
        }
        "go" => stem.ends_with("_test"),
        "rs" if place.data => false,
        "rs" => {
            let helper = is_helper_word(stem.as_bytes()) || matches!(stem, "util" | "utils");
            stem == "tests"
                || name.ends_with_any(&["_test", "_tests"])
                || (place.tests && !place.helpers && !helper)
        }
        "java" | "kt" | "groovy" | "scala" | "php" | "cs" => {
            let among_tests = place.tests
                && (stem.starts_with("Test")
                    || name.ends_with_any(&["TestCase", "IT", "ITCase", "Spec", "Specs", "Suite"]));
            !place.production && (among_tests || name.ends_with_any(&["Test", "Tests"]))
        }
        "rb" => {
            name.ends_with_any(&["_spec", "_test"])
                || (place.tests && stem.starts_with("test_") && stem != "test_helper")
        }
        _ => name.is_javascript() && is_script_test(name, place),
    }
}

fn is_script_test(name: Name, place: &Place) -> bool {
    const ENDS: &[&str] =
        &[".test", ".spec", ".tests", "-test", "_test", ".test-d", ".cy", ".e2e", ".e2e-spec"];
    // Mocha and `node --test` take every script in a test folder.
    let by_folder = place.tests && !place.data && !place.helpers && !name.stem.ends_with(".d");
    let plain = name.extension.ends_with("js");
    let by_start = plain && (name.stem == "test" || name.stem.starts_with("test-"));
    name.ends_with_any(ENDS)
        || (place.specs && name.ends_with_any(&["Spec", "-spec", "_spec"]))
        || ((by_folder || by_start) && !is_script_helper(name) && !is_helper_name(name))
}

fn is_helper_name(name: Name) -> bool {
    name.stem.starts_with('_')
        || is_helper_word(name.stem.as_bytes())
        || name.ends_with_any(&["helper", "helpers", "Helper", "Helpers", "setup", "Setup"])
        || name.ends_with_any(&[".config", "teardown", "Teardown"])
}

/// Scripts that serve tests wherever they lie.
fn is_script_helper(name: Name) -> bool {
    const STARTS: &[&str] = &[
        "jest.setup",
        "jest-setup",
        "vitest.setup",
        "vitest-setup",
        "setupTests",
        "setup-tests",
        "setup-jest",
        "setupVitest",
        "test-setup",
        "test.setup",
        "test-util",
        "testUtil",
        "test-helper",
        "testHelper",
    ];
    STARTS.iter().any(|start| name.stem.starts_with(start))
}
