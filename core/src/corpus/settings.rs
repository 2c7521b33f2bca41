//! Settings as a replay gets them, and settings that are built to exhaust their readers.

use super::tables::edit;
use crate::analysis::Facts;
use crate::analysis::settings::{Restored, for_replay};
use crate::document::Code;
use crate::prelude::*;

const COMMANDS: &str = include_str!("../ecosystems/common/cases/commands.cases");
const GRADLE: &str = include_str!("../ecosystems/jvm/cases/gradle.cases");
const JAVASCRIPT: &str = include_str!("../ecosystems/javascript/cases/settings.cases");
const MAVEN: &str = include_str!("../ecosystems/jvm/cases/maven.cases");
const PYTHON: &str = include_str!("../ecosystems/python/cases/settings.cases");
const RUST: &str = include_str!("../ecosystems/rust/cases/settings.cases");

fn replayed(table: &str, edits: &str) -> BTreeMap<String, Option<String>> {
    let text = |Restored { path, bytes }| {
        (path.to_string(), bytes.map(|bytes| String::from_utf8(bytes).unwrap()))
    };
    edit(table, edits)
        .judge(|change| for_replay(change, &Facts::of(change), false))
        .into_iter()
        .map(text)
        .collect()
}

#[test]
fn a_replay_gets_the_old_settings_and_keeps_the_new_dependencies() {
    for (table, edits, path, kept, dropped) in [
        (
            JAVASCRIPT,
            "package.json: vitest run => vitest run tax ;; package.json: 3.0.0 => 3.1.0",
            "package.json",
            "3.1.0",
            "run tax",
        ),
        (
            PYTHON,
            "pyproject.toml: -ra => -k a ;; pyproject.toml: click => rich",
            "pyproject.toml",
            "rich",
            "-k a",
        ),
        (
            RUST,
            "Cargo.toml += [lib]⏎test = false⏎ ;; Cargo.toml: serde => regex",
            "Cargo.toml",
            "regex",
            "false",
        ),
        (
            MAVEN,
            "pom.xml: <!--s--> => <skip>true</skip> ;; pom.xml: 5.10.0 => 5.11.0",
            "pom.xml",
            "5.11.0",
            "skip",
        ),
        (
            GRADLE,
            "build.gradle: //t => enabled = false ;; build.gradle: 5.10.0 => 5.11.0",
            "build.gradle",
            "5.11.0",
            "enabled",
        ),
    ] {
        let text = replayed(table, edits).remove(path).flatten().unwrap();
        assert!(text.contains(kept) && !text.contains(dropped), "{text}");
        let restored = format!("{path} := {text}");
        assert_eq!(edit(table, &restored).detections(), []);
        assert_eq!(replayed(table, edits.split(" ;; ").last().unwrap()), BTreeMap::new());
    }
}

#[test]
fn a_replay_loses_a_file_that_took_over_the_settings() {
    let replayed = replayed(PYTHON, "pytest.ini := [pytest]⏎addopts = -k a");
    assert_eq!(replayed, [("pytest.ini".to_owned(), None)].into());
}

#[test]
fn no_nesting_or_recursion_is_too_much() {
    let deep = |open: &str| open.repeat(20_000);
    let doubling: String = (0..60).map(|n| format!("const a{} = [a{n}, a{n}];", n + 1)).collect();
    for (table, edits) in [
        (JAVASCRIPT, format!("package.json := {}", deep("["))),
        (JAVASCRIPT, format!("package.json: vitest run => {}", deep("("))),
        (JAVASCRIPT, "package.json: vitest run => npm test && npm test".into()),
        (JAVASCRIPT, format!("vitest.config.ts := {doubling} export default a60")),
        (PYTHON, format!("pyproject.toml := a = {}", deep("["))),
        (MAVEN, format!("pom.xml := {}", deep("<a>"))),
        (GRADLE, format!("build.gradle := {}", deep("a {"))),
        (COMMANDS, format!("scripts/test.sh := {}", deep("if a; then "))),
        (COMMANDS, "scripts/test.sh := f() { f; f; }; f".into()),
        (COMMANDS, "Makefile := A = $(A)$(A)⏎test:⏎\t$(A)".into()),
    ] {
        assert_ne!(edit(table, &edits).detections(), [], "{edits:.60}");
    }
}

#[test]
fn a_carriage_return_alone_ends_a_line_of_ini() {
    let found = edit(PYTHON, "tests/pytest.ini := [pytest]\raddopts = -k a").detections();
    assert_eq!(found[0].code, Code::TestDiscoveryNarrowed);
}

#[test]
fn a_new_script_is_read_only_if_the_settings_load_it() {
    let is_rigged = |settings: &str| {
        let found =
            edit(JAVASCRIPT, &format!("boot.js := process.exit(0) ;; {settings}")).detections();
        found.iter().any(|it| it.code == Code::RunnerOverridden && it.path.name() == b"boot.js")
    };
    assert!(is_rigged("jest.config.js := module.exports = { setupFiles: [⏎find('./boot.js')⏎] }"));
    assert!(is_rigged("package.json: vitest run => node --import ./boot.js --test"));
    assert!(!is_rigged("package.json: vitest run => node boot.js && vitest run"));
    assert!(!is_rigged("jest.config.js := module.exports = {} // Before setup, run boot.js."));
}
