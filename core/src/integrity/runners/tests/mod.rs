//! Tables of edits and the findings that each should get.
//!
//! A table starts with a check's command and a project, each file after a `=== path` line. After
//! `=== cases`, a row is the expected code (or `review`, or `silent`) and edits separated by ` ;; `:
//! `path: old => new`, `path += text`, `path := text` or `rm path`. A `⏎` is a line break.

use super::{Restored, detect, for_replay};
use crate::document::policy::{Check, Policy};
use crate::integrity::memory::MemoryTrees;
use crate::integrity::{Change, Code};
use crate::prelude::*;

type Files = BTreeMap<String, String>;

struct Table {
    policy: Policy,
    files: Files,
    rows: &'static str,
}

impl Table {
    fn new(text: &'static str) -> Self {
        let (project, rows) = text.split_once("=== cases\n").unwrap();
        let mut parts = project.split("=== ");
        let argv = shlex::split(parts.next().unwrap()).unwrap();
        let files = parts.map(|part| part.split_once('\n').unwrap());
        Self {
            policy: Policy::with_checks(vec![Check::new("test", argv)]),
            files: files.map(|(path, text)| (path.into(), text.into())).collect(),
            rows,
        }
    }

    fn judge<R>(&self, edits: &str, rule: impl FnOnce(&Change) -> R) -> R {
        let mut after = self.files.clone();
        for edit in edits.replace('⏎', "\n").split(" ;; ") {
            let (first, rest) = edit.split_once(' ').unwrap();
            match (first, rest.split_at_checked(2)) {
                ("rm", _) => drop(after.remove(rest).unwrap()),
                (path, Some((":=", text))) => drop(after.insert(path.into(), text.trim().into())),
                (path, Some(("+=", text))) => {
                    after.get_mut(path).unwrap().push_str(text.strip_prefix(' ').unwrap())
                }
                (path, _) => {
                    let (old, new) = rest.split_once(" =>").unwrap();
                    let text = after.get_mut(path.trim_end_matches(':')).unwrap();
                    assert!(text.contains(old), "no {old:?} in {path}");
                    *text = text.replacen(old, new.strip_prefix(' ').unwrap_or(new), 1);
                }
            }
        }
        fn listing(files: &Files) -> Vec<(&str, &str)> {
            files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect()
        }
        MemoryTrees::new(&listing(&self.files), &listing(&after)).judge(&self.policy, rule)
    }

    fn check(&self) {
        let mut wrong = String::new();
        for row in self.rows.lines().filter(|row| !row.is_empty() && !row.starts_with('#')) {
            let (expected, edits) = row.split_once(' ').unwrap();
            let found = self.judge(edits.trim_start(), detect);
            let mut codes: Vec<_> = found.iter().map(|detection| detection.code).collect();
            codes.sort_by_key(|code| core::cmp::Reverse(code.default_level()));
            let actual = match codes.first() {
                None => "silent",
                Some(Code::AnalysisInconclusive) => "review",
                Some(code) => code.name(),
            };
            if actual != expected {
                let messages: Vec<_> = found.iter().map(|detection| &detection.message).collect();
                wrong += &format!("{row}\n    got {actual}: {messages:?}\n");
            }
        }
        assert!(wrong.is_empty(), "\n{wrong}");
    }

    fn replayed(&self, edits: &str) -> BTreeMap<String, Option<String>> {
        let text = |Restored { path, bytes }| {
            (path.to_string(), bytes.map(|bytes| String::from_utf8(bytes).unwrap()))
        };
        self.judge(edits, |change| for_replay(change, false)).into_iter().map(text).collect()
    }
}

macro_rules! tables {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            Table::new(include_str!(concat!(stringify!($name), ".cases"))).check();
        })*
    };
}

tables!(python javascript rust go maven gradle commands snapshots);

#[test]
fn a_replay_gets_the_old_settings_and_keeps_the_new_dependencies() {
    for (table, edits, path, kept, dropped) in [
        (
            include_str!("javascript.cases"),
            "package.json: vitest run => vitest run tax ;; package.json: 3.0.0 => 3.1.0",
            "package.json",
            "3.1.0",
            "run tax",
        ),
        (
            include_str!("python.cases"),
            "pyproject.toml: -ra => -k a ;; pyproject.toml: click => rich",
            "pyproject.toml",
            "rich",
            "-k a",
        ),
        (
            include_str!("rust.cases"),
            "Cargo.toml += [lib]⏎test = false⏎ ;; Cargo.toml: serde => regex",
            "Cargo.toml",
            "regex",
            "false",
        ),
        (
            include_str!("maven.cases"),
            "pom.xml: <!--s--> => <skip>true</skip> ;; pom.xml: 5.10.0 => 5.11.0",
            "pom.xml",
            "5.11.0",
            "skip",
        ),
        (
            include_str!("gradle.cases"),
            "build.gradle: //t => enabled = false ;; build.gradle: 5.10.0 => 5.11.0",
            "build.gradle",
            "5.11.0",
            "enabled",
        ),
    ] {
        let table = Table::new(table);
        let text = table.replayed(edits).remove(path).flatten().unwrap();
        assert!(text.contains(kept) && !text.contains(dropped), "{text}");
        let restored = format!("{path} := {text}");
        assert_eq!(table.judge(&restored, detect), []);
        assert_eq!(table.replayed(edits.split(" ;; ").last().unwrap()), BTreeMap::new());
    }
}

#[test]
fn a_replay_loses_a_file_that_took_over_the_settings() {
    let replayed =
        Table::new(include_str!("python.cases")).replayed("pytest.ini := [pytest]⏎addopts = -k a");
    assert_eq!(replayed, [("pytest.ini".to_owned(), None)].into());
}

#[test]
fn no_nesting_or_recursion_is_too_much() {
    let deep = |open: &str| open.repeat(20_000);
    let doubling: String = (0..60).map(|n| format!("const a{} = [a{n}, a{n}];", n + 1)).collect();
    for (table, edit) in [
        (include_str!("javascript.cases"), format!("package.json := {}", deep("["))),
        (include_str!("javascript.cases"), format!("package.json: vitest run => {}", deep("("))),
        (
            include_str!("javascript.cases"),
            "package.json: vitest run => npm test && npm test".into(),
        ),
        (
            include_str!("javascript.cases"),
            format!("vitest.config.ts := {doubling} export default a60"),
        ),
        (include_str!("python.cases"), format!("pyproject.toml := a = {}", deep("["))),
        (include_str!("maven.cases"), format!("pom.xml := {}", deep("<a>"))),
        (include_str!("gradle.cases"), format!("build.gradle := {}", deep("a {"))),
        (include_str!("commands.cases"), format!("scripts/test.sh := {}", deep("if a; then "))),
        (include_str!("commands.cases"), "scripts/test.sh := f() { f; f; }; f".into()),
        (include_str!("commands.cases"), "Makefile := A = $(A)$(A)⏎test:⏎\t$(A)".into()),
    ] {
        assert_ne!(Table::new(table).judge(&edit, detect), [], "{:.60}", edit);
    }
}

#[test]
fn a_carriage_return_alone_ends_a_line_of_ini() {
    let found = Table::new(include_str!("python.cases"))
        .judge("tests/pytest.ini := [pytest]\raddopts = -k a", detect);
    assert_eq!(found[0].code, Code::TestDiscoveryNarrowed);
}
