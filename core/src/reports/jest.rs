//! The JSON that Jest writes under `--json`, and Vitest under `--reporter=json`.

use serde::Deserialize;

use super::{Case, TestOutcome, Unreadable, kept};
use crate::prelude::*;

/// On stdout the report may follow other output, in which only this many objects are tried.
const MAX_TRIES: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    test_results: Vec<File>,
    success: Option<bool>,
    #[serde(default)]
    was_interrupted: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    name: String,
    status: Option<Status>,
    message: Option<String>,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    #[serde(default)]
    ancestor_titles: Vec<String>,
    #[serde(default, alias = "name")]
    title: String,
    status: Status,
    failure_messages: Option<Vec<String>>,
    invocations: Option<u64>,
    /// It is marked `test.failing`, and so has "passed" if it failed.
    failing: Option<bool>,
}

impl Test {
    /// Jest counts the attempts. Vitest keeps the messages of those that failed.
    fn was_retried(&self) -> bool {
        self.invocations > Some(1) || self.failure_messages.iter().flatten().next().is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
    #[serde(other)]
    NotRun,
}

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    let run = find(text)?;
    if run.was_interrupted {
        return Err(Unreadable::CutOff("the run was interrupted".into()));
    }
    let mut cases: Vec<_> = run.test_results.iter().flat_map(cases_of).collect();
    if run.success == Some(false)
        && !cases.is_empty()
        && !cases.iter().any(|case| case.outcome.is_failure())
    {
        cases.push(Case::new("", "the run as a whole", TestOutcome::Broken));
    }
    Ok(cases)
}

fn find(text: &str) -> Result<Run, Unreadable> {
    let later =
        text.rmatch_indices("\n{").take(MAX_TRIES).filter_map(|(start, _)| text.get(start..));
    let mut fault = Unreadable::Missing;
    for rest in later.chain([text].into_iter().filter(|text| text.trim_start().starts_with('{'))) {
        match Run::deserialize(&mut serde_json::Deserializer::from_str(rest)) {
            Ok(run) => return Ok(run),
            Err(cause) if cause.is_eof() => return Err(Unreadable::CutOff(cause.to_string())),
            Err(cause) => fault = Unreadable::Malformed(kept(&cause.to_string())),
        }
    }
    Err(fault)
}

fn cases_of(file: &File) -> Vec<Case> {
    let mut cases: Vec<_> = file.assertion_results.iter().map(case_of).collect();
    if file.status == Some(Status::Failed) && !cases.iter().any(|case| case.outcome.is_failure()) {
        let mut broken = Case::new("", "", TestOutcome::Broken);
        broken.print(file.message.as_deref().unwrap_or_default());
        cases.push(broken);
    }
    cases.iter_mut().for_each(|case| case.identity.file = kept(&file.name));
    cases
}

fn case_of(test: &Test) -> Case {
    let outcome = match test.status {
        Status::Passed if test.failing == Some(true) => TestOutcome::Skipped,
        Status::Passed if test.was_retried() => TestOutcome::Flaky,
        Status::Passed => TestOutcome::Passed,
        Status::Failed => TestOutcome::Failed,
        Status::NotRun => TestOutcome::Skipped,
    };
    let mut case =
        Case::new(test.ancestor_titles.join(" > ").trim_start_matches(" > "), &test.title, outcome);
    test.failure_messages.iter().flatten().for_each(|message| case.print_line(message));
    case
}
