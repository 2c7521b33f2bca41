//! What part a file plays, told from its path.
//!
//! Every file of a project is asked about, also inside a hook, so the defaults are plain
//! comparisons that allocate nothing.

mod conventions;

use crate::base::path::ProjectPath;
use crate::document::globs::Globs;
use crate::document::policy::Integrity;
use crate::engine::Role;

/// Tells the role of any path, by the policy's patterns or else the usual conventions.
#[derive(Debug, Clone)]
pub struct Layout {
    tests: Option<Globs>,
    snapshots: Option<Globs>,
}

impl Layout {
    pub fn new(integrity: &Integrity) -> Self {
        Self { tests: integrity.tests.clone(), snapshots: integrity.snapshots.clone() }
    }

    pub fn role(&self, path: &ProjectPath) -> Role {
        if conventions::is_installed_or_compiled(path) {
            return Role::Other;
        }
        let usual = conventions::role(path);
        let is = |role, patterns: &Option<Globs>| {
            patterns.as_ref().map_or(usual == role, |patterns| patterns.matches(path))
        };
        match usual {
            Role::Runner => Role::Runner,
            _ if is(Role::Snapshot, &self.snapshots) => Role::Snapshot,
            _ if is(Role::Test, &self.tests) => Role::Test,
            Role::Test | Role::Snapshot => Role::Other,
            Role::Support | Role::Source | Role::Other => usual,
        }
    }
}

/// Whether a folder of this name, when git ignores it, holds only dependencies, caches or output.
pub fn is_dependency_or_cache_folder(name: &[u8]) -> bool {
    const NAMES: &[&str] = &[
        // Installed dependencies.
        "node_modules",
        "bower_components",
        "jspm_packages",
        ".yarn",
        ".pnpm-store",
        ".npm",
        "vendor",
        ".bundle",
        "site-packages",
        "dist-packages",
        "__pypackages__",
        ".eggs",
        "env",
        ".env",
        ".conda",
        ".pixi",
        ".direnv",
        ".devenv",
        ".tox",
        ".nox",
        ".m2",
        ".nuget",
        "Pods",
        // Build output.
        "target",
        "build",
        "_build",
        ".build",
        "dist",
        "out",
        "obj",
        ".output",
        ".next",
        ".nuxt",
        ".svelte-kit",
        ".angular",
        ".docusaurus",
        ".vercel",
        ".netlify",
        ".serverless",
        ".wrangler",
        "storybook-static",
        "cdk.out",
        "coverage",
        "htmlcov",
        ".nyc_output",
        "test-results",
        "playwright-report",
        "TestResults",
        // Caches, and the state of other tools.
        "__pycache__",
        ".hypothesis",
        ".gradle",
        ".kotlin",
        ".turbo",
        ".nx",
        ".vite",
        ".terraform",
        ".stryker-tmp",
        "mutants.out",
        ".idea",
        ".vs",
        ".vscode-test",
        ".history",
        ".git",
        ".hg",
        ".jj",
        ".svn",
        ".worktrees",
        "worktrees",
    ];
    const STARTS: &[&str] = &[".venv", "venv", "bazel-", "cmake-build-"];
    NAMES.iter().any(|known| known.as_bytes() == name)
        || STARTS.iter().any(|start| name.starts_with(start.as_bytes()))
        || name.ends_with(b".egg-info")
        || (name.starts_with(b".") && name.ends_with(b"cache"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;

    fn assert_roles(layout: &Layout, role: Role, paths: &str) {
        for path in paths.split_whitespace() {
            assert_eq!(layout.role(&path.parse().unwrap()), role, "{path}");
        }
    }

    #[test]
    fn knows_the_usual_layouts() {
        let layout = Layout::new(&Integrity::default());
        let tests =
            "test_a.py pkg/a_test.py app/tests.py tests/testparse.py a/b.test.tsx a.spec.mjs
            src/__tests__/a.js test/app.use.js test.js e2e/a.cy.ts spec/aSpec.js a.test-d.ts
            tests/cli.rs crates/a/tests/it/b.rs src/parser/tests.rs a/b_test.go
            m/src/test/java/a/PayTest.java src/test/java/TestPay.java src/it/java/PayIT.java
            src/commonTest/kotlin/PaySpec.kt spec/a_spec.rb test/test_a.rb tests/Unit/ATest.php
            App.Tests/PayTests.cs";
        assert_roles(&layout, Role::Test, tests);
        let support = "tests/helpers.py tests/data/a.json test/helpers.js test/fixtures/a.js
            tests/fixtures/a/package.json src/__mocks__/fs.js jest.setup.ts src/setupTests.js
            src/test-utils.tsx tests/common/mod.rs tests/fixtures/a.rs a/testdata/go.mod
            a/testdata/b_test.go _a_test.go src/test/java/PayAssertions.java test/test_helper.rb
            src/test/resources/a.csv spec/spec_helper.rb App.Tests/Builder.cs";
        assert_roles(&layout, Role::Support, support);
        let snapshots = "a/__snapshots__/b.test.js.snap src/snapshots/a__b.snap a/testdata/b.golden
            tests/__snapshots__/test_a.ambr tests/ui/bad.stderr a.spec.ts-snapshots/b.png
            test/a.test.js.snapshot A.Tests/B.verified.txt tests/golden/a.txt";
        assert_roles(&layout, Role::Snapshot, snapshots);
        let runners = "tests/conftest.py pytest.ini a/pyproject.toml pytest.py pytest/__main__.py
            a/package.json jest.config.cjs vitest.unit.config.mts test/jest-e2e.json .mocharc.yml
            Cargo.toml .cargo/config.toml go.mod a/pom.xml build.gradle.kts .mvn/maven.config
            src/test/resources/junit-platform.properties Makefile .github/workflows/ci.yml
            scripts/test.sh .rspec phpunit.xml.dist";
        assert_roles(&layout, Role::Runner, runners);
        let sources = "src/a.py src/werkzeug/test.py src/contest.py src/latest.ts src/lib.rs a.go
            src/main/java/a/test/TestRunner.java src/Latest.java src/spec/a.py src/snapshots/a.rs";
        assert_roles(&layout, Role::Source, sources);
        assert_roles(&layout, Role::Other, "README.md tests/README.md lib/a.rb a.snap.new");
        assert_roles(&layout, Role::Other, "node_modules/a/package.json tests/__pycache__/a.pyc");
    }

    #[test]
    fn the_policy_replaces_the_defaults() {
        let globs = |pattern: &str| Globs::new(vec![pattern.to_owned()]).ok();
        let (tests, snapshots) = (globs("checks"), globs("**/*.out"));
        let layout = Layout::new(&Integrity { tests, snapshots, ..Integrity::default() });
        assert_roles(&layout, Role::Test, "checks/a.py");
        assert_roles(&layout, Role::Snapshot, "checks/a.out");
        assert_roles(&layout, Role::Runner, "checks/conftest.py");
        assert_roles(&layout, Role::Other, "tests/test_a.py a.snap");
    }
}
