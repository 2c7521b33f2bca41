//! The JSON that RSpec writes under `--format json`.

use serde::Deserialize;

use super::{Case, TestOutcome, Unreadable, kept};
use crate::prelude::*;

#[derive(Deserialize)]
struct Run {
    examples: Vec<Example>,
    summary: Summary,
    #[serde(default)]
    messages: Vec<String>,
}

#[derive(Deserialize)]
struct Summary {
    #[serde(default)]
    errors_outside_of_examples_count: usize,
}

#[derive(Deserialize)]
struct Example {
    /// The file that ran it, and then its position there, which shifts when a test is added.
    id: String,
    description: String,
    full_description: String,
    status: Status,
    exception: Option<Exception>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
    #[serde(other)]
    NotRun,
}

#[derive(Deserialize)]
struct Exception {
    message: Option<String>,
}

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    // On stdout the report follows whatever the tests printed.
    let start = text.rfind("{\"version\":").and_then(|at| text.get(at..)).unwrap_or(text);
    let run =
        Run::deserialize(&mut serde_json::Deserializer::from_str(start)).map_err(|cause| {
            match cause.is_eof() {
                true => Unreadable::CutOff(cause.to_string()),
                false => Unreadable::Malformed(kept(&cause.to_string())),
            }
        })?;
    let mut cases: Vec<_> = run.examples.iter().map(case_of).collect();
    if run.summary.errors_outside_of_examples_count > 0 {
        let errors = run.messages.iter().filter(|it| it.trim_start().starts_with("An error"));
        let mut broken: Vec<_> = errors.map(|message| error_of(message)).collect();
        broken.extend(broken.is_empty().then(|| error_of(&run.messages.concat())));
        cases.append(&mut broken);
    }
    Ok(cases)
}

fn case_of(example: &Example) -> Case {
    let outcome = match example.status {
        Status::Passed => TestOutcome::Passed,
        Status::Failed => TestOutcome::Failed,
        Status::NotRun => TestOutcome::Skipped,
    };
    let Example { description, full_description, .. } = example;
    let scope = full_description.strip_suffix(description);
    // One without a title or a matcher goes by its line, which shifts when a test is added.
    let (scope, name) = match description.starts_with("example at ./") {
        true => (scope.unwrap_or(full_description), "example"),
        false => (scope.unwrap_or_default(), description.as_str()),
    };
    let mut case = Case::new(scope.trim_end(), name, outcome);
    let file = example.id.rsplit_once('[').map_or(&*example.id, |(file, _)| file);
    case.identity.file = kept(file.trim_start_matches("./"));
    case.print(example.exception.as_ref().and_then(|it| it.message.as_deref()).unwrap_or_default());
    case
}

/// The first line of a message says which file or hook it is about.
fn error_of(message: &str) -> Case {
    let title = message.trim_start().lines().next().unwrap_or("the run as a whole");
    let mut case = Case::new("", title, TestOutcome::Broken);
    case.print(message);
    case
}
