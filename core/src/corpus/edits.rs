//! An `.edits` file gives a small project and then edits of it:
//!
//! ```text
//! == file tests/test_a.py         the lines below are this file
//! == what the edit does => CODE   the codes it must get, `:review` or `:note` after those that
//! @ tests/test_a.py               do not block; the file to edit, if not the first
//! -old text                       `@ path gone` deletes it, and `@ path -> path` moves it
//! +new text                       without old text, it is appended
//! ```

use super::{Case, Files};
use crate::prelude::*;

pub(super) fn read(source: &str) -> Vec<Case> {
    let (mut base, mut first, mut cases) = (Files::new(), None, Vec::new());
    for section in format!("\n{source}").split("\n== ").skip(1) {
        let (heading, body) = section.split_once('\n').unwrap();
        if let Some(path) = heading.strip_prefix("file ") {
            first.get_or_insert(path.to_owned());
            base.insert(path.into(), format!("{body}\n"));
            continue;
        }
        let (title, expected) = heading.split_once("=>").unwrap();
        cases.push(Case {
            title: title.trim().into(),
            expected: expected.trim().into(),
            command: vec!["true".into()],
            before: base.clone(),
            after: edited(&base, first.as_ref().unwrap(), body),
        });
    }
    cases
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
