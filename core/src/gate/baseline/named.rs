//! The commit that `--base-ref` names.

use super::history::History;
use super::unavailable;
use crate::base::error::{Error, ErrorCode, Result};
use crate::base::wording::some_of;
use crate::gate::objects::ObjectId;
use crate::prelude::*;

/// Git lets a tag outrank a branch of the same name, and whoever makes the change may push tags.
pub(super) fn base_tip(history: &dyn History, name: &str) -> Result<ObjectId> {
    let Some(tip) = history.commit(name)? else {
        let cause = format!("--base-ref {}: no such commit in this clone", name.escape_debug());
        return Err(unavailable(history, cause, "check the name, or fetch that branch"));
    };
    match meanings(history, name)?.as_slice() {
        [] | [_] => Ok(tip),
        several => {
            let cause = format!("--base-ref {name} is ambiguous: it may be {}", some_of(several));
            Err(Error::new(ErrorCode::BaselineUnavailable, cause)
                .help("give the branch's full name, such as refs/remotes/origin/main"))
        }
    }
}

fn meanings(history: &dyn History, revision: &str) -> Result<Vec<String>> {
    let name = revision.split(['~', '^', ':']).next().unwrap_or_default();
    let name = name.split("@{").next().unwrap_or_default();
    // Git takes these two forms as they are, whatever refs there may be.
    if matches!(name, "" | "HEAD") || name.parse::<ObjectId>().is_ok() {
        return Ok(Vec::new());
    }
    let places = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
    let mut names = Vec::from(places.map(|place| format!("{place}{name}")));
    names.push(format!("refs/remotes/{name}/HEAD"));
    let found = history.refs(&Vec::from_iter(names.iter().map(String::as_str)))?;
    names.retain(|name| found.iter().any(|(it, _)| it == name));
    if names.first().is_some_and(|first| first == name) {
        return Ok(Vec::new());
    }
    // In the form that `git describe` prints, the digits can only be the start of a commit's id.
    if name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        names.extend(history.commit(&format!("id-0-g{name}"))?.map(|id| format!("commit {id}")));
    }
    Ok(names)
}
