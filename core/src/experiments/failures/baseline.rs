//! How the tests that fail now did at the baseline.

use super::{AtBaseline, Inquiry};
use crate::base::digest::Hasher;
use crate::base::error::{ErrorCode, Result};
use crate::base::path::ProjectPath;
use crate::document::to_json;
use crate::engine::runner::Selection;
use crate::engine::{ChangeKind, Role, Side, Trees};
use crate::experiments::inventory::is_about;
use crate::experiments::proof::Proof;
use crate::experiments::trial::{self, Tree};
use crate::experiments::{Context, TestedCheck, TrialResult, selection};
use crate::prelude::*;
use crate::reports::{Case, Identity, TestOutcome, TestReport};

/// The most files of production code that are spoilt, to see whether any is loaded.
const MAX_SPOILT: usize = 5000;

/// One for each of `failures`, which come with the numbers of their tests in the candidate. Each
/// says too whether the test fails in more ways than it did.
pub(super) async fn outcomes(
    inquiry: &Inquiry<'_>,
    failures: &[(&Case, Option<usize>)],
) -> Result<Vec<(AtBaseline, bool)>> {
    let Inquiry { context, tested } = inquiry;
    let tree = &trial::undo_all(context.change);
    if tree.is_empty() {
        return Ok(vec![(AtBaseline::Failed, false); failures.len()]);
    }
    let earlier: Vec<_> =
        failures.iter().map(|&(case, place)| Earlier::of(inquiry, case, place)).collect();
    let is_wanted = tested.check.required && earlier.iter().any(Earlier::takes_a_trial);
    let seen = match is_wanted {
        true => report(context, tested, tree, &selection(inquiry, tree, &earlier)).await,
        false => Ok(None),
    };
    // The check has failed whatever the baseline did, so a trial that cannot be made ends nothing.
    let seen = seen
        .or_else(|error| if error.code == ErrorCode::Cancelled { Err(error) } else { Ok(None) })?;
    let seen = seen.as_ref().map(|(report, is_proven)| Seen::new(inquiry, report, *is_proven));
    let outcome = |(&(case, _), earlier): (&(&Case, _), &Earlier)| match (earlier, &seen) {
        (Earlier::New, _) => AtBaseline::Absent,
        (_, Some(seen)) if earlier.takes_a_trial() => seen.outcome(case, earlier),
        _ => AtBaseline::Unknown,
    };
    let now = faults(inquiry.tested.result.failures());
    let is_worse = |(case, _): &(&Case, _)| {
        let before = seen.as_ref().and_then(|it| it.faults.get(&case.identity));
        before.is_some() && now.get(&case.identity) > before
    };
    Ok(failures.iter().zip(&earlier).map(outcome).zip(failures.iter().map(is_worse)).collect())
}

/// How many things failed under each name.
fn faults<'a>(failures: impl Iterator<Item = &'a Case>) -> BTreeMap<&'a Identity, usize> {
    let mut faults = BTreeMap::new();
    failures.for_each(|case| *faults.entry(&case.identity).or_default() += case.faults.max(1));
    faults
}

/// What the baseline's source has of a failed case.
enum Earlier<'a> {
    /// The numbers of the tests that it took over from.
    Tests(Vec<usize>),
    /// The test files that do not build or load now.
    Files(BTreeSet<&'a ProjectPath>),
    New,
    /// No source declares it.
    Undeclared,
}

impl<'a> Earlier<'a> {
    fn of(inquiry: &Inquiry<'a>, case: &Case, place: Option<usize>) -> Self {
        let suite = inquiry.context.suite;
        let old = suite.before.iter().filter(|(_, test)| inquiry.tested.may_run(&test.path));
        if case.outcome == TestOutcome::Broken {
            let mut files: BTreeSet<_> = old.map(|(_, test)| &test.path).collect();
            files.retain(|path| is_about(&case.identity, path));
            return Self::Files(files);
        }
        let Some(now) = place else { return Self::Undeclared };
        let became_it =
            old.map(|(index, _)| index).filter(|&it| suite.successors(it).contains(&now));
        Some(became_it.collect::<Vec<_>>())
            .filter(|it| !it.is_empty())
            .map_or(Self::New, Self::Tests)
    }

    fn takes_a_trial(&self) -> bool {
        match self {
            Self::Tests(_) | Self::Undeclared => true,
            Self::Files(files) => !files.is_empty(),
            Self::New => false,
        }
    }
}

/// Just the tests in question, where they are all known.
fn selection(Inquiry { context, tested }: &Inquiry, tree: &Tree, earlier: &[Earlier]) -> Selection {
    let (mut tests, mut files) = (Vec::new(), BTreeSet::new());
    for one in earlier {
        match one {
            Earlier::Tests(own) => tests.extend(own.iter().map(|&it| context.suite.before.get(it))),
            Earlier::Files(own) => files.extend(own.iter().copied().cloned()),
            Earlier::New => {}
            Earlier::Undeclared => return Selection::default(),
        }
    }
    if files.is_empty() {
        return selection::only(context, tested, tree, tests.into_iter()).unwrap_or_default();
    }
    files.extend(tests.into_iter().flatten().map(|test| test.path.clone()));
    Selection { files, ..Selection::default() }
}

