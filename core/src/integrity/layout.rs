//! What part a file plays, told from its path.

use crate::document::globs::Globs;
use crate::document::policy::Integrity;
use crate::path::ProjectPath;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Named so that a runner collects tests from it.
    Test,
    /// A helper, fixture or data file of the tests.
    Support,
    Snapshot,
    /// Decides what runs and how: configuration, manifests, `conftest.py`, workflows.
    Runner,
    /// Production code, which may hold inline tests, doctests and coverage exclusions.
    Source,
    Other,
}

/// Tells the role of any path, by the policy's patterns or else the usual conventions.
#[derive(Debug, Clone)]
pub struct Layout {
    tests: Option<Globs>,
}

impl Layout {
    pub fn new(integrity: &Integrity) -> Self {
        Self { tests: integrity.tests.clone() }
    }

    pub fn role(&self, path: &ProjectPath) -> Role {
        let text = path.text();
        let name = text.rsplit('/').next().unwrap_or_default();
        let runner = ["conftest.py", "pytest.ini", "package.json", "Cargo.toml", "pom.xml"];
        let code =
            [".py", ".js", ".ts", ".rs", ".go", ".java"].iter().any(|end| name.ends_with(end));
        let in_tests = path.names().any(|name| name == b"test" || name == b"tests");
        let named = name.starts_with("test_")
            || ["_test.", ".test.", "Test."].iter().any(|part| name.contains(part))
            || (in_tests && name.ends_with(".rs"));
        match () {
            () if runner.contains(&name) => Role::Runner,
            () if name.ends_with(".snap") => Role::Snapshot,
            () if self.tests.as_ref().map_or(code && named, |tests| tests.matches(path)) => {
                Role::Test
            }
            () if in_tests => Role::Support,
            () if code => Role::Source,
            () => Role::Other,
        }
    }
}

/// Whether a folder of this name, when git ignores it, holds only dependencies, caches or output.
pub fn is_dependency_or_cache_folder(name: &[u8]) -> bool {
    [&b"node_modules"[..], b".venv", b"target", b"__pycache__"].contains(&name)
}
