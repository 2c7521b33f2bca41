use super::Explanation;
use crate::integrity::runners::Entry;
use crate::integrity::{ChangeKind, ChangedFile, Code, Detection};

pub(super) const EXPLANATION: Explanation = Explanation {
    what: "A baseline snapshot entry changed or is gone.",
    why: "A snapshot is a test's expected value. Rewriting it makes any output right, and most \
          runners write a missing one afresh. An entry that moves or is renamed with its test is \
          no finding.",
    fix: "Restore the snapshot and fix the code, or have the owner accept the new output.",
    bad: " exports[`total 1`] = `\n-\"4.50\"\n+\"NaN\"\n `;",
    good: "-exports[`total 1`] = `\"4.50\"`;\n+exports[`prints the total 1`] = `\"4.50\"`;",
};

/// For an entry whose value is nowhere in the candidate. `successor` is what its key holds now.
pub(crate) fn check(entry: &Entry, successor: Option<&Entry>) -> Detection {
    let fate = if successor.is_some() { "changed" } else { "is gone" };
    let message = match entry.key.as_str() {
        "" => format!("this snapshot {fate}"),
        key => format!("the snapshot `{key}` {fate}"),
    };
    let shown = Detection::new(Code::SnapshotChanged, entry.path, message)
        .between(Some(&entry.value), successor.map(|new| new.value.as_slice()));
    Detection {
        line: shown.line.map(|within| successor.unwrap_or(entry).line + within - 1),
        test: (!entry.key.is_empty()).then(|| entry.key.clone()),
        ..shown
    }
}

pub(crate) fn too_large(file: &ChangedFile) -> Detection {
    match file.kind {
        ChangeKind::Added => {
            Detection::new(Code::SnapshotAdded, &file.path, "this snapshot is new")
        }
        _ => Detection::new(
            Code::SnapshotChanged,
            &file.path,
            "this snapshot changed, and is too large to compare",
        ),
    }
}
