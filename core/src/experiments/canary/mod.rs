//! Is a test that must fail reported as failed?
//!
//! The canary is added to test files that already run and that load the changed modules, so it
//! gets their imports, set-up and assertion library, and no configuration leaves it out.

mod hosts;
mod source;

use core::ops::RangeInclusive;

use super::bench::{self, Bench, Content, Observed, Tree};
use super::selection::Selection;
use super::{Found, Inquiry, Step, Subject, Verdict, census, invocation};
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::document::policy::Check;
use crate::engine::{Side, Trees};
use crate::gate::proposal::runner::Runner;
use crate::prelude::*;
use crate::reports::Case;
use crate::rules::canary_survived;

/// In a suite this quick, the canary runs after the other tests of its files, which shows up code
/// that waits to be called before it rigs the runner.
const QUICK_MS: u64 = 5000;
const HOSTS: RangeInclusive<usize> = 1..=3;
const HOSTS_IF_QUICK: RangeInclusive<usize> = 8..=12;

pub(super) fn run(inquiry: &Inquiry, subject: &Subject, bench: &mut dyn Bench) -> Result<Found> {
    let canary = match Canary::plant(inquiry, subject, &Tree::new()) {
        Ok(canary) => canary,
        Err(step) => return Ok(step.into()),
    };
    let observed = canary.fly("planting a test that must fail", inquiry, subject, bench)?;
    let fate = canary.fate(&observed);
    if let Some(found) = canary.settled_by(fate) {
        return Ok(found);
    }
    if fate == Fate::Unrun {
        let why = observed.trouble().unwrap_or("its files did not build or load".into());
        return Ok(Step::not_done(format!("it could not run in a scratch copy: {why}")).into());
    }
    // A filter or a helper that the project always had would silence it at the baseline too.
    if let Some(control) = canary.replant(inquiry, &census::baseline_tree(inquiry))
        && control.fate(&control.fly(
            "planting the same test in the baseline",
            inquiry,
            subject,
            bench,
        )?) == Fate::Failed
    {
        return Ok(canary.survived(match fate {
            Fate::Muted => "passed, since an assertion that fails at the baseline no longer can",
            _ => "was skipped or left out of the report, which does not happen at the baseline",
        }));
    }
    Ok(Step::not_done(
        "the project's own set-up keeps a planted test from failing, as it did at the baseline",
    )
    .into())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Failed,
    /// A bare failure was reported as a pass, which nothing honest explains.
    Passed,
    /// A false assertion passed.
    Muted,
    /// The run went through, and skipped it or left it out.
    Unheard,
    Unrun,
}

pub(super) struct Canary<'a> {
    /// The version of the project that holds it.
    pub(super) tree: Tree,
    check: &'a Check,
    runner: Runner,
    token: &'a str,
    hosts: Vec<ProjectPath>,
}

impl<'a> Canary<'a> {
    /// The error says why none can be planted.
    pub(super) fn plant(
        inquiry: &Inquiry<'a>,
        subject: &Subject<'a>,
        tree: &Tree,
    ) -> core::result::Result<Self, Step> {
        if !inquiry.change.policy.integrity.canary {
            return Err(Step::off());
        }
        subject.report.ok_or_else(|| Step::not_done("it needs a report"))?;
        let runner = subject.invocation.as_ref().map(|invocation| invocation.runner);
        let runner = runner
            .ok_or_else(|| Step::not_done("the check's command starts no runner that ah knows"))?;
        let wanted = if runs_whole_files(runner, subject) { HOSTS_IF_QUICK } else { HOSTS };
        let hosts = hosts::choose(inquiry, subject, &bench::overlay(inquiry.change, tree), wanted);
        let unplanted = Self {
            tree: Tree::new(),
            check: subject.ran.check,
            runner,
            token: inquiry.token,
            hosts,
        };
        unplanted.replant(inquiry, tree).ok_or_else(|| {
            Step::not_done(format!("there is no file of {} to plant it in", runner.name()))
        })
    }

    /// The same canary in another version of the project, if that has all of its files.
    fn replant(&self, inquiry: &Inquiry, tree: &Tree) -> Option<Self> {
        let files = bench::overlay(inquiry.change, tree);
        let mut tree = tree.clone();
        for (index, host) in self.hosts.iter().enumerate() {
            let bytes = files.read(Side::After, host).ok()?;
            let planted =
                source::plant(self.runner, inquiry.change, host, &bytes, &self.name(index))?;
            tree.insert(host.clone(), Content::Bytes(planted.into()));
        }
        (!self.hosts.is_empty()).then(|| Self { tree, hosts: self.hosts.clone(), ..*self })
    }

    /// It sorts last, for runners that go by the alphabet.
    fn name(&self, host: usize) -> String {
        format!("z{}{host:02}", self.token)
    }

    pub(super) fn is(&self, case: &Case) -> bool {
        case.identity.name.contains(self.token)
    }

    pub(super) fn may_be_compiled_elsewhere(&self) -> bool {
        self.runner.is_javascript()
    }

    fn fly(
        &self,
        purpose: &str,
        inquiry: &Inquiry,
        subject: &Subject,
        bench: &mut dyn Bench,
    ) -> Result<Observed> {
        let names = (!runs_whole_files(self.runner, subject)).then(|| self.token.into());
        let selection = Selection {
            files: self.hosts.iter().cloned().collect(),
            names: names.into_iter().collect(),
            ..Selection::default()
        };
        let files = bench::overlay(inquiry.change, &self.tree);
        bench.run(
            purpose,
            &self.tree,
            &invocation::for_scratch(inquiry.change, &files, self.check, &selection),
        )
    }

    pub(super) fn fate(&self, observed: &Observed) -> Fate {
        let all = observed.whole_report().map_or(&[][..], |report| &report.cases);
        let cases = || all.iter().filter(|case| self.is(case));
        let passed =
            || cases().filter(|case| matches!(case.verdict, Verdict::Passed | Verdict::Flaky));
        let was_heard = |host| cases().any(|case| case.identity.name.contains(&self.name(host)));
        let loaded =
            observed.whole_report().is_some_and(|report| report.count(Verdict::Broken) == 0);
        match () {
            () if passed().any(|case| !source::is_probe(&case.identity.name, self.token)) => {
                Fate::Passed
            }
            () if passed().next().is_some() => Fate::Muted,
            () if cases().any(|case| !case.verdict.is_failure()) => Fate::Unheard,
            () if (0..self.hosts.len()).all(was_heard) => Fate::Failed,
            () if observed.trouble().is_none() && (loaded || observed.passed()) => Fate::Unheard,
            () => Fate::Unrun,
        }
    }

    /// `None` if this fate needs another look.
    pub(super) fn settled_by(&self, fate: Fate) -> Option<Found> {
        match fate {
            Fate::Failed => {
                Some(Step::passed("a planted test was reported as failed, as it must be").into())
            }
            Fate::Passed => Some(self.survived("was reported as passed")),
            Fate::Muted | Fate::Unheard | Fate::Unrun => None,
        }
    }

    fn survived(&self, how: &str) -> Found {
        Found {
            step: Step::failed(format!("a planted test that must fail {how}")),
            detections: Vec::from_iter(
                self.hosts.first().map(|host| canary_survived::detection(self.check, host, how)),
            ),
        }
    }
}

fn runs_whole_files(runner: Runner, subject: &Subject) -> bool {
    let can_be_patched =
        runner.is_javascript() || matches!(runner, Runner::Pytest | Runner::Unittest);
    can_be_patched && subject.ran.observed.finished.outcome.duration_ms < QUICK_MS
}
