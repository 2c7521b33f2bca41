//! A `.cases` file is a table of small edits, mostly to settings.
//!
//! It starts with a check's command and a project, each file after a `=== path` line. After
//! `=== cases`, a row is the gravest code that it must get (or `review`, or `silent`) and edits
//! separated by ` ;; `: `path: old => new`, `path += text`, `path := text` or `rm path`. A `⏎` is
//! a line break.

use super::{Case, Files};
use crate::prelude::*;

pub(super) fn read(source: &str) -> Vec<Case> {
    let rows = source.split_once("=== cases\n").unwrap().1.lines();
    let row = |row: &str| {
        let (expected, edits) = row.split_once(' ').unwrap();
        Case { expected: expected.into(), ..edit(source, edits.trim_start()) }
    };
    rows.filter(|row| !row.is_empty() && !row.starts_with('#')).map(row).collect()
}

/// The table's project, with `edits` made to it.
pub(super) fn edit(source: &str, edits: &str) -> Case {
    let mut parts = source.split_once("=== cases\n").unwrap().0.split("=== ");
    let command = shlex::split(parts.next().unwrap()).unwrap();
    let files = parts.map(|part| part.split_once('\n').unwrap());
    let before: Files = files.map(|(path, text)| (path.into(), text.into())).collect();
    let mut after = before.clone();
    for edit in edits.replace('⏎', "\n").split(" ;; ") {
        let (first, rest) = edit.split_once(' ').unwrap();
        match (first, rest.split_at_checked(2)) {
            ("rm", _) => drop(after.remove(rest).unwrap()),
            (path, Some((":=", text))) => drop(after.insert(path.into(), text.trim().into())),
            (path, Some(("+=", text))) => {
                after.get_mut(path).unwrap().push_str(text.strip_prefix(' ').unwrap())
            }
            (path, _) => {
                let (old, new) = rest.split_once(" =>").unwrap();
                let text = after.get_mut(path.trim_end_matches(':')).unwrap();
                assert!(text.contains(old), "no {old:?} in {path}");
                *text = text.replacen(old, new.strip_prefix(' ').unwrap_or(new), 1);
            }
        }
    }
    Case { title: edits.into(), expected: String::new(), command, before, after }
}
