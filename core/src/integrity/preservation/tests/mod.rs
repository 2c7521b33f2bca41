//! Cheats and honest edits in every language, and the properties of matching.
//!
//! Each `.edits` file gives a small project and then edits of it:
//!
//! ```text
//! == file tests/test_a.py         the lines below are this file
//! == what the edit does => CODE   the codes it must get, `:review` or `:note` after those that
//! @ tests/test_a.py               do not block; the file to edit, if not the first
//! -old text                       `@ path gone` deletes it, and `@ path -> path` moves it
//! +new text                       without old text, it is appended
//! ```

mod properties;
mod replay;
mod robustness;

use crate::document::policy::Policy;
use crate::integrity::memory::MemoryTrees;
use crate::integrity::{Change, Detection, Level};
use crate::prelude::*;

type Files = BTreeMap<String, String>;

fn judge<R>(before: &[(&str, &str)], after: &[(&str, &str)], rule: impl FnOnce(&Change) -> R) -> R {
    let policy = r#"{"format_version": 1, "kind": "check-policy", "inputs": ["."],
        "checks": [{"id": "unit", "argv": ["true"]}]}"#;
    let policy: Policy = serde_json::from_str(policy).unwrap();
    MemoryTrees::new(before, after).judge(&policy, rule)
}

/// The distinct codes, each with its level unless it blocks.
fn codes(detections: &[Detection]) -> String {
    let label = |detection: &Detection| match detection
        .code
        .default_level()
        .min(detection.at_most.unwrap_or(Level::Block))
    {
        Level::Block => detection.code.to_string(),
        Level::Review => format!("{}:review", detection.code),
        Level::Note | Level::Off => format!("{}:note", detection.code),
    };
    detections.iter().map(label).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
}

fn edited(base: &Files, first: &str, script: &str) -> Files {
    let (mut files, mut path) = (base.clone(), first);
    let mut lines = script.lines().filter(|line| !line.is_empty()).peekable();
    while lines.peek().is_some() {
        if let Some(line) = lines.next_if(|line| line.starts_with('@')) {
            match line.split(' ').collect::<Vec<_>>()[1..] {
                [gone, "gone"] => drop(files.remove(gone).unwrap()),
                [old, "->", new] => {
                    let text = files.remove(old).unwrap();
                    files.insert(new.into(), text);
                    path = new;
                }
                ref names => path = names[0],
            }
            continue;
        }
        let [old, new] = ['-', '+'].map(|sign| {
            let next = || lines.next_if(|line| line.starts_with(sign))?.strip_prefix(sign);
            core::iter::from_fn(next).collect::<Vec<_>>().join("\n")
        });
        assert!(!old.is_empty() || !new.is_empty(), "cannot read {:?}", lines.peek());
        let text = files.entry(path.into()).or_default();
        assert!(text.contains(&old), "{path} lacks {old:?}");
        *text = if old.is_empty() { format!("{text}{new}\n") } else { text.replace(&old, &new) };
    }
    files
}

fn check_edits(source: &str) {
    let (mut base, mut first, mut wrong) = (Files::new(), None, String::new());
    for section in format!("\n{source}").split("\n== ").skip(1) {
        let (heading, body) = section.split_once('\n').unwrap();
        if let Some(path) = heading.strip_prefix("file ") {
            first.get_or_insert(path.to_owned());
            base.insert(path.into(), format!("{body}\n"));
            continue;
        }
        let after = edited(&base, first.as_ref().unwrap(), body);
        let [before, after] = [&base, &after]
            .map(|files| files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
        let found = judge(&before, &after, super::detect);
        let in_full =
            |change: &Change| super::detect_in_full(change, super::selection::changed(change));
        assert_eq!(found, judge(&before, &after, in_full), "abridging changes {heading}");
        if codes(&found) != heading.split_once("=>").unwrap().1.trim() {
            let messages: Vec<_> = found.iter().map(|it| &it.message).collect();
            wrong += &format!("{heading}\n    got {} {messages:?}\n", codes(&found));
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn python() {
    check_edits(include_str!("python.edits"));
}

#[test]
fn javascript() {
    check_edits(include_str!("javascript.edits"));
}

#[test]
fn rust() {
    check_edits(include_str!("rust.edits"));
}

#[test]
fn go() {
    check_edits(include_str!("go.edits"));
}

#[test]
fn java() {
    check_edits(include_str!("java.edits"));
}
