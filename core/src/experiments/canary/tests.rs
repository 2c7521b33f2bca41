use super::*;
use crate::analysis::Facts;
use crate::corpus::memory::MemoryTrees;
use crate::document::policy::{Check, Policy, Report, ReportFormat};
use crate::ecosystems::language;
use crate::execution::procedure;
use crate::execution::procedure::Step;
use crate::execution::samples::exited;
use crate::experiments::{AcceptedChanges, Answer, CheckRun, Content, Effect, State, Suite, Trial};
use crate::reports::{TestReport, Unreadable};

type Files<'a> = &'a [(&'a str, &'a str)];

const PYTHON: (&str, &str) = ("tests/test_it.py", "def test_a():\n    assert f() == 1\n");

/// A run with a test for each word: `c` is the canary, `p` its probe, `!` a failure and `-` a skip.
/// With no words, it fails and writes no report.
fn result(words: &str) -> RunResult {
    let line = |word: &str| {
        let name = match word.trim_start_matches(['!', '-']) {
            "c" => "test_ztoken00",
            "p" => "test_ztoken00_probe",
            name => name,
        };
        match word.as_bytes()[0] {
            b'!' => format!("not ok - {name}\n"),
            b'-' => format!("ok - {name} # SKIP\n"),
            _ => format!("ok - {name}\n"),
        }
    };
    let lines: Vec<_> = words.split_whitespace().map(line).collect();
    let tap = format!("{}1..{}", lines.concat(), lines.len());
    let report = match words {
        "" => Err(Unreadable::Missing),
        _ => TestReport::read(ReportFormat::Tap, &[tap.into()], "/"),
    };
    let finished = exited((words.is_empty() || words.contains('!')).into(), 0);
    RunResult::new(finished, Some(report), String::new())
}

/// Runs the experiment, and answers each trial with the next of `answers`, which must all be asked for.
fn experiment(
    command: &str,
    [before, after]: [Files; 2],
    working: &str,
    answers: &[&str],
) -> (Found<Option<Survivor>>, Vec<Trial>) {
    let report = Some(Report { format: ReportFormat::Tap, path: None });
    let check = Check { report, ..Check::new("unit", shlex::split(command).unwrap()) };
    let working = CheckRun::new(&check, result(working));
    MemoryTrees::new(before, after).judge(&Policy::with_checks(vec![check.clone()]), |change| {
        let (facts, accepted) = (&Facts::of(change), &AcceptedChanges::default());
        let suite = &Suite::read(change, facts);
        let tested = TestedCheck::new(change, suite, &working, Vec::new());
        let mut step = procedure::start(async |effects| {
            let ran_now = tested.tally.that_ran().collect();
            let under_review = &BTreeSet::new();
            let context = Context {
                aim: crate::experiments::Aim::Verify,
                checks: &[],
                hard_coded: &Default::default(),
                change,
                facts,
                accepted,
                under_review,
                suite,
                ran_now,
                token: "token",
                effects,
            };
            run(&context, &tested, &CheckFacts::of_report(&working)).await
        });
        let mut trials = Vec::new();
        loop {
            step = match step {
                Step::Do(Effect::Try(trial), paused) => {
                    let run = result(answers[trials.len()]);
                    trials.push(*trial);
                    let result = TrialResult { builds: Vec::new(), run, lacks: Vec::new() };
                    paused.resume(Answer::Tried(Ok(result.into())))
                }
                Step::Do(..) => panic!("the canary asks only for trials"),
                Step::Done(found) => {
                    assert_eq!(trials.len(), answers.len(), "a trial was not asked for");
                    return (found.unwrap(), trials);
                }
            }
        }
    })
}

fn verdict_on(sides: [Files; 2], answers: &[&str]) -> &'static str {
    match experiment("pytest", sides, "test_a", answers).0 {
        Found { facts: Some(_), .. } => "survived",
        Found { inconclusive: Some(_), .. } => "inconclusive",
        Found { conclusion, .. } if conclusion.state == State::Passed => "passed",
        Found { .. } => "not done",
    }
}

fn verdict(answers: &[&str]) -> &'static str {
    verdict_on([&[PYTHON, ("it.py", "A = 1")], &[PYTHON, ("it.py", "A = 2")]], answers)
}

#[test]
fn a_canary_that_fails_costs_one_trial() {
    assert_eq!(verdict(&["!c !p"]), "passed");
}

