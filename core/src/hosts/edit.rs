//! A write that an agent is about to make, and the text that it would leave.

use serde::Deserialize;

use super::patch::{self, Hunk};
use crate::base::path::ProjectPath;
use crate::document::MIB;
use crate::prelude::*;

/// One file of a tool call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    /// As the agent spelled it: absolute, or relative to the payload's `cwd`.
    pub path: String,
    /// Where the file ends up, if it is moved.
    pub destination: Option<String>,
    /// If there is no such file, the host edits one elsewhere whose path ends the same way.
    pub(crate) found_by_name: bool,
    /// The host reads the path in this way only if the condition holds.
    pub condition: Option<Condition>,
    pub edit: Edit,
}

/// That something is, or is not, at a path which is spelled like that of a [`Write`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub path: String,
    pub exists: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    /// Only the path is known.
    Unknown,
    Overwrite(String),
    /// Applied one after another.
    Replace(Vec<Replacement>),
    Patch(Vec<Hunk>),
    Delete,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Replacement {
    #[serde(rename = "old_string")]
    pub(crate) old: String,
    #[serde(rename = "new_string")]
    pub(crate) new: String,
    #[serde(rename = "replace_all", default)]
    pub(crate) everywhere: bool,
}

/// What a file holds. Line ends are `\n`: they never decide a verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Content {
    Absent,
    Text(String),
    /// It cannot be read as text, or the edit does not apply in a way that we can foresee.
    Unknown,
}

impl Content {
    pub(crate) fn text(text: &str) -> Self {
        Self::Text(unix_lines(text))
    }
}

impl Write {
    pub fn new(path: String, edit: Edit) -> Self {
        Self { path, destination: None, found_by_name: false, condition: None, edit }
    }

    /// Whether the host would look elsewhere for a file that is not at the path.
    pub fn searches_by_name(&self) -> bool {
        let creates =
            matches!(&self.edit, Edit::Replace(steps) if steps.iter().all(|it| it.old.is_empty()));
        self.found_by_name && !creates
    }

    /// Whether that search could end at `file`.
    pub fn may_mean(&self, file: &ProjectPath) -> bool {
        let spelled = self.path.replace('\\', "/");
        let name = spelled.rsplit('/').next().unwrap_or_default();
        file.name() == name.as_bytes() && file.text().ends_with(spelled.trim_start_matches("./"))
    }
}

impl Edit {
    pub(crate) fn apply(&self, current: &Content) -> Content {
        let edited = match (self, current) {
            (Self::Delete, _) => return Content::Absent,
            (Self::Overwrite(text), _) => return Content::text(text),
            (Self::Patch(hunks), Content::Text(text)) if is_affordable(hunks.len(), text) => {
                patch::apply(hunks, text)
            }
            (Self::Replace(steps), Content::Text(text)) => replace_each(steps, text),
            (Self::Replace(steps), Content::Absent) => replace_each(steps, ""),
            _ => None,
        };
        edited.map_or(Content::Unknown, Content::Text)
    }
}

/// Many occurrences times a long replacement must not fill the memory.
const MAX_RESULT_BYTES: usize = 32 * MIB;

/// Each part of an edit searches the whole text, and a hook must answer at once.
fn is_affordable(parts: usize, text: &str) -> bool {
    parts.saturating_mul(text.len()) <= 8 * MAX_RESULT_BYTES
}

fn replace_each(steps: &[Replacement], text: &str) -> Option<String> {
    steps.iter().try_fold(text.to_owned(), |text, step| {
        let (old, new) = (unix_lines(&step.old), unix_lines(&step.new));
        if !is_affordable(steps.len(), &text) {
            return None;
        }
        if old.is_empty() {
            return text.trim().is_empty().then_some(new);
        }
        let count = text.matches(&old).take(if step.everywhere { usize::MAX } else { 1 }).count();
        match count {
            0 => replace_ignoring_indentation(&text, &old, &new),
            _ if text.len().saturating_add(count.saturating_mul(new.len())) > MAX_RESULT_BYTES => {
                None
            }
            _ => Some(text.replacen(&old, &new, count)),
        }
    })
}

/// Hosts forgive a model that gets the indentation wrong, and indent its text as the file is.
fn replace_ignoring_indentation(text: &str, old: &str, new: &str) -> Option<String> {
    fn indentation(line: &str) -> &str {
        line.strip_suffix(line.trim_start()).unwrap_or_default()
    }
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let old: Vec<_> = old.lines().collect();
    let at = patch::find_lines(&lines, &old, str::trim)?;
    let wanted = indentation(lines.get(at)?).to_owned();
    let given = indentation(new.lines().next().unwrap_or_default());
    let indent = |line: &str| format!("{wanted}{}", line.strip_prefix(given).unwrap_or(line));
    if wanted.len().saturating_mul(new.lines().count()) > MAX_RESULT_BYTES {
        return None;
    }
    lines.splice(at..at + old.len(), new.lines().map(indent));
    Some(lines.join("\n") + "\n")
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(current: &Content, steps: &[(&str, &str, bool)]) -> Content {
        let step = |&(old, new, everywhere): &(&str, &str, bool)| Replacement {
            old: old.into(),
            new: new.into(),
            everywhere,
        };
        Edit::Replace(steps.iter().map(step).collect()).apply(current)
    }

    #[test]
    fn replacements_apply_in_order_once_or_everywhere() {
        let steps = [("a", "b", false), ("b", "c", true)];
        assert_eq!(replaced(&Content::text("a a b"), &steps), Content::text("c a c"));
    }

    #[test]
    fn line_ends_and_indentation_need_not_match() {
        let file = Content::text("def f():\r\n    if x:\r\n        y\r\n");
        let edited = replaced(&file, &[("if x:\n    y", "if z:\n    w", false)]);
        assert_eq!(edited, Content::text("def f():\n    if z:\n        w\n"));
    }

    #[test]
    fn an_empty_search_creates_a_file_and_nothing_else() {
        assert_eq!(replaced(&Content::Absent, &[("", "new", false)]), Content::text("new"));
        assert_eq!(replaced(&Content::text("old"), &[("", "new", false)]), Content::Unknown);
    }

    #[test]
    fn text_that_is_not_there_or_grows_without_bound_is_unknown() {
        assert_eq!(replaced(&Content::text("a"), &[("b", "c", false)]), Content::Unknown);
        let long = "a".repeat(10_000);
        assert_eq!(replaced(&Content::text(&long), &[("a", &long, true)]), Content::Unknown);
    }
}
