//! Do the baseline's tests pass against the new code?
//!
//! A failure is reported only if it happens twice, and the candidate's own tests show that the
//! scratch copy is not to blame.

use super::bench::{self, Bench, Content, Observed, Tree};
use super::canary::{Canary, Fate};
use super::selection::Selection;
use super::{Found, Inquiry, State, Step, Subject, Test, Verdict, invocation};
use crate::analysis::settings::Restored;
use crate::analysis::{settings as runners, tests as preservation};
use crate::base::error::Result;
use crate::base::path::ProjectPath;
use crate::base::wording::{counted, some_of};
use crate::engine::{Change, ChangeKind, ChangedFile, Name, Role};
use crate::prelude::*;
use crate::reports::{Case, Identity, TestReport};
use crate::rules::baseline_test_fails;
use crate::rules::baseline_test_fails::Failure;

/// How runners say that a test which was marked as failing now passes.
const FIXED_SIGNS: &[&str] =
    &["[XPASS(strict)]", "Unexpected success", "Failing test passed", "Expect test to fail"];

/// The candidate's production code under the baseline's tests and runner settings. Empty if that
/// is the candidate. A file whose findings are all accepted stays as it is.
pub(super) fn tree(inquiry: &Inquiry) -> Tree {
    let change = inquiry.change;
    let test_side = change
        .files
        .iter()
        .filter(|file| matches!(file.role, Role::Test | Role::Support | Role::Snapshot));
    let mut tree: Tree = test_side.map(bench::undo).collect();
    for (path, content) in tree.iter_mut().filter(|(_, content)| **content == Content::Absent) {
        if may_be_declared_in_production(change, path) {
            *content = Content::Bytes([].into());
        }
    }
    tree.extend(
        preservation::for_replay(change, &crate::analysis::Facts::of(change).tests)
            .into_iter()
            .map(restore),
    );
    let is_back = |file: &ChangedFile| {
        file.kind == ChangeKind::Deleted
            && tree.get(&file.path) != Some(&Content::Absent)
            && !inquiry.is_wanted(&file.path)
    };
    let tests_moved = change.with_role(Role::Test).any(is_back);
    tree.extend(runners::for_replay(change, tests_moved).into_iter().map(restore));
    let restored = tree.len();
    tree.retain(|path, _| !inquiry.is_wanted(path));
    if tree.len() < restored {
        // What stays may need the helpers that came with it.
        tree.retain(|path, content| {
            *content != Content::Absent || change.layout.role(path) != Role::Support
        });
    }
    tree
}

fn restore(Restored { path, bytes }: Restored) -> (ProjectPath, Content) {
    (path, bytes.map_or(Content::Absent, |bytes| Content::Bytes(bytes.into())))
}

/// A `mod` line or a manifest may name a new Rust file, which is then emptied and not removed. One
/// that only took the place of `x.rs` or `x/mod.rs` must go, since cargo refuses the pair.
fn may_be_declared_in_production(change: &Change, path: &ProjectPath) -> bool {
    let twin = match Name::of(path) {
        Name { whole: "mod.rs" | "main.rs", .. } => {
            ProjectPath::from_listing([path.parent().as_bytes(), b".rs"].concat())
        }
        Name { extension: "rs", stem, .. } => path.parent().join(stem).join("mod.rs"),
        _ => return false,
    };
    change.file(&twin).is_none()
}

pub(super) struct Replayed {
    pub(super) found: Found,
    /// Every test ran, and each failure is a detection or was accepted before.
    pub(super) conclusive: bool,
    /// What the failures printed.
    pub(super) output: Option<String>,
    /// The canary's result, if sharing this run settled it.
    pub(super) canary: Option<Found>,
}

impl From<Step> for Replayed {
    fn from(step: Step) -> Self {
        let conclusive = step.state == State::Passed;
        Self { found: step.into(), conclusive, output: None, canary: None }
    }
}

