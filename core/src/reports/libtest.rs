//! What Rust's test binaries print. Each starts with `running N tests` and ends with its totals;
//! in between, a test's own output can land in the middle of a line.

use super::{Case, TestOutcome, Unreadable};
use crate::base::text::plain;
use crate::prelude::*;

/// `--quiet` prints dots for names. A total is text that anything could print, so it stands for
/// at most this many unnamed tests.
const MAX_UNNAMED: usize = 1_000_000;

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    let mut cases = Vec::new();
    // Binaries of their own, when a test starts one.
    let mut open: Vec<Binary> = Vec::new();
    let mut any = false;
    for line in text.lines().map(plain) {
        if starts_binary(&line) && !open.last().is_some_and(Binary::is_quoting) {
            any = true;
            open.push(Binary::default());
        } else if let Some((_, totals)) = line.split_once("test result: ")
            && let Some(binary) = open.pop_if(|binary| !binary.is_quoting())
        {
            let room = MAX_UNNAMED.saturating_sub(cases.len());
            cases.extend(binary.finish(totals, room));
        } else if let Some(binary) = open.last_mut() {
            binary.take(&line);
        }
    }
    match (any, open.is_empty()) {
        (false, _) => Err(Unreadable::Missing),
        (true, false) => Err(Unreadable::CutOff("a test binary ended before its totals".into())),
        (true, true) => Ok(cases),
    }
}

fn starts_binary(line: &str) -> bool {
    let rest = line.strip_suffix(" tests").or_else(|| line.strip_suffix(" test"));
    let count = rest.and_then(|rest| rest.rsplit_once("running "));
    count.is_some_and(|(_, count)| count.parse::<u64>().is_ok())
}

#[derive(Default)]
struct Binary {
    cases: Vec<Case>,
    /// Each test's place among the cases, by the name that was printed.
    places: BTreeMap<String, usize>,
    /// The failed test whose captured output is being shown.
    quoted: Option<usize>,
}

impl Binary {
    fn is_quoting(&self) -> bool {
        self.quoted.is_some()
    }

    fn take(&mut self, line: &str) {
        let heading = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" stdout ----"));
        if let Some(name) = heading {
            self.quoted = Some(self.place_of(name));
        } else if line == "failures:" || line == "successes:" {
            self.quoted = None;
        } else if let Some(case) = self.quoted.and_then(|place| self.cases.get_mut(place)) {
            case.print_line(line);
        } else if let Some((start, result)) = line.split_once(" ... ")
            && let Some((_, name)) = start.split_once("test ")
        {
            let modes = [" - should panic", " - compile fail", " - compile"];
            let place =
                self.place_of(modes.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name));
            if let Some(case) = self.cases.get_mut(place) {
                case.outcome = case.outcome.max(outcome(result));
            }
        } else if let Some(case) = self.cases.last_mut().filter(|_| line == "FAILED") {
            case.outcome = TestOutcome::Failed;
        }
    }

    fn place_of(&mut self, printed: &str) -> usize {
        *self.places.entry(printed.into()).or_insert_with(|| {
            let (scope, name) = match printed.rsplit_once(" (line ") {
                // A doctest keeps its name when the lines above it change.
                Some((doctest, _)) => ("", doctest.trim_end()),
                None => printed.rsplit_once("::").unwrap_or(("", printed)),
            };
            self.cases.push(Case::new(scope, name, TestOutcome::Passed));
            self.cases.len() - 1
        })
    }

    fn finish(mut self, totals: &str, room: usize) -> Vec<Case> {
        let total = |label: &str| {
            let number = totals.split(';').find_map(|part| part.strip_suffix(label));
            number.and_then(|text| text.rsplit(' ').next()?.parse().ok()).unwrap_or(0_usize)
        };
        if self.cases.iter().all(|case| !case.output.is_empty()) {
            for (label, outcome) in
                [(" passed", TestOutcome::Passed), (" ignored", TestOutcome::Skipped)]
            {
                self.cases.extend(vec![Case::new("", "", outcome); total(label).min(room)]);
            }
        }
        let failed = total(" failed") > 0 || !totals.starts_with("ok");
        if failed && !self.cases.iter().any(|case| case.outcome.is_failure()) {
            self.cases.push(Case::new("", totals, TestOutcome::Failed));
        }
        self.cases
    }
}

fn outcome(result: &str) -> TestOutcome {
    match result {
        _ if result.starts_with("ignored") => TestOutcome::Skipped,
        _ if result.starts_with("FAILED") || result.ends_with("FAILED") => TestOutcome::Failed,
        _ => TestOutcome::Passed,
    }
}