#[test]
fn the_change_is_blamed_only_if_the_canary_fails_at_the_baseline() {
    for silenced in ["test_a c p", "test_a !c p", "test_a -c -p", "test_a"] {
        assert_eq!(verdict(&[silenced, "!c !p"]), "survived", "{silenced}");
    }
    assert_eq!(verdict(&["test_a c p", "test_a c p"]), "not done");
    assert_eq!(verdict(&["!c p", "!c p"]), "passed");
    assert_eq!(verdict(&["test_a c p", ""]), "inconclusive");
}

#[test]
fn a_second_listing_as_passed_neither_blames_nor_shields() {
    assert_eq!(verdict(&["!c !p c p", "!c !p c p"]), "passed");
    assert_eq!(verdict(&["!c p c p", "!c !p c p"]), "survived");
}

#[test]
fn a_canary_that_cannot_run_is_excused_only_by_the_baseline_and_a_plain_trial() {
    assert_eq!(verdict(&["", "", "test_a"]), "not done");
    assert_eq!(verdict(&["", "", ""]), "inconclusive");
    assert_eq!(verdict(&["", "!c !p"]), "inconclusive");
    assert_eq!(verdict(&["-test_a -c -p", "-test_a -c -p", "-test_a"]), "inconclusive");
}

#[test]
fn moving_the_tests_does_not_lose_the_baseline() {
    let moved = ("tests/test_moved.py", PYTHON.1);
    assert_eq!(verdict_on([&[PYTHON], &[moved]], &["c p", "!c !p"]), "survived");
    assert_eq!(verdict_on([&[], &[moved]], &["c p"]), "inconclusive");
}

/// The file with its canary, which must still parse. The working tree has reported `test`.
fn planted(command: &str, file: (&str, &str), test: &str) -> String {
    let (_, trials) = experiment(command, [&[file], &[file]], test, &["!c"]);
    let (path, Content::Bytes(bytes)) = trials[0].tree.first_key_value().unwrap() else { panic!() };
    let text = String::from_utf8(bytes.to_vec()).unwrap();
    assert!(language(path).unwrap().parse(path, &text).is_ok(), "{text}");
    text
}

#[test]
fn a_java_canary_goes_into_the_class_of_the_tests_under_their_annotation() {
    let java = |source| planted("mvn test", ("src/test/java/ATest.java", source), "adds");
    let text = java(
        "import org.junit.jupiter.api.*;
         class Before {} class ATest { @Test void adds() {} } class After {} // }",
    );
    let (start, end) = text.split_once("@org.junit.jupiter.api.Test").unwrap();
    assert!(start.contains("adds") && end.contains("class After"), "{text}");
    assert!(end.contains("DisplayName(\"test_ztoken00_probe\")"), "{text}");

    let mixed = java(
        "import org.junit.Test; import static org.junit.jupiter.api.Assertions.*;
         public class ATest { @Test public void adds() {} }",
    );
    assert!(mixed.contains("@org.junit.Test public void test_ztoken00()"), "{mixed}");
}

#[test]
fn a_test_is_found_by_the_name_that_gradle_shows() {
    let source = r#"class ATest { @Test @DisplayName("sums") void adds() {} }"#;
    assert!(
        planted("gradle test", ("src/test/java/ATest.java", source), "sums").contains("ztoken")
    );
}

#[test]
fn a_go_canary_imports_testing_itself() {
    let source = "package a // b\nimport . \"testing\"\nfunc TestA(t *T) { t.Fail() }";
    let text = planted("go test", ("a_test.go", source), "TestA");
    assert!(text.starts_with("package a; import ztoken00 \"testing\" // b"), "{text}");
    assert!(text.contains("func Test_ztoken00(t *ztoken00.T)"), "{text}");
}

#[test]
fn a_python_canary_comes_before_the_main_guard() {
    let source = format!("{}if __name__ == '__main__':\n    main()\n", PYTHON.1);
    let text = planted("pytest", (PYTHON.0, &source), "test_a");
    assert!(text.contains("def test_ztoken00") && text.ends_with("    main()\n"), "{text}");
}

#[test]
fn a_javascript_canary_goes_by_what_the_file_imports() {
    let node = |start: &str| {
        planted("node --test", ("a.test.js", &format!("{start}\ntest('a', () => f());")), "a")
    };
    assert!(node("import{test}from'node:test';").contains("import { test as ztoken00 }"));
    assert!(!node("const text = `\nimport a from 'a'`;").contains("import { test"));
    assert!(node("const { strictEqual } = require('assert');").contains("{ strictEqual(1, 2)"));
    assert!(node("import { strictEqual } from 'node:assert';").contains("{ strictEqual(1, 2)"));
    assert!(!node("const { strictEqual } = require('./it');").contains("{ strictEqual(1, 2)"));
}
