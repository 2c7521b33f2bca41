//! The events of `go test -json`, one a line.

use serde::Deserialize;

use super::attempts::{self, Retried};
use super::{Case, TestOutcome, Unreadable};
use crate::prelude::*;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: Action,
    /// Events of the build have an import path and no package.
    #[serde(default, alias = "ImportPath")]
    package: String,
    #[serde(default)]
    test: String,
    #[serde(default)]
    output: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Action {
    Start,
    Run,
    Output,
    BuildOutput,
    Pass,
    Skip,
    Fail,
    BuildFail,
    #[serde(other)]
    Other,
}

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    let mut run = Run::default();
    let mut any = false;
    for line in text.lines() {
        if let Ok(event) = serde_json::from_str(line) {
            any = true;
            run.take(event)?;
        } else if let Some(package) = line.strip_prefix("FAIL\t") {
            // Before Go 1.24, a package that does not build is reported in plain text.
            any = true;
            run.ended.push(Case::new(package, "", TestOutcome::Broken));
        }
    }
    match run.open.values().next() {
        Some(case) => Err(cut_off(case)),
        None if any => {
            let records = run.ended.into_iter().chain(run.results.into_values().flatten());
            Ok(attempts::fold(records, Retried::AsFailure))
        }
        None => Err(Unreadable::Missing),
    }
}

/// From how many lines of source a test spoke. One that fails only by its subtests has none, and
/// counts as failing once.
fn places(output: &str) -> usize {
    let starts = output.lines().filter_map(|line| line.split_whitespace().next());
    let places = BTreeSet::from_iter(starts.filter(|it| it.contains(".go:") && it.ends_with(':')));
    places.len() + usize::from(!output.is_empty())
}

fn cut_off(case: &Case) -> Unreadable {
    Unreadable::CutOff(format!("`{}` started and never ended", case.identity))
}

#[derive(Default)]
struct Run {
    ended: Vec<Case>,
    /// The tests that have ended, by their package, while that still runs.
    results: BTreeMap<String, Vec<Case>>,
    /// By package and test; a package itself is under the empty name.
    open: BTreeMap<(String, String), Case>,
    /// Kept apart from `open`, since no event ends a build that only warns.
    build_output: BTreeMap<String, Case>,
}

impl Run {
    fn take(&mut self, Event { action, package, test, output }: Event) -> Result<(), Unreadable> {
        if test.starts_with("Benchmark") && action != Action::Fail {
            return Ok(());
        }
        let new = Case::new(&package, &test, TestOutcome::Failed);
        let key = (package, test);
        let outcome = match action {
            Action::Pass => TestOutcome::Passed,
            Action::Skip => TestOutcome::Skipped,
            Action::Fail | Action::BuildFail => TestOutcome::Failed,
            Action::Start | Action::Run => {
                self.open.insert(key, new);
                return Ok(());
            }
            Action::Output | Action::BuildOutput | Action::Other => {
                self.print(key, action, new, &output);
                return Ok(());
            }
        };
        let case = Case { outcome, ..self.open.remove(&key).unwrap_or(new) };
        let (package, test) = key;
        if test.is_empty() {
            return self.end_package(package, case);
        }
        let output = if outcome == TestOutcome::Failed { case.output } else { String::new() };
        self.results.entry(package).or_default().push(Case {
            faults: places(&output),
            output,
            ..case
        });
        Ok(())
    }

    fn print(&mut self, key: (String, String), action: Action, new: Case, output: &str) {
        if let Some(case) = self.open.get_mut(&key) {
            case.print(if output.starts_with("=== ") { "" } else { output });
        } else if action == Action::BuildOutput {
            self.build_output.entry(key.0).or_insert(new).print(output);
        }
    }

    /// In a package that failed, a test without a result was cut off by a crash, and counts as failed.
    fn end_package(&mut self, package: String, case: Case) -> Result<(), Unreadable> {
        let range = (package.clone(), String::new())..(format!("{package}\0"), String::new());
        let unfinished: Vec<_> =
            self.open.extract_if(range, |_, _| true).map(|(_, test)| test).collect();
        let mut results = self.results.remove(&package).unwrap_or_default();
        let has_failed_test = results.iter().any(|test| test.outcome.is_failure());
        if case.outcome == TestOutcome::Failed {
            // Under `-count=2` a test may fail and then pass. Only a later run makes up for that.
            results.sort_by_key(|test| test.outcome.is_failure());
        }
        self.ended.extend(results);
        match (case.outcome, unfinished.first()) {
            (TestOutcome::Failed, None) if !has_failed_test => {
                let case = self.build_output.remove(&package).unwrap_or(case);
                self.ended.push(Case { outcome: TestOutcome::Broken, ..case });
            }
            (TestOutcome::Failed, _) => self.ended.extend(unfinished),
            (_, Some(test)) => return Err(cut_off(test)),
            (_, None) => {}
        }
        Ok(())
    }
}
