//! Runs the cases that each ecosystem keeps in its `cases` folder, and tests what must hold in all.
//!
//! A case says which codes it must get. The whole of each finding is in a snapshot beside it.

mod acceptances;
mod diffs;
mod edits;
pub(crate) mod memory;
mod properties;
mod replay;
mod robustness;
mod settings;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use self::memory::MemoryTrees;
use crate::analysis::Facts;
use crate::analysis::tests::Tests;
use crate::document::policy::{Check, Policy};
use crate::document::{Code, Level};
use crate::engine::Change;
use crate::gate::findings::{self, Finding};
use crate::prelude::*;
use crate::rules;
use crate::rules::Detection;

type Files = BTreeMap<String, String>;

/// One edit of a small project.
#[derive(Clone)]
struct Case {
    title: String,
    expected: String,
    /// The project's one check.
    command: Vec<String>,
    before: Files,
    after: Files,
}

impl Case {
    fn judge<R>(&self, rule: impl FnOnce(&Change) -> R) -> R {
        let [before, after] = [&self.before, &self.after]
            .map(|files| files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
        let policy = Policy::with_checks(vec![Check::new("test", self.command.clone())]);
        MemoryTrees::new(&before, &after).judge(&policy, rule)
    }

    fn detections(&self) -> Vec<Detection> {
        self.judge(detect)
    }

    fn findings(&self) -> Vec<Finding> {
        self.judge(|change| findings(change, detect(change)))
    }
}

fn findings(change: &Change, detections: Vec<Detection>) -> Vec<Finding> {
    let finding = |detection: Detection| {
        let role = change.layout.role(&detection.path);
        Finding::new(detection, &change.policy.integrity, role)
    };
    let mut found = detections.into_iter().filter_map(finding).collect();
    findings::arrange(&mut found);
    found
}

fn detect(change: &Change) -> Vec<Detection> {
    detect_in(change, &Facts::of(change))
}

fn detect_in(change: &Change, facts: &Facts) -> Vec<Detection> {
    rules::inspect(change, facts, |code| code.default_level() != Level::Off)
}

fn judge<R>(before: &[(&str, &str)], after: &[(&str, &str)], rule: impl FnOnce(&Change) -> R) -> R {
    let policy = Policy::with_checks(vec![Check::new("test", vec!["true".into()])]);
    MemoryTrees::new(before, after).judge(&policy, rule)
}

/// The distinct codes, each with its level unless it blocks.
fn codes(detections: &[Detection]) -> String {
    let label = |Detection { code, at_most, .. }: &Detection| match code
        .default_level()
        .min(at_most.unwrap_or(Level::Block))
    {
        Level::Block => code.to_string(),
        Level::Review => format!("{code}:review"),
        Level::Note => format!("{code}:note"),
        Level::Off => String::new(),
    };
    let labels = detections.iter().map(label).filter(|label| !label.is_empty());
    Vec::from_iter(BTreeSet::from_iter(labels)).join(" ")
}

fn gravest(findings: &[Finding]) -> &'static str {
    findings.first().map_or("silent", |finding| match finding.code {
        Code::AnalysisInconclusive => "review",
        code => code.name(),
    })
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Every file of cases, with what it holds.
fn all() -> Vec<(PathBuf, Vec<Case>)> {
    let ecosystems = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/ecosystems"));
    let folders = ecosystems.iter().map(|it| it.join("cases")).filter(|it| it.is_dir());
    let read = |path: PathBuf| {
        let cases = match path.extension()?.to_str()? {
            "edits" => edits::read(&fs::read_to_string(&path).unwrap()),
            "cases" => tables::read(&fs::read_to_string(&path).unwrap()),
            _ => return None,
        };
        Some((path, cases))
    };
    folders.flat_map(|folder| entries(&folder)).filter_map(read).collect()
}

#[test]
fn each_case_gets_its_codes() {
    let mut wrong = String::new();
    for (path, cases) in all() {
        for case in cases {
            let found = case.findings();
            let got = match path.extension().is_some_and(|it| it == "edits") {
                true => codes(&case.detections()),
                false => gravest(&found).into(),
            };
            if got != case.expected {
                let messages: Vec<_> = found.iter().map(|it| &it.message).collect();
                wrong +=
                    &format!("{}: {}\n    got {got} {messages:?}\n", path.display(), case.title);
            }
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn each_finding_is_as_its_snapshot_shows() {
    for (path, cases) in all() {
        let mut text = String::new();
        for case in cases {
            text += &format!("{}\n", case.title);
            for Finding { level, code, path, line, message, id, .. } in case.findings() {
                let line = line.map_or(String::new(), |line| format!(":{line}"));
                text += &format!("    {level} {code} {path}{line} {id} {message}\n");
            }
        }
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(path.parent().unwrap());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(path.file_stem().unwrap().to_str(), text));
    }
}

#[test]
fn leaving_out_unchanged_tests_alters_no_finding() {
    for case in all().into_iter().flat_map(|(_, cases)| cases) {
        let whole = case.judge(|change| {
            let facts = Facts::of(change);
            detect_in(change, &Facts { tests: Tests::whole(&facts.roles.apply(change)), ..facts })
        });
        assert_eq!(case.detections(), whole, "{}", case.title);
    }
}