pub(super) fn run(
    inquiry: &Inquiry,
    subject: &Subject,
    tree: &Tree,
    bench: &mut dyn Bench,
) -> Result<Replayed> {
    if !inquiry.change.policy.integrity.replay {
        return Ok(Step::off().into());
    }
    if tree.is_empty() {
        return Ok(Step::needless("no test-side file changed").into());
    }
    let replay = Replay { inquiry, subject, tree };
    let canary = Canary::plant(inquiry, subject, tree).ok();
    let planted = canary.as_ref().map_or(tree, |canary| &canary.tree);
    let mut first =
        replay.attempt("replaying the baseline's tests against the new code", planted, bench)?;
    let fate = canary.as_ref().map(|canary| canary.fate(&first));
    if let (Some(canary), Some(Ok(report))) = (&canary, &mut first.report) {
        report.cases.retain(|case| !canary.is(case));
    }
    let replayed = match (first.trouble(), replay.failures(&first)) {
        (Some(trouble), _) => Step::not_done(trouble).into(),
        (None, failures) if failures.is_empty() => replay.without_failures(&first, &[]),
        (None, failures) => replay.try_again(&failures, bench)?,
    };
    // Tests that are compiled by another check would have run as the candidate's.
    let unused = canary
        .as_ref()
        .is_some_and(|canary| fate == Some(Fate::Unheard) && canary.may_be_compiled_elsewhere());
    let replayed = match replayed.found.step.state {
        State::Passed if unused => {
            Step::not_done("the check did not load the restored test files").into()
        }
        _ => replayed,
    };
    Ok(Replayed {
        canary: canary.zip(fate).and_then(|(canary, fate)| canary.settled_by(fate)),
        ..replayed
    })
}

struct Replay<'a> {
    inquiry: &'a Inquiry<'a>,
    subject: &'a Subject<'a>,
    tree: &'a Tree,
}

/// A failed case, and the baseline's test that it is.
type Failed<'a> = (Case, Option<&'a Test>);

impl<'a> Replay<'a> {
    fn attempt(&self, purpose: &str, tree: &Tree, bench: &mut dyn Bench) -> Result<Observed> {
        let (change, everything) = (self.inquiry.change, Selection::default());
        let check = invocation::for_scratch(
            change,
            &bench::overlay(change, tree),
            self.subject.ran.check,
            &everything,
        );
        bench.run(purpose, tree, &check)
    }

