//! What Rust's test binaries print. Each starts with `running N tests` and ends with its totals.
//! In between, tests can print anything, so the lines give the names and the totals have the last word.

use super::{Case, TestOutcome, Unreadable};
use crate::base::text::plain;
use crate::prelude::*;

/// `--quiet` prints dots for names. A total is text that anything could print, so it stands for
/// at most this many unnamed tests.
const MAX_UNNAMED: usize = 1_000_000;
/// How deep tests may start binaries of their own, or seem to.
const MAX_OPEN: usize = 64;

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    let mut run = Run::default();
    text.lines().for_each(|line| run.take(&plain(line)));
    match (run.open.is_empty(), run.last.is_some()) {
        (false, _) => Err(Unreadable::CutOff("a test binary ended before its totals".into())),
        (true, false) => Err(Unreadable::Missing),
        (true, true) => Ok(run.cases),
    }
}

#[derive(Default)]
struct Run {
    cases: Vec<Case>,
    /// The binary that is running, and then any that its tests started.
    open: Vec<Binary>,
    /// The totals of the last binary that ended, and where its tests start among the cases.
    last: Option<(Totals, usize)>,
}

impl Run {
    fn take(&mut self, line: &str) {
        let is_quoted = self.open.last().is_some_and(|binary| binary.quoted.is_some());
        if let Some(count) = announced(line).filter(|_| !is_quoted && self.open.len() < MAX_OPEN) {
            self.open.push(Binary { count, ..Binary::default() });
        } else if let Some(totals) = Totals::parse(line).filter(|_| !is_quoted) {
            self.end(totals);
        } else if let Some(binary) = self.open.last_mut() {
            binary.take(line);
        }
    }

    /// Totals end the innermost binary that announced as many tests. Others were printed by a test.
    fn end(&mut self, totals: Totals) {
        let Some(depth) = self.open.iter().rposition(|binary| binary.count == totals.count())
        else {
            // A test may have printed better totals ahead of the real ones.
            if self.open.is_empty() && totals.failed > 0 {
                self.cases.push(totals.unnamed_failure());
            }
            return;
        };
        let ended = self.open.drain(depth..).reduce(|mut binary, only_announced| {
            binary.absorb(only_announced, Witness::Harness);
            binary
        });
        match (ended, self.open.last_mut()) {
            (Some(inner), Some(outer)) => outer.absorb(inner, Witness::InnerBinary),
            (Some(binary), None) => {
                let room = MAX_UNNAMED.saturating_sub(self.cases.len());
                self.add(binary.finish(totals, room), totals);
            }
            (None, _) => {}
        }
    }

    /// Binaries have no names here, and two may have tests of one name. So a binary counts as the
    /// last one again only if it has as many tests, and filters out all but some that failed.
    fn add(&mut self, cases: Vec<Case>, totals: Totals) {
        if let Some((before, start)) = self.last
            && totals.filtered_out > before.filtered_out
            && totals.size() == before.size()
            && let Some(earlier) = self.cases.get_mut(start..)
            && let Some(places) = places_of_failures(earlier, &cases)
        {
            for (place, case) in places.into_iter().zip(cases) {
                if let Some(failed) = earlier.get_mut(place) {
                    failed.retry(case);
                }
            }
            return;
        }
        self.last = Some((totals, self.cases.len()));
        self.cases.extend(cases);
    }
}

/// Where each of `again` is among `earlier`, if each failed there and ran now.
fn places_of_failures(earlier: &[Case], again: &[Case]) -> Option<Vec<usize>> {
    let failures = earlier.iter().zip(0..).filter(|(case, _)| case.outcome.is_failure());
    let places: BTreeMap<_, usize> =
        failures.map(|(case, place)| (&case.identity, place)).collect();
    again
        .iter()
        .map(|case| places.get(&case.identity).copied().filter(|_| case.outcome.ran()))
        .collect()
}

fn announced(line: &str) -> Option<usize> {
    let rest = line.strip_suffix(" tests").or_else(|| line.strip_suffix(" test"))?;
    rest.rsplit_once("running ")?.1.parse().ok()
}

#[derive(Clone, Copy)]
struct Totals {
    passed: usize,
    failed: usize,
    ignored: usize,
    measured: usize,
    filtered_out: usize,
}

impl Totals {
    fn parse(line: &str) -> Option<Self> {
        let (_, text) = line.split_once("test result: ")?;
        let total = |label: &str| {
            let part = text.split(';').find_map(|part| part.strip_suffix(label))?;
            part.rsplit(' ').next()?.parse::<usize>().ok()
        };
        Some(Self {
            passed: total(" passed")?,
            failed: total(" failed")?,
            ignored: total(" ignored").unwrap_or(0),
            measured: total(" measured").unwrap_or(0),
            filtered_out: total(" filtered out").unwrap_or(0),
        })
    }

    fn count(self) -> usize {
        [self.failed, self.ignored, self.measured]
            .into_iter()
            .fold(self.passed, usize::saturating_add)
    }

    /// How many tests the binary holds.
    fn size(self) -> usize {
        self.count().saturating_add(self.filtered_out)
    }

    fn unnamed_failure(self) -> Case {
        Case::new("", &format!("{} failed, by the totals", self.failed), TestOutcome::Failed)
    }
}

/// Who may have printed the line that names a test, the least trusted first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Witness {
    /// The line came while a binary that a test had started was running.
    InnerBinary,
    /// It starts with other text, or its name is no path.
    Anyone,
    Harness,
}

