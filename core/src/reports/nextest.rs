//! The events of `cargo nextest run --message-format libtest-json`, one a line.

use serde::Deserialize;

use super::{Case, TestOutcome, Unreadable};
use crate::prelude::*;

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    subject: String,
    event: String,
    /// `package::program$module::test`, then `#2` if that was its second try.
    #[serde(default)]
    name: String,
    #[serde(default)]
    stdout: String,
}

pub(super) fn read(text: &str) -> Result<Vec<Case>, Unreadable> {
    let events: Vec<Event> = text.lines().filter_map(|it| serde_json::from_str(it).ok()).collect();
    let mut cases = Vec::new();
    for Event { event, name, stdout, .. } in events.iter().filter(|it| it.subject == "test") {
        let (name, tries) =
            name.rsplit_once('#').filter(|it| it.1.parse::<u32>().is_ok()).unwrap_or((name, "1"));
        let outcome = match event.as_str() {
            "started" => continue,
            "ok" if tries == "1" => TestOutcome::Passed,
            "ok" => TestOutcome::Flaky,
            "ignored" => TestOutcome::Skipped,
            _ => TestOutcome::Failed,
        };
        let path = name.replacen('$', "::", 1);
        let (scope, name) = path.rsplit_once("::").unwrap_or(("", &path));
        let mut case = Case::new(scope, name, outcome);
        case.print(stdout);
        cases.push(case);
    }
    match events.last() {
        None => Err(Unreadable::Missing),
        Some(last) if last.subject == "suite" && last.event != "started" => Ok(cases),
        Some(_) => Err(Unreadable::CutOff("it ends before its last test program does".into())),
    }
}
