//! Reviews and runs for tests, made without a file or a process.

use proptest::test_runner::{Config, RngSeed};

use super::inputs::{Entry, EntryKind};
use super::outcome::{Finished, Stream};
use super::plan::Plan;
use super::review::{Gathered, Review};
use super::run::{Command, Machine, Run};
use super::supervisor::{Event, Limits, Supervisor};
use super::tool::Fingerprint;
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::document::settings::Host;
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

pub(crate) fn gathered() -> Gathered {
    let node = Fingerprint {
        path: "/bin/node".into(),
        canonical_path: "/opt/node".into(),
        sha256: Digest::of(b"node"),
        size_bytes: 4,
        mode: Some(0o755),
        runtime_version: (),
        script: None,
    };
    Gathered {
        plan: plan(b"source"),
        config_path: "checks.json".parse().unwrap(),
        settings: document::read("settings", SETTINGS.as_bytes()).unwrap(),
        settings_path: "settings.json".parse().unwrap(),
        settings_digest: Digest::of(SETTINGS.as_bytes()),
        target: "/project".into(),
        host: Host { os: "linux".into(), arch: "x86_64".into() },
        tools: [("node".into(), node)].into(),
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

/// A machine on which each step takes 10 ms and goes well, unless it is told otherwise.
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
        Run::perform(review(), review().approval_digest, STARTED_AT_MS, self).unwrap()
    }
}

impl Machine for Scripted {
    fn now_ms(&self) -> u64 {
        STARTED_AT_MS + self.elapsed_ms
    }

    fn review(&mut self) -> Result<Review> {
        let (extra_ms, found) =
            self.reviews.get(self.started.len()).cloned().unwrap_or((0, Ok(review())));
        self.elapsed_ms += 10 + extra_ms;
        found
    }

    fn execute(&mut self, command: Command<'_>) -> Finished {
        let code = self.exit_codes.get(self.started.len()).copied().unwrap_or(0);
        let finished = exited(code, self.now_ms());
        self.started.push(command.limits);
        self.elapsed_ms += 10;
        finished
    }
}
