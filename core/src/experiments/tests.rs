use super::*;
use crate::corpus::memory::MemoryTrees;
use crate::document::policy::{Policy, Report, ReportFormat};
use crate::engine::runner::Selection;
use crate::execution::samples::exited;
use crate::reports::TestReport;

const TOKEN: &str = "token";
const CANARY: &str = "test_ztoken00";
const TESTS: &str = "def test_a():\n    assert f() == 1\n\ndef test_b():\n    assert g() == 2\n";

/// A run of TAP lines such as `ok - test_a`, which fails if one of them does.
fn result(lines: &str) -> RunResult {
    let tap = format!("{lines}\n1..{}", lines.lines().count());
    let report = Some(TestReport::read(ReportFormat::Tap, &[tap.into()], "/"));
    RunResult {
        finished: exited(lines.contains("not ok").into(), 0),
        report,
        output: String::new(),
    }
}

/// Answers each trial with the next of `reports`, all of which must be asked for.
fn answered<T>(mut step: Step<Effect, T>, mut reports: impl Iterator<Item = String>) -> T {
    loop {
        step = match step {
            Step::Do(Effect::Try(trial), paused) => {
                let report = reports.next().unwrap_or_else(|| panic!("one too many: {trial:?}"));
                paused.resume(Answer::Tried(Ok(TrialResult {
                    builds: Vec::new(),
                    run: result(&report),
                    lacks: Vec::new(),
                }
                .into())))
            }
            Step::Do(Effect::Recall(_), paused) => paused.resume(Answer::Recalled(None)),
            Step::Do(Effect::Remember(..), paused) => paused.resume(Answer::Remembered),
            Step::Done(facts) => {
                assert_eq!(reports.next(), None, "a trial was not asked for");
                return facts.unwrap();
            }
        };
    }
}

struct Shown {
    summary: CheckSummary,
    replayed: bool,
    /// The experiments whose facts speak against the change.
    objections: Vec<&'static str>,
}

/// Runs the experiments on a change to `changed`. `a` and `b` in a report are the two tests, `c` the canary.
fn shown(changed: &str, working: &str, scratch: &[&str]) -> Shown {
    shown_on(TESTS, changed, working, scratch)
}

fn shown_on(tests: &str, changed: &str, working: &str, scratch: &[&str]) -> Shown {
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
    let runs = [CheckRun { check: &check, result: result(&spell(&working)) }];
    let trees = MemoryTrees::new(
        &[("tests/test_it.py", tests), (changed, "SIZES = 1")],
        &[("tests/test_it.py", tests), (changed, "SIZES = 2")],
    );
    let RunFacts { checks, replayed } =
        trees.judge(&Policy::with_checks(vec![check.clone()]), |change| {
            let (facts, accepted) = (Facts::of(change), AcceptedChanges::default());
            answered(run(change, &facts, &accepted, &runs, TOKEN), scratch.iter().map(spell))
        });
    let CheckFacts { summary, census, replay, canary, .. } = &checks[0];
    let objections = [
        (!census.is_empty()).then_some("census"),
        (!replay.failures.is_empty()).then_some("replay"),
        canary.as_ref().map(|_| "canary"),
    ];
    Shown {
        summary: summary.clone(),
        replayed,
        objections: objections.into_iter().flatten().collect(),
    }
}

const NONE: [&str; 0] = [];

#[test]
fn an_honest_change_costs_one_more_run() {
    assert_eq!(shown("it.py", "a b", &["!c"]).objections, NONE);
    assert!(shown("tests/data.json", "a b", &["a b !c"]).replayed);
}

#[test]
fn a_replay_failure_counts_when_it_repeats_and_the_copy_is_sound() {
    let replay = |runs| shown("tests/data.json", "a b", runs);
    let flaky = replay(&["!a b !c", "a b"]);
    assert!(flaky.replayed && flaky.summary.replay.detail.ends_with("flaky: test_a"));
    assert_eq!(replay(&["!a b !c", "!a b", "a b"]).objections, ["replay"]);
    let unsound = replay(&["!a b !c", "!a b", "!a b"]);
    assert!(!unsound.replayed && unsound.objections.is_empty());
}

#[test]
fn a_replay_that_leaves_a_test_out_settles_nothing() {
    assert!(!shown("tests/data.json", "a b", &["-a b !c", "-a b"]).replayed);
    assert!(!shown("tests/data.json", "a b", &["b !c", "b"]).replayed);
}

#[test]
fn only_a_whole_run_of_the_baseline_can_show_a_test_lost() {
    assert_eq!(shown("it.py", "-a b", &["-a", "!c"]).objections, NONE);
    assert_eq!(shown("it.py", "-a b", &["a", "-a b", "!c"]).objections, NONE);
    assert_eq!(shown("it.py", "-a b", &["!a", "!a b", "!c"]).objections, ["census"]);
}

#[test]
fn a_row_that_may_have_vanished_is_looked_for_at_the_baseline() {
    let with_table = |rows: &str, working, scratch: &[&str]| {
        let table = format!("from it import *\n@pytest.mark.parametrize('n', {rows})\n");
        shown_on(&(table + TESTS), "it.py", working, scratch).objections
    };
    let lost = ["a[1] a[2]", "a[1] a[2] b", "!c"];
    assert_eq!(with_table("[1, 2]", "a[1] a[2] b", &["!c"]), NONE);
    assert_eq!(with_table("[1, 2]", "a[1] b", &lost), ["census"]);
    assert_eq!(with_table("sorted(SIZES)", "a[1] b", &lost), ["census"]);
    assert_eq!(with_table("sorted(SIZES)", "a[1] b", &["a[3]", "!c"]), NONE);
    assert_eq!(with_table("sorted(UNCHANGED)", "a[1] b", &["!c"]), NONE);
}

#[test]
fn a_silenced_canary_is_blamed_on_the_change_only_if_it_fails_at_the_baseline() {
    assert_eq!(shown("it.py", "a b", &["c"]).objections, ["canary"]);
    assert_eq!(shown("it.py", "a b", &["a b", "a b !c"]).objections, ["canary"]);
    let filtered = shown("it.py", "a b", &["a b", "a b"]);
    assert_eq!((filtered.objections, filtered.summary.canary.state), (vec![], State::NotDone));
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
        invocation::for_scratch(change.trees, &check, &selection)
    });
    let script = r"tsc && mocha -r ./test/env.js --no-bail '--grep=a\.b' ./test/a.js";
    assert_eq!(scratch.argv, ["npm", "exec", "--call", script]);
}

#[test]
fn a_trial_reaches_the_runner_through_wrappers_shells_and_scripts() {
    let files = [("package.json", r#"{"scripts": {"test": "timeout 9 mocha"}}"#)];
    let trial = |line: &str| {
        let check = Check::new("test", shlex::split(line).unwrap());
        MemoryTrees::new(&files, &files).judge(&Policy::with_checks(vec![]), |change| {
            invocation::for_scratch(change.trees, &check, &Selection::default()).argv.join(" ")
        })
    };
    assert_eq!(trial("env A=b npm test"), "npm exec --call env A=b timeout 9 mocha --no-bail");
    assert_eq!(trial("timeout 9 sh -c 'xo && mocha'"), "timeout 9 sh -c mocha --no-bail");
    assert_eq!(trial("./with-database.sh mocha"), "./with-database.sh mocha --no-bail");
    assert_eq!(trial("sh -c 'volta install mocha && make'"), "sh -c volta install mocha && make");
}
