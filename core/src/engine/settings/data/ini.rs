//! INI files and `.properties` files.

use super::Value;
use crate::prelude::*;

/// Each section's name with its text, header included. What precedes the first has no name.
pub(crate) fn sections(text: &str) -> Vec<(&str, String)> {
    let mut sections = vec![("", String::new())];
    // Runners also take a carriage return alone as the end of a line.
    for line in text.lines().flat_map(|line| line.split('\r')) {
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            sections.push((name.trim(), String::new()));
        }
        if let Some((_, body)) = sections.last_mut() {
            body.extend([line, "\n"]);
        }
    }
    sections
}

/// A table of sections.
pub(crate) fn parse(text: &str) -> Value {
    let section = |(name, body): (&str, String)| (name.to_owned(), entries(&body));
    Value::Table(sections(text).into_iter().map(section).collect())
}

/// `key = value` lines. One that is indented further than its key continues the value.
pub(crate) fn entries(text: &str) -> Value {
    let mut entries: Vec<(String, String)> = Vec::new();
    let mut key_indent = usize::MAX;
    for line in text.lines().filter(|line| !line.starts_with('[')) {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        if let Some((_, value)) = entries.last_mut().filter(|_| indent > key_indent) {
            value.extend(["\n", content]);
        } else {
            let (key, value) = content.split_once(['=', ':']).unwrap_or((content, ""));
            entries.push((key.trim().into(), value.trim().into()));
            key_indent = indent;
        }
    }
    let entry = |(key, value): (String, String)| (key, Value::Text(value.trim().into()));
    Value::Table(entries.into_iter().map(entry).collect())
}
