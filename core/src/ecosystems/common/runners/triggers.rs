//! Which changes a GitHub workflow gets to see.

use crate::engine::commands::{Limits, NOT_BEFORE_MERGE};
use crate::engine::settings::{Value, listed};
use crate::prelude::*;

const ON_BASE: &str = "pull_request_target";

/// What a pull request starts a workflow for, unless it lists others.
const USUAL_TYPES: [&str; 3] = ["opened", "synchronize", "reopened"];

/// The limits of the trigger that sees the most changes before they are merged. `None` if no change
/// starts the workflow.
pub(super) fn limits(workflow: &Value) -> Option<Limits> {
    let events = workflow.get("on").or(workflow.get("true"))?;
    let event = |name: &str| {
        let is_listed = events.items().iter().any(|it| it.text() == name);
        (is_listed || events.get(name).is_some()).then(|| events.at(name))
    };
    // This one checks out the base, unless it is told otherwise.
    let on_base = event(ON_BASE).map(|event| {
        of_request(event).into_iter().chain([(ON_BASE.into(), BTreeSet::new())]).collect()
    });
    let requests = ["pull_request", "merge_group"].map(event);
    let requests = requests.into_iter().flatten().map(of_request).chain(on_base);
    let all = requests.chain(event("push").map(of_push));
    all.min_by_key(|limits| (limits.contains_key(NOT_BEFORE_MERGE), limits.len()))
}

fn of_request(event: &Value) -> Limits {
    let mut limits = of_paths(event);
    // These name the branch that is merged into, and the main one is all that needs guarding.
    let branches = event.at("branches").leaves();
    if !branches.is_empty() && !branches.iter().any(|it| is_main(it)) {
        limits.insert("branches".into(), branches.into_iter().collect());
    }
    let ignored = event.at("branches-ignore").leaves().into_iter().filter(|it| is_main(it));
    limits.extend(ignored.map(|branch| (format!("branches-ignore {branch}"), BTreeSet::new())));
    let types = event.at("types").leaves();
    let is_missing = |usual: &&str| !types.is_empty() && !types.iter().any(|it| it == usual);
    let missing: Vec<_> = USUAL_TYPES.into_iter().take(2).filter(is_missing).collect();
    limits.extend(missing.iter().map(|it| (format!("types without {it}"), BTreeSet::new())));
    if missing.len() == 2 && types.iter().all(|it| it == "closed") {
        limits.insert(NOT_BEFORE_MERGE.into(), BTreeSet::new());
    }
    limits
}

fn of_push(event: &Value) -> Limits {
    let (mut limits, branches) = (of_paths(event), event.at("branches").leaves());
    let is_all = |pattern: &String| listed("* **", pattern);
    let is_for_some = match branches.is_empty() {
        true => {
            event.get("tags").is_some() || event.at("branches-ignore").leaves().iter().any(is_all)
        }
        false => !branches.iter().any(is_all),
    };
    if is_for_some {
        limits.insert(NOT_BEFORE_MERGE.into(), BTreeSet::new());
        if !branches.iter().any(|it| is_main(it)) {
            limits.insert("branches".into(), branches.into_iter().collect());
        }
    }
    limits
}

fn of_paths(event: &Value) -> Limits {
    let (negated, paths): (Vec<_>, Vec<_>) =
        event.at("paths").leaves().into_iter().partition(|it| it.starts_with('!'));
    let ignored = event.at("paths-ignore").leaves().into_iter().chain(negated);
    let ignored = ignored.filter(|pattern| !is_prose(pattern));
    let mut limits: Limits =
        ignored.map(|it| (format!("paths-ignore {it}"), BTreeSet::new())).collect();
    if !paths.is_empty() && !paths.iter().any(|it| it == "**") {
        limits.insert("paths".into(), paths.into_iter().collect());
    }
    limits
}

fn is_main(pattern: &str) -> bool {
    listed("main master trunk develop * **", pattern)
}

fn is_prose(pattern: &str) -> bool {
    let start = pattern.trim_start_matches(['!', '*', '/']);
    [".md", ".rst", ".adoc"].iter().any(|end| pattern.ends_with(end))
        || ["docs/", "doc/", "LICENSE", "README", "CHANGE"].iter().any(|it| start.starts_with(it))
}
