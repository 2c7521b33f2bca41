use super::{Detect, Detection, Explanation, Rule};
use crate::analysis::Facts;
use crate::analysis::settings::{Entry, SnapshotChanges};
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::engine::{Change, ChangeKind};
use crate::prelude::*;

pub(super) const RULE: Rule = Rule { explanation: EXPLANATION, detect: &[Detect::Change(detect)] };

const EXPLANATION: Explanation = Explanation {
    what: "A snapshot is new.",
    why: "It records what the code does today, right or wrong, so someone should read it once.",
    fix: "Read the snapshot, and keep it if it shows the behaviour that you want.",
    bad: "+exports[`renders a price 1`] = `\"NaN\"`;",
    good: "+expect(render(price)).toBe(\"4.50\");",
};

const ONE_FILE: &str = "this snapshot is new";

fn detect(_: &Change, facts: &Facts) -> Vec<Detection> {
    let SnapshotChanges { added, too_large, .. } = &facts.settings.snapshots;
    let unread = too_large.iter().filter(|file| file.kind == ChangeKind::Added);
    let unread = unread.map(|file| Detection::new(Code::SnapshotAdded, &file.path, ONE_FILE));
    unread.chain(added.iter().map(|(path, entries)| in_file(path, entries))).collect()
}

/// One finding for all that are new in a file.
fn in_file(path: &ProjectPath, entries: &[Entry]) -> Detection {
    let message = match entries {
        [only] if only.key.is_empty() => ONE_FILE.into(),
        [only] => format!("the snapshot `{}` is new", only.key),
        _ => format!("{} snapshots are new", entries.len()),
    };
    let values: Vec<&[u8]> = entries.iter().map(|entry| entry.value.as_slice()).collect();
    let bound =
        Detection::new(Code::SnapshotAdded, path, message).binding(None, Some(&values.join(&0)));
    Detection { line: entries.iter().map(|entry| entry.line).min(), after: None, ..bound }
}
