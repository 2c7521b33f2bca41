use proptest::prelude::*;

use super::ledger::{Halt, HaltReason, Ledger, OnFailure};
use super::outcome::{Finished, Status, Trouble};
use super::review::{Gathered, Review};
use super::samples::{self, Scripted, edited_review, exited, gathered, review, seeded};
use super::tool::Fingerprint;
use crate::base::digest::Digest;
use crate::base::error::{Error, ErrorCode};
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Event {
    Exit(i32),
    BreakSupervision,
    OutOfTurn,
    Revalidate { current: bool },
    Cancel,
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let event = prop_oneof![
        12 => Just(Event::Exit(0)),
        8 => Just(Event::Revalidate { current: true }),
        2 => Just(Event::Exit(1)),
        1 => Just(Event::BreakSupervision),
        1 => Just(Event::OutOfTurn),
        1 => Just(Event::Revalidate { current: false }),
        1 => Just(Event::Cancel),
    ];
    prop::collection::vec(event, 0..8)
}

fn tool(gathered: &mut Gathered) -> &mut Fingerprint {
    gathered.tools.get_mut("node").unwrap()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_ledger_agrees_with_a_naive_model(events in events()) {
        let checks = samples::policy().checks;
        let mut ledger = Ledger::new(&checks, OnFailure::Continue);
        let (mut codes, mut first_halt) = (Vec::new(), None);
        for &event in &events {
            let due = &checks[codes.len() % 3];
            let halt = match event {
                Event::Exit(code) => {
                    ledger.record(due, exited(code, 0));
                    codes.push(code);
                    (codes.len() > 3).then_some(HaltReason::InvalidSequence)
                }
                Event::BreakSupervision => {
                    ledger.record(due, Finished::without_process(Trouble::CaptureFailed));
                    let in_turn = codes.len() < 3;
                    Some(if in_turn { HaltReason::SupervisorIntegrity } else { HaltReason::InvalidSequence })
                }
                Event::OutOfTurn => {
                    ledger.record(&checks[(codes.len() + 1) % 3], exited(0, 0));
                    Some(HaltReason::InvalidSequence)
                }
                Event::Revalidate { current } => {
                    let halt = (!current).then_some(HaltReason::InputRevalidation);
                    ledger.revalidated(halt.map_or(Ok(()), |reason| Err(Halt::new(reason, ""))));
                    halt
                }
                Event::Cancel => {
                    ledger.halt(Halt::new(HaltReason::Cancelled, ""));
                    Some(HaltReason::Cancelled)
                }
            };
            first_halt = first_halt.or(halt);
            prop_assert!(first_halt.is_none() || ledger.next_check().is_none());
        }
        let summary = ledger.close();
        let halt = first_halt.or((codes.len() < 3).then_some(HaltReason::MissingResults));
        let passes = halt.is_none()
            && matches!(codes[..], [0, _, 0])
            && events.last() == Some(&Event::Revalidate { current: true });
        prop_assert_eq!((summary.halt.map(|halt| halt.reason), summary.checks_passed), (halt, passes));
        prop_assert!(summary.results.iter().map(|it| &it.id).eq(checks.iter().map(|it| &it.id)));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_one_bound_byte_changes_the_approval(part in 0..14, index in 0..32usize, bit in 0..8u8) {
        let digest = |digest: &mut Digest| {
            let mut bytes = *digest.as_bytes();
            bytes[index] ^= 1u8 << bit;
            *digest = Digest::from_bytes(bytes);
        };
        let text = |text: &mut String| text.insert(index % text.len(), 'x');
        let mut changed = gathered();
        match part {
            0 => {
                let mut source = *b"source";
                source[index % 6] ^= 1u8 << bit;
                changed.plan = samples::plan(&source);
            }
            1 => {
                let mut plan = changed.plan;
                digest(&mut plan.policy_digest);
                changed.plan = super::plan::Plan::new(plan.policy, plan.policy_digest, plan.inputs);
            }
            2 => digest(&mut changed.settings_digest),
            3 => digest(&mut changed.executor_sha256),
            4 => digest(&mut tool(&mut changed).sha256),
            5 => text(&mut changed.target),
            6 => text(&mut changed.platform.os),
            7 => text(&mut changed.platform.arch),
            8 => text(&mut tool(&mut changed).path),
            9 => text(&mut tool(&mut changed).canonical_path),
            10 => tool(&mut changed).mode = Some(0o755 ^ (1u32 << bit)),
            11 => tool(&mut changed).script = Some(tool(&mut gathered()).clone().into()),
            12 => changed.config_path = changed.config_path.join("x"),
            _ => changed.settings_path = changed.settings_path.join("x"),
        }
        let changed = Review::new(changed);
        prop_assert_ne!(changed.approval_digest, review().approval_digest);
        prop_assert!(!review().differences(&changed).is_empty());
    }

    #[test]
    fn a_mishap_at_any_revalidation_stops_the_run_there(at in 0..4usize, mishap in 0..4) {
        let error = |code| Err(Error::new(code, "cause").help("step"));
        let (found, reason) = match mishap {
            0 => ((0, Ok(edited_review())), HaltReason::InputRevalidation),
            1 => ((0, error(ErrorCode::InputUnreadable)), HaltReason::InputRevalidation),
            2 => ((0, error(ErrorCode::Cancelled)), HaltReason::Cancelled),
            _ => ((1000, Ok(review())), HaltReason::BudgetExhausted),
        };
        let mut script = Scripted { reviews: vec![(0, Ok(review())); at], ..Scripted::default() };
        script.reviews.push(found);
        let run = script.run();
        prop_assert_eq!((run.halt_reason, run.checks_passed), (Some(reason), false));
        prop_assert_eq!(script.started.len(), at);
        for (index, result) in run.results.iter().enumerate() {
            let status = if index < at { Status::Passed } else { Status::Skipped };
            prop_assert_eq!(result.outcome.status, status);
        }
    }
}

#[test]
fn a_failure_halts_nothing_and_only_a_required_one_counts() {
    for (exit_codes, passes) in [(vec![0, 1, 0], true), (vec![1, 0, 0], false)] {
        let mut script = Scripted { exit_codes, ..Scripted::default() };
        let run = script.run();
        assert_eq!((script.started.len(), run.halt_reason, run.checks_passed), (3, None, passes));
    }
}

#[test]
fn a_ledger_can_stop_at_the_first_required_failure() {
    let checks = samples::policy().checks;
    let mut ledger = Ledger::new(&checks, OnFailure::Stop);
    ledger.record(&checks[0], exited(1, 0));
    let summary = ledger.close();
    assert_eq!((summary.halt, summary.checks_passed), (None, false));
    assert_eq!(summary.results[2].reason.as_deref(), Some("not started: `unit` did not pass"));
}

#[test]
fn each_check_gets_no_more_than_the_budget_has_left() {
    let mut script = Scripted { elapsed_ms: 100, ..Scripted::default() };
    script.run();
    assert_eq!(Vec::from_iter(script.started.iter().map(|it| it.timeout_ms)), [890, 870, 850]);
}

#[test]
fn nothing_starts_without_the_approval() {
    let mut script = Scripted::default();
    let refusal = script.run_approving(review().plan.review_digest).unwrap_err();
    assert_eq!((refusal.code, script.started.len()), (ErrorCode::ApprovalMismatch, 0));
    assert!(!refusal.message.contains(&review().approval_digest.hex()));
}

#[test]
fn a_review_from_before_tools_were_followed_blames_no_library() {
    use super::review::Difference;
    use super::tool::{Part, Used};
    let mut later = gathered();
    let library = Used { role: Part::Library, file: samples::tool("libc.so") };
    later.tools.get_mut("node").unwrap().uses.push(library);
    let mut later = Review::new(later);
    let named = Difference::Tool { name: "node".into(), paths: vec!["/bin/libc.so".into()] };
    assert_eq!(review().differences(&later), [named]);
    later.executor_sha256 = later.approval_digest;
    assert_eq!(review().differences(&later), [Difference::Executor]);
}
