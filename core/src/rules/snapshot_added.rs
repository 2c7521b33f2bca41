use super::{Detection, Explanation, Rule};
use crate::analysis::settings::Entry;
use crate::base::path::ProjectPath;
use crate::document::Code;
use crate::prelude::*;

pub(super) const RULE: Rule = Rule {
    explanation: EXPLANATION,
    detect: &[super::Detect::InChange(|_, facts| facts.settings.0.clone())],
};

const EXPLANATION: Explanation = Explanation {
    what: "A snapshot is new.",
    why: "It records what the code does today, right or wrong, so someone should read it once.",
    fix: "Read the snapshot, and keep it if it shows the behaviour that you want.",
    bad: "+exports[`renders a price 1`] = `\"NaN\"`;",
    good: "+expect(render(price)).toBe(\"4.50\");",
};

/// One finding for all that are new in a file.
pub(crate) fn check(path: &ProjectPath, entries: &[&Entry]) -> Detection {
    let message = match entries {
        [only] if only.key.is_empty() => "this snapshot is new".into(),
        [only] => format!("the snapshot `{}` is new", only.key),
        _ => format!("{} snapshots are new", entries.len()),
    };
    let values: Vec<&[u8]> = entries.iter().map(|entry| entry.value.as_slice()).collect();
    let bound =
        Detection::new(Code::SnapshotAdded, path, message).between(None, Some(&values.join(&0)));
    Detection { line: entries.iter().map(|entry| entry.line).min(), after: None, ..bound }
}