/// The baseline's report, and whether it is shown to be of the baseline's code.
pub(in crate::experiments) async fn report(
    context: &Context<'_>,
    tested: &TestedCheck<'_>,
    tree: &Tree,
    selection: &Selection,
) -> Result<Option<(TestReport, bool)>> {
    let purpose = "running the failed tests at the baseline";
    let trial = context.plan_trial(purpose, tree, tested, selection);
    let key = Hasher::with_purpose("ah-failures-v2")
        .field(to_json(&(&trial.builds, &trial.check, &context.change.policy.environment)))
        .finish();
    if let Some(report) = context.effects.recall(key).await {
        return Ok(Some((report, true)));
    }
    let result = context.effects.trial(trial).await?;
    let is_sound = result.run.trouble().is_none() && result.failed_build().is_none();
    let Some(report) = result.run.whole_report().filter(|_| is_sound).cloned() else {
        return Ok(None);
    };
    // A run that goes otherwise than the candidate's has evidently run other code.
    let fails_there: BTreeSet<_> = report.failures().map(|case| &case.identity).collect();
    let differs = report.cases.iter().any(|case| {
        case.outcome == TestOutcome::Passed
            && !fails_there.contains(&case.identity)
            && tested.result.failures().any(|now| now.identity == case.identity)
    });
    let is_proven = fails_there.is_empty()
        || differs
        || (result.lacks.is_empty()
            && loads_code(context, tested, tree, selection, &result).await?);
    if is_proven {
        context.effects.remember(key, report.clone()).await;
    }
    Ok(Some((report, is_proven)))
}

/// Whether the trial loaded production code from its own files, or none of that has changed.
async fn loads_code(
    context: &Context<'_>,
    tested: &TestedCheck<'_>,
    tree: &Tree,
    selection: &Selection,
    result: &TrialResult,
) -> Result<bool> {
    let Context { change, .. } = context;
    let changed = change.with_role(Role::Source).filter(|file| file.kind != ChangeKind::Added);
    let mut files: Vec<_> = changed.map(|file| &file.path).collect();
    if files.is_empty() {
        return Ok(true);
    }
    let all = trial::overlay(change, tree).all_files(Side::After);
    files.extend(all.iter().filter(|it| change.layout.role(it) == Role::Source).take(MAX_SPOILT));
    Proof { context, tested, tree, result }.seems_to_load_any(&files, selection).await
}

/// The baseline's report, to look failures up in.
struct Seen<'a> {
    /// The worst outcome under each name.
    by_name: BTreeMap<&'a Identity, TestOutcome>,
    /// The same for each test of the baseline, for one whose name has changed.
    by_test: BTreeMap<usize, TestOutcome>,
    faults: BTreeMap<&'a Identity, usize>,
    is_broken: bool,
    is_proven: bool,
}

impl<'a> Seen<'a> {
    fn new(Inquiry { context, tested }: &Inquiry, report: &'a TestReport, is_proven: bool) -> Self {
        let places = context.suite.before.tally(report, &|path| tested.may_run(path)).places;
        let mut cases: Vec<_> = report.cases.iter().zip(places).collect();
        cases.sort_by_key(|(case, _)| case.outcome);
        Self {
            by_name: cases.iter().map(|(case, _)| (&case.identity, case.outcome)).collect(),
            by_test: cases.iter().filter_map(|(case, it)| Some(((*it)?, case.outcome))).collect(),
            faults: faults(report.failures()),
            is_broken: report.count(TestOutcome::Broken) > 0,
            is_proven,
        }
    }

    fn outcome(&self, case: &Case, earlier: &Earlier) -> AtBaseline {
        let of_tests = match earlier {
            Earlier::Tests(tests) => tests.iter().filter_map(|it| self.by_test.get(it)).max(),
            _ => None,
        };
        match (self.by_name.get(&case.identity), of_tests) {
            (Some(outcome), _) if outcome.is_failure() && self.is_proven => AtBaseline::Failed,
            (Some(outcome), _) if outcome.is_failure() => AtBaseline::ProbablyFailed,
            (Some(TestOutcome::Skipped), _) => AtBaseline::Absent,
            (Some(_), _) | (None, Some(TestOutcome::Passed)) => AtBaseline::Passed,
            (None, _) if self.is_broken || of_tests.is_some() => AtBaseline::Unknown,
            (None, _) if matches!(earlier, Earlier::Files(_)) => AtBaseline::Passed,
            (None, _) => AtBaseline::Absent,
        }
    }
}