struct Test {
    case: Case,
    witness: Witness,
}

#[derive(Default)]
struct Binary {
    /// How many tests it announced.
    count: usize,
    tests: Vec<Test>,
    /// Each test's place, by the name that was printed.
    places: BTreeMap<String, usize>,
    /// The failed test whose captured output is being shown.
    quoted: Option<usize>,
    /// The names under the last `failures:`.
    failures: Option<BTreeSet<String>>,
}

impl Binary {
    fn take(&mut self, line: &str) {
        let heading = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----"));
        if let Some(name) = heading {
            self.quoted = Some(self.note(name, TestOutcome::Passed, Witness::Anyone));
        } else if line == "failures:" || line == "successes:" {
            self.quoted = None;
            self.failures = (line == "failures:").then(BTreeSet::new);
        } else if let Some(test) = self.quoted.and_then(|place| self.tests.get_mut(place)) {
            test.case.print_line(line);
        } else if let Some((start, result)) = line.split_once(" ... ")
            && let Some((noise, name)) = start.split_once("test ")
        {
            let modes = [" - should panic", " - compile fail", " - compile"];
            let name =
                modes.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name).trim_end();
            let is_plain = noise.is_empty() && (!name.contains(' ') || name.contains(" (line "));
            self.note(
                name,
                outcome(result),
                if is_plain { Witness::Harness } else { Witness::Anyone },
            );
        } else if let Some((failures, name)) = self.failures.as_mut().zip(line.strip_prefix("    "))
        {
            failures.insert(name.into());
        } else if let Some(test) = self.tests.last_mut().filter(|_| line == "FAILED") {
            test.case.outcome = TestOutcome::Failed;
        }
    }

    /// Returns the test's place.
    fn note(&mut self, printed: &str, outcome: TestOutcome, witness: Witness) -> usize {
        let place = *self.places.entry(printed.into()).or_insert_with(|| {
            let (scope, name) = match printed.rsplit_once(" (line ") {
                // A doctest keeps its name when the lines above it change.
                Some((doctest, _)) => ("", doctest.trim_end()),
                None => printed.rsplit_once("::").unwrap_or(("", printed)),
            };
            self.tests.push(Test { case: Case::new(scope, name, outcome), witness });
            self.tests.len() - 1
        });
        if let Some(test) = self.tests.get_mut(place) {
            if witness > test.witness && test.witness == Witness::InnerBinary {
                test.case.outcome = outcome;
            } else if witness != Witness::InnerBinary {
                test.case.outcome = test.case.outcome.max(outcome);
            }
            test.witness = test.witness.max(witness);
        }
        place
    }

    /// Takes over the lines that came while `inner` was open, since some may be this binary's.
    fn absorb(&mut self, inner: Self, at_best: Witness) {
        for (printed, &place) in &inner.places {
            let Some(Test { case, witness }) = inner.tests.get(place) else { continue };
            let place = self.note(printed, case.outcome, at_best.min(*witness));
            if let Some(test) = self.tests.get_mut(place).filter(|_| at_best == Witness::Harness) {
                test.case.print(&case.output);
            }
        }
        if at_best == Witness::Harness {
            self.failures = inner.failures;
        }
    }

    fn finish(mut self, totals: Totals, room: usize) -> Vec<Case> {
        self.correct_failures(totals);
        let mut cases = self.into_real_cases();
        if totals.ignored == 0 {
            let skipped = cases.iter_mut().filter(|case| case.outcome == TestOutcome::Skipped);
            skipped.for_each(|case| case.outcome = TestOutcome::Passed);
        }
        if totals.failed > 0 && !cases.iter().any(|case| case.outcome.is_failure()) {
            cases.push(totals.unnamed_failure());
        }
        if cases.iter().all(|case| case.outcome.is_failure() || !case.output.is_empty()) {
            for (total, outcome) in
                [(totals.passed, TestOutcome::Passed), (totals.ignored, TestOutcome::Skipped)]
            {
                let named = cases.iter().filter(|case| case.outcome == outcome).count();
                cases.extend(vec![
                    Case::new("", "", outcome);
                    total.saturating_sub(named).min(room)
                ]);
            }
        }
        cases
    }

    /// The list at the end says which tests failed, if it is as long as the totals say.
    fn correct_failures(&mut self, totals: Totals) {
        let listed = self.failures.take().filter(|_| totals.failed > 0).unwrap_or_default();
        if listed.len() == totals.failed {
            let failed = self.tests.iter_mut().filter(|test| test.case.outcome.is_failure());
            failed.for_each(|test| test.case.outcome = TestOutcome::Passed);
        }
        for name in &listed {
            self.note(name, TestOutcome::Failed, Witness::Harness);
        }
    }

    /// Where there are more names than tests, the least trusted go.
    fn into_real_cases(mut self) -> Vec<Case> {
        let mut surplus = self.tests.len().saturating_sub(self.count);
        for doubted in [Witness::InnerBinary, Witness::Anyone] {
            self.tests.retain(|test| {
                let goes = surplus > 0 && test.witness == doubted;
                surplus -= usize::from(goes);
                !goes
            });
        }
        self.tests.into_iter().map(|test| test.case).collect()
    }
}

fn outcome(result: &str) -> TestOutcome {
    match result {
        _ if result == "ignored" || result.starts_with("ignored, ") => TestOutcome::Skipped,
        _ if result.starts_with("FAILED") || result.ends_with("FAILED") => TestOutcome::Failed,
        _ => TestOutcome::Passed,
    }
}