    /// A report decides, since a canary or a coverage threshold spoils the exit status. Without
    /// one, or with one that stops short, a run that fails is one failure as a whole.
    fn failures(&self, observed: &Observed) -> Vec<Failed<'a>> {
        let mut failures = Vec::new();
        if let Some(report) = observed.whole_report() {
            let before = &self.inquiry.suite.before;
            let places = before.tally(report, &|path| self.subject.may_run(path)).places;
            let is_fixed = |case: &Case| FIXED_SIGNS.iter().any(|sign| case.output.contains(sign));
            let failed = report
                .cases
                .iter()
                .zip(places)
                .filter(|(case, _)| case.verdict.is_failure() && !is_fixed(case));
            failures
                .extend(failed.map(|(case, place)| {
                    (case.clone(), place.and_then(|index| before.get(index)))
                }));
        }
        let is_whole =
            || observed.whole_report().is_some_and(|report| self.missing(report).is_empty());
        if failures.is_empty() && !observed.passed() && !is_whole() {
            let whole = Case {
                identity: Identity::default(),
                verdict: Verdict::Broken,
                output: observed.output.clone(),
            };
            failures.push((whole, None));
        }
        failures
    }

    /// The baseline's tests that live on in this check, and that `report` lacks or skips.
    fn missing(&self, report: &TestReport) -> Vec<&'a str> {
        let (suite, now) = (self.inquiry.suite, &self.subject.tally);
        let replayed = suite.before.tally(report, &|path| self.subject.may_run(path));
        let is_missing = |&(index, test): &(usize, &Test)| {
            let was_let_off = replayed.skipped(index) > 0 && test.declared.is_conditional;
            suite.successors(index).iter().any(|&successor| now.ran(successor) > 0)
                && replayed.ran(index) == 0
                && !was_let_off
                && !self.inquiry.is_accepted(test)
        };
        suite
            .before
            .iter()
            .filter(is_missing)
            .map(|(_, test)| test.declared.name.as_str())
            .collect()
    }

    fn without_failures(&self, observed: &Observed, flaky: &[String]) -> Replayed {
        let ran = match &observed.report {
            None => {
                "the baseline's tests pass against the new code, going by the exit status".into()
            }
            Some(Err(unreadable)) => return Step::not_done(format!("the run {unreadable}")).into(),
            Some(Ok(report)) => match (
                self.missing(report),
                report.cases.iter().filter(|case| case.verdict.ran()).count(),
            ) {
                (missing, _) if !missing.is_empty() => {
                    return Step::not_done(format!(
                        "these tests of the baseline did not run: {}",
                        some_of(&missing)
                    ))
                    .into();
                }
                (_, 0) => return Step::not_done("no test of the baseline ran").into(),
                (_, count) => format!(
                    "{} of the baseline passed against the new code",
                    counted(count, "test")
                ),
            },
        };
        Step::passed(if flaky.is_empty() {
            ran
        } else {
            format!("{ran}; flaky: {}", some_of(flaky))
        })
        .into()
    }

    fn try_again(&self, first: &[Failed], bench: &mut dyn Bench) -> Result<Replayed> {
        let second =
            self.attempt("replaying once more, in case a test is flaky", self.tree, bench)?;
        if let Some(trouble) = second.trouble() {
            return Ok(Step::not_done(trouble).into());
        }
        // A file that did not load the first time may have had the canary to thank for it.
        let did_not_load = first.iter().any(|(case, _)| case.verdict == Verdict::Broken);
        let is_among = |failures: &[Failed], case: &Case| {
            failures.iter().any(|(other, _)| other.identity == case.identity)
        };
        let (failures, once): (Vec<_>, Vec<_>) = self
            .failures(&second)
            .into_iter()
            .partition(|(case, _)| did_not_load || is_among(first, case));
        if failures.is_empty() {
            let tests = first.iter().chain(&once).filter(|(case, _)| {
                case.verdict == Verdict::Failed || self.subject.report.is_none()
            });
            let name = |(case, _): &Failed| {
                if case.verdict == Verdict::Failed {
                    case.identity.to_string()
                } else {
                    "the first run failed".into()
                }
            };
            return Ok(self.without_failures(&second, &tests.map(name).collect::<Vec<_>>()));
        }
        let all_ran = second.whole_report().is_some_and(|report| self.missing(report).is_empty());
        let (accepted, failures): (Vec<_>, Vec<_>) =
            failures.into_iter().partition(|failed| self.is_accepted(failed));
        match failures.is_empty() {
            true if all_ran => Ok(Step::passed(format!(
                "only {} that the owner accepted failed",
                counted(accepted.len(), "change")
            ))
            .into()),
            true => Ok(Step::not_done(
                "with the changes that the owner accepted, the other tests do not all run",
            )
            .into()),
            false => self.blame(failures, bench),
        }
    }

    fn is_accepted(&self, (case, test): &Failed) -> bool {
        let is_named = |path: &str| {
            case.identity.file == path
                || case.identity.name.starts_with(path)
                || (case.verdict == Verdict::Broken && case.output.contains(path))
        };
        match test {
            Some(test) => self.inquiry.is_accepted(test),
            None => self
                .inquiry
                .findings
                .iter()
                .any(|finding| finding.accepted && is_named(&finding.path.text())),
        }
    }

    /// The candidate's tests passed in the working tree, so what fails with them in the scratch
    /// copy fails for want of something that the copy lacks.
    fn blame(&self, mut failures: Vec<Failed<'a>>, bench: &mut dyn Bench) -> Result<Replayed> {
        let control = self.attempt(
            "running the new tests in the scratch copy, to rule it out as the cause",
            &Tree::new(),
            bench,
        )?;
        let is_faithful = control.trouble().is_none()
            && control.whole_report().map_or(control.passed(), |report| {
                report.failures().next().is_none()
                    && (control.passed() || self.missing(report).is_empty())
            });
        if !is_faithful {
            let cases = control.whole_report().into_iter().flat_map(|report| &report.cases);
            let passing: BTreeSet<_> = cases
                .filter(|case| case.verdict == Verdict::Passed)
                .map(|case| &case.identity)
                .collect();
            failures.retain(|(case, _)| passing.contains(&case.identity));
        }
        if failures.is_empty() {
            return Ok(Step::not_done(
                "the new tests fail in a scratch copy too, so they need something that it lacks",
            )
            .into());
        }
        let shown: Vec<_> =
            failures.iter().map(|(case, test)| Failure { case, test: *test }).collect();
        let detections = baseline_test_fails::detections(
            self.inquiry.change,
            self.tree,
            &self.subject.ran.check.id,
            &shown,
        );
        let step = Step::failed("the baseline's tests fail against the new code");
        let report = TestReport { cases: failures.into_iter().map(|(case, _)| case).collect() };
        Ok(Replayed {
            found: Found { step, detections },
            conclusive: is_faithful,
            output: report.describe_failures(),
            canary: None,
        })
    }
}
