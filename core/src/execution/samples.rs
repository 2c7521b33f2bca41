//! Reviews and runs for tests, made without a file or a process.

use proptest::test_runner::{Config, RngSeed};

use super::inputs::{Entry, EntryKind};
use super::outcome::{Finished, Stream};
use super::plan::Plan;
use super::procedure::{Ask, Step};
use super::review::{Gathered, Review};
use super::run::{Answer, Effect, Run};
use super::supervisor::{Event, Limits, Supervisor};
use super::tool::Fingerprint;
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::document::settings::Platform;
use crate::document::{self, policy::Policy};
use crate::prelude::*;

pub(crate) const STARTED_AT_MS: u64 = 1_000_000;
pub(crate) const SUCCESS: Event = Event::Reaped { exit_code: Some(0), signal: None };

const POLICY: &str = r#"{"format_version": 1, "kind": "check-policy", "inputs": ["src", "lib"],
    "checks": [
        {"id": "unit", "argv": ["node", "--test"], "timeout_ms": 60000, "env": {"CI": "1"}},
        {"id": "style", "argv": ["node", "two words"], "required": false},
        {"id": "types", "argv": ["node", "tsc\u001b[2K"], "cwd": "src"}],
    "required_controls": [{"rule_id": "boundaries", "capability": "checked"}],
    "max_age_ms": 10000}"#;

const SETTINGS: &str = r#"{"format_version": 1, "kind": "check-execution-settings",
    "tools": {"node": "/bin/node"}, "environment": {"PATH": ""}, "max_total_ms": 1000}"#;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn policy() -> Policy {
    document::read("policy", POLICY.as_bytes()).unwrap()
}

pub(crate) fn plan(source: &[u8]) -> Plan {
    let (path, digest) = ("src/a.js".parse().unwrap(), Some(Digest::of(source)));
    let inputs = vec![Entry { path, kind: EntryKind::File, digest }];
    Plan::new(policy(), Digest::of(POLICY.as_bytes()), inputs)
}

pub(crate) fn tool(name: &str) -> Fingerprint {
    let real =
        Fingerprint::new(format!("/opt/{name}"), Digest::of(name.as_bytes()), 4, Some(0o755));
    Fingerprint { path: format!("/bin/{name}"), ..real }
}

pub(crate) fn gathered() -> Gathered {
    Gathered {
        plan: plan(b"source"),
        config_path: "checks.json".parse().unwrap(),
        settings: document::read("settings", SETTINGS.as_bytes()).unwrap(),
        settings_path: "settings.json".parse().unwrap(),
        settings_digest: Digest::of(SETTINGS.as_bytes()),
        target: "/project".into(),
        platform: Platform { os: "linux".into(), arch: "x86_64".into() },
        tools: [("node".into(), tool("node"))].into(),
        executor_sha256: Digest::of(b"ah"),
        execution_supported: true,
    }
}

pub(crate) fn review() -> Review {
    Review::new(gathered())
}

pub(crate) fn edited_review() -> Review {
    Review::new(Gathered { plan: plan(b"edited"), ..gathered() })
}

/// A process that starts at `at_ms`, and exits with `code` 10 ms later.
pub(crate) fn exited(code: i32, at_ms: u64) -> Finished {
    let mut supervisor = Supervisor::new(Limits { timeout_ms: 99, max_output_bytes: 1 }, at_ms);
    for event in [
        Event::Closed(Stream::Stdout),
        Event::Closed(Stream::Stderr),
        Event::LeaderExited,
        Event::GroupKilledOrAbsent,
        Event::Reaped { exit_code: Some(code), signal: None },
    ] {
        supervisor.observe(at_ms + 10, event);
    }
    supervisor.finish(at_ms + 10)
}

/// Answers for a run in which each step takes 10 ms and goes well, unless a field says otherwise.
#[derive(Default)]
pub(crate) struct Scripted {
    /// For each revalidation in turn: its extra time, and what it finds.
    pub(crate) reviews: Vec<(u64, Result<Review>)>,
    pub(crate) exit_codes: Vec<i32>,
    pub(crate) started: Vec<Limits>,
    pub(crate) elapsed_ms: u64,
}

impl Scripted {
    pub(crate) fn run(&mut self) -> Run {
        self.run_approving(review().approval_digest).unwrap()
    }

    pub(crate) fn run_approving(&mut self, approval: Digest) -> Result<Run> {
        let Step::Do(Effect::Review, paused) = Run::start(approval, STARTED_AT_MS) else {
            panic!("a run starts with a review");
        };
        finish(paused.resume(Answer::Reviewed(Ok(review().into()))), |effect| self.answer(effect))
    }

    fn answer(&mut self, effect: Effect) -> Answer {
        let (turn, now_ms) = (self.started.len(), STARTED_AT_MS + self.elapsed_ms);
        match effect {
            Effect::ReadClock => Answer::Time(now_ms),
            Effect::Review => {
                let (extra_ms, found) =
                    self.reviews.get(turn).cloned().unwrap_or((0, Ok(review())));
                self.elapsed_ms += 10 + extra_ms;
                Answer::Reviewed(found.map(Box::new))
            }
            Effect::Execute(command) => {
                self.started.push(command.limits);
                self.elapsed_ms += 10;
                Answer::Executed(
                    exited(self.exit_codes.get(turn).copied().unwrap_or(0), now_ms).into(),
                    Default::default(),
                )
            }
        }
    }
}

/// Takes a procedure to its end with scripted answers.
pub(crate) fn finish<E: Ask, T>(
    mut step: Step<E, T>,
    mut answer: impl FnMut(E) -> E::Answer,
) -> Result<T> {
    loop {
        match step {
            Step::Do(effect, paused) => step = paused.resume(answer(effect)),
            Step::Done(result) => return result,
        }
    }
}
