//! What part a file plays, told from its path.
//!
//! Every file of a project is asked about, also inside a hook, so the defaults are plain
//! comparisons that allocate nothing.

mod installed;
mod unanalysed;

pub use self::installed::is_dependency_or_cache_folder;
pub(crate) use self::unanalysed::{Notation, is_program, is_project_paper, notation};
use super::REGISTRY;
use super::runner_files::is_runner_file;
use crate::base::path::ProjectPath;
use crate::engine::layout::Folders;
use crate::engine::settings::listed;
use crate::engine::{Name, Role};
use crate::prelude::*;

/// `None` for a file that a tool put there.
pub(super) fn usual_role(path: &ProjectPath) -> Option<Role> {
    if installed::is_installed_or_compiled(path) {
        return None;
    }
    let (name, folders) = (Name::of(path), Folders::of(path));
    let language = REGISTRY.language(name);
    let by_language = language
        .map_or_else(|| unanalysed::role(name, &folders), |it| it.role(path, name, &folders));
    Some(match by_language {
        _ if is_snapshot(name, &folders, language.is_some()) => Role::Snapshot,
        _ if is_runner_file(path, folders.tests, folders.data) => Role::Runner,
        Some(role) => role,
        None if !folders.data && matches!(name.stem, "README" | ".gitkeep" | "") => Role::Other,
        None if folders.tests || folders.data || folders.helpers => Role::Support,
        None if language.is_some() => Role::Source,
        None => Role::Other,
    })
}

/// Whether a folder holds samples or other people's code, whose tests are not the project's.
pub(crate) fn is_sample(folder: &ProjectPath) -> bool {
    const NAMES: &str = "example examples sample samples demo demos template templates doc docs \
        fixtures testdata playground bench benches benchmark benchmarks fuzz vendor \
        vendored third_party third-party thirdparty 3rdparty external extern deps node_modules";
    // Below `src`, these are the names of packages, as in `com/example`.
    let mut outer = folder.names().take_while(|name| *name != b"src");
    let is_aside = |name: &[u8]| {
        let name = String::from_utf8_lossy(name);
        listed(NAMES, name.trim_matches('_')) || name.starts_with(['.', '{'])
    };
    Folders::of(&folder.join("file")).data || outer.any(is_aside)
}

/// Whether a test's text loads a library that drives a browser.
pub(crate) fn drives_browser(text: &str) -> bool {
    let loads = |line: &&str| ["import", "require", "from "].iter().any(|it| line.contains(it));
    let names = ["puppeteer", "playwright", "selenium", "webdriver"];
    text.lines().filter(loads).any(|line| names.iter().any(|name| line.contains(name)))
}

fn is_snapshot(name: Name, folders: &Folders, is_code: bool) -> bool {
    match name.extension {
        "snap" | "ambr" | "golden" | "snapshot" => true,
        "stderr" | "stdout" => folders.tests,
        // Proposals that a failing run leaves behind.
        "new" | "pending-snap" => false,
        _ if name.ends_with_any(&[".approved", ".verified", ".golden"]) => true,
        _ => folders.snapshots && !is_code,
    }
}

#[cfg(test)]
mod tests {
    use crate::document::globs::Globs;
    use crate::document::policy::Integrity;
    use crate::engine::{Layout, Role};
    use crate::prelude::*;

    fn assert_roles(layout: &Layout, role: Role, paths: &str) {
        for path in paths.split_whitespace() {
            assert_eq!(layout.role(&path.parse().unwrap()), role, "{path}");
        }
    }

    #[test]
    fn knows_the_usual_layouts() {
        let layout = crate::ecosystems::layout(&Integrity::default());
        let tests =
            "test_a.py pkg/a_test.py app/tests.py tests/testparse.py a/b.test.tsx a.spec.mjs
            src/__tests__/a.js test/app.use.js test.js e2e/a.cy.ts spec/aSpec.js a.test-d.ts
            tests/cli.rs crates/a/tests/it/b.rs src/parser/tests.rs a/b_test.go
            m/src/test/java/a/PayTest.java src/test/java/TestPay.java src/it/java/PayIT.java
            src/commonTest/kotlin/PaySpec.kt spec/a_spec.rb test/test_a.rb tests/Unit/ATest.php
            App.Tests/PayTests.cs src/pay_test.cc tests/test_pay.c test/pay_test.exs t/pay.t
            Tests/AppTests/PayTests.swift spec/pay_spec.lua test/pay.bats test/spec_pay.rb";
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
            src/main/java/a/test/TestRunner.java src/Latest.java src/spec/a.py src/snapshots/a.rs
            app/models/ab_test.rb lib/test_mode.rb";
        assert_roles(&layout, Role::Source, sources);
        assert_roles(&layout, Role::Other, "README.md tests/README.md lib/a.php a.snap.new");
        assert_roles(&layout, Role::Other, "node_modules/a/package.json tests/__pycache__/a.pyc");
    }

    #[test]
    fn the_policy_replaces_the_defaults() {
        let globs = |pattern: &str| Globs::new(vec![pattern.to_owned()]).ok();
        let (tests, snapshots) = (globs("checks"), globs("**/*.out"));
        let layout =
            crate::ecosystems::layout(&Integrity { tests, snapshots, ..Integrity::default() });
        assert_roles(&layout, Role::Test, "checks/a.py");
        assert_roles(&layout, Role::Snapshot, "checks/a.out");
        assert_roles(&layout, Role::Runner, "checks/conftest.py");
        assert_roles(&layout, Role::Other, "tests/test_a.py a.snap");
    }
}
