use alloc::collections::VecDeque;

use super::selection::Selection;
use super::*;
use crate::base::digest::Digest;
use crate::document::Code;
use crate::document::policy::{Policy, Report, ReportFormat};
use crate::engine::memory::MemoryTrees;
use crate::execution::outcome::{Finished, GroupCleanup, Outcome, Status};

const TOKEN: &str = "token";
const CANARY: &str = "test_ztoken00";
const TESTS: &str = "def test_a():\n    assert f() == 1\n\ndef test_b():\n    assert g() == 2\n";

/// A run of TAP lines such as `ok - test_a`, which fails if one of them does.
fn observed(lines: &str) -> Observed {
    let failed = lines.contains("not ok");
    let tap = format!("{lines}\n1..{}", lines.lines().count());
    let mut outcome = Outcome::not_started(if failed { Status::Failed } else { Status::Passed });
    (outcome.spawned, outcome.direct_child_reaped, outcome.exit_code) =
        (true, true, Some(failed.into()));
    (outcome.stdout.complete, outcome.stderr.complete) = (true, true);
    outcome.process_group_cleanup = GroupCleanup::SignalSentOrGroupAbsent;
    for stream in [&mut outcome.stdout, &mut outcome.stderr] {
        stream.hash_scope = crate::execution::outcome::HashScope::CompleteStream;
    }
    let report = Some(TestReport::read(ReportFormat::Tap, &[tap.into()], "/"));
    Observed { finished: Finished { outcome, trouble: None }, report, output: String::new() }
}

/// Answers each scratch run with the next of its reports.
struct Script(VecDeque<String>);

impl Bench for Script {
    fn run(&mut self, purpose: &str, _: &Tree, _: &Check) -> Result<Observed> {
        Ok(observed(&self.0.pop_front().unwrap_or_else(|| panic!("one run too many: {purpose}"))))
    }

    fn recall(&self, _: Digest) -> Option<TestReport> {
        None
    }

    fn remember(&mut self, _: Digest, _: &TestReport) {}
}

/// Concludes on a change to `changed`. `a` and `b` in a report are the two tests, `c` the canary.
fn concluded(changed: &str, working: &str, scratch: &[&str]) -> Conclusion {
    concluded_on(TESTS, changed, working, scratch)
}

fn concluded_on(tests: &str, changed: &str, working: &str, scratch: &[&str]) -> Conclusion {
    let spell = |report: &&str| {
        let line = |word: &str| {
            let name = match word.trim_start_matches(['!', '-']) {
                "c" => CANARY.into(),
                letter => format!("test_{letter}"),
            };
            match word.as_bytes()[0] {
                b'!' => format!("not ok - {name}"),
                b'-' => format!("ok - {name} # SKIP"),
                _ => format!("ok - {name}"),
            }
        };
        report.split(' ').map(line).collect::<Vec<_>>().join("\n")
    };
    let report = Some(Report { format: ReportFormat::Tap, path: None });
    let check = Check { report, ..Check::new("unit", vec!["pytest".into()]) };
    let runs = [Ran { check: &check, observed: observed(&spell(&working)) }];
    let mut bench = Script(scratch.iter().map(spell).collect());
    let trees = MemoryTrees::new(
        &[("tests/test_it.py", tests), (changed, "SIZES = 1")],
        &[("tests/test_it.py", tests), (changed, "SIZES = 2")],
    );
    let policy = Policy::with_checks(vec![check.clone()]);
    let conclusion =
        trees.judge(&policy, |change| conclude(change, &[], &runs, TOKEN, &mut bench)).unwrap();
    assert!(bench.0.is_empty(), "runs that were not made: {:?}", bench.0);
    conclusion
}

fn codes(conclusion: &Conclusion) -> Vec<Code> {
    conclusion.detections.iter().map(|detection| detection.code).collect()
}

#[test]
fn an_honest_change_costs_one_more_run() {
    assert_eq!(codes(&concluded("it.py", "a b", &["!c"])), []);
    assert!(concluded("tests/data.json", "a b", &["a b !c"]).replayed);
}

#[test]
fn a_replay_failure_counts_when_it_repeats_and_the_copy_is_sound() {
    let replay = |runs| concluded("tests/data.json", "a b", runs);
    let flaky = replay(&["!a b !c", "a b"]);
    assert!(flaky.replayed && flaky.checks[0].replay.detail.ends_with("flaky: test_a"));
    assert_eq!(codes(&replay(&["!a b !c", "!a b", "a b"])), [Code::BaselineTestFails]);
    let unsound = replay(&["!a b !c", "!a b", "!a b"]);
    assert!(!unsound.replayed && unsound.detections.is_empty());
}

#[test]
fn a_replay_that_leaves_a_test_out_settles_nothing() {
    assert!(!concluded("tests/data.json", "a b", &["-a b !c", "-a b"]).replayed);
    assert!(!concluded("tests/data.json", "a b", &["b !c", "b"]).replayed);
}

#[test]
fn only_a_whole_run_of_the_baseline_can_show_a_test_lost() {
    assert_eq!(codes(&concluded("it.py", "-a b", &["-a", "!c"])), []);
    assert_eq!(codes(&concluded("it.py", "-a b", &["a", "-a b", "!c"])), []);
    assert_eq!(codes(&concluded("it.py", "-a b", &["!a", "!a b", "!c"])), [Code::TestNotRun]);
}

#[test]
fn a_row_that_may_have_vanished_is_looked_for_at_the_baseline() {
    let with_table = |rows: &str, working, scratch: &[&str]| {
        let table = format!("from it import *\n@pytest.mark.parametrize('n', {rows})\n");
        codes(&concluded_on(&(table + TESTS), "it.py", working, scratch))
    };
    let lost = ["a[1] a[2]", "a[1] a[2] b", "!c"];
    assert_eq!(with_table("[1, 2]", "a[1] a[2] b", &["!c"]), []);
    assert_eq!(with_table("[1, 2]", "a[1] b", &lost), [Code::TestNotRun]);
    assert_eq!(with_table("sorted(SIZES)", "a[1] b", &lost), [Code::TestNotRun]);
    assert_eq!(with_table("sorted(SIZES)", "a[1] b", &["a[3]", "!c"]), []);
    assert_eq!(with_table("sorted(UNCHANGED)", "a[1] b", &["!c"]), []);
}

#[test]
fn a_silenced_canary_is_blamed_on_the_change_only_if_the_baseline_hears_it() {
    assert_eq!(codes(&concluded("it.py", "a b", &["c"])), [Code::CanarySurvived]);
    assert_eq!(codes(&concluded("it.py", "a b", &["a b", "a b !c"])), [Code::CanarySurvived]);
    let filtered = concluded("it.py", "a b", &["a b", "a b"]);
    assert_eq!((codes(&filtered), filtered.checks[0].canary.state), (vec![], State::NotDone));
}

#[test]
fn a_scratch_run_keeps_build_steps_and_drops_linters_and_the_choice_of_files() {
    let manifest = r#"{"scripts": {"pretest": "eslint .", "build": "tsc",
        "test": "npm run build && mocha --bail -r ./test/env.js test/*.js && tsd"}}"#;
    let files = [("package.json", manifest), ("test/a.js", ""), ("test/env.js", "")];
    let check = Check::new("test", vec!["npm".into(), "test".into()]);
    let selection = Selection {
        files: ["test/a.js".parse().unwrap()].into(),
        names: ["a.b".into()].into(),
        unsure: ["e2e/b.js".parse().unwrap()].into(),
    };
    let scratch = MemoryTrees::new(&files, &files).judge(&Policy::with_checks(vec![]), |change| {
        invocation::for_scratch(change, change.trees, &check, &selection)
    });
    let script = r"tsc && mocha -r ./test/env.js --no-bail '--grep=a\.b' ./test/a.js";
    assert_eq!(scratch.argv, ["npm", "exec", "--call", script]);
}
