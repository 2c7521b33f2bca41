//! The patch text of the `apply_patch` tool, which began in Codex.
//!
//! The reader is more forgiving than Codex: a patch that Codex rejects writes nothing, while a
//! file that we overlooked would be written unjudged.

use super::edit::{Edit, Write};
use crate::prelude::*;

/// One change within a file. Context lines are in both `old` and `new`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// Lines to pass, in order, before looking for `old`.
    anchors: Vec<String>,
    old: Vec<String>,
    new: Vec<String>,
    ends_file: bool,
}

/// `None` if the text is not a patch or names no file.
pub(crate) fn parse(text: &str) -> Option<Vec<Write>> {
    let mut lines = text.lines();
    lines.find(|line| line.trim() == "*** Begin Patch")?;
    let mut writes: Vec<Write> = Vec::new();
    for line in lines {
        // Among hunks a leading space marks context, even if the rest looks like a header.
        let in_hunks = matches!(writes.last(), Some(Write { edit: Edit::Patch(_), .. }));
        let marker = if in_hunks { line.trim_end() } else { line.trim() };
        let path = |header: &str| marker.strip_prefix(header).map(|path| path.trim().to_owned());
        if marker == "*** End Patch" {
            break;
        } else if let Some(path) = path("*** Add File:") {
            writes.push(Write::new(path, Edit::Overwrite(String::new())));
        } else if let Some(path) = path("*** Delete File:") {
            writes.push(Write::new(path, Edit::Delete));
        } else if let Some(path) = path("*** Update File:") {
            writes.push(Write::new(path, Edit::Patch(Vec::new())));
        } else if let Some(write) = writes.last_mut() {
            match (path("*** Move to:"), &mut write.edit) {
                (Some(destination), _) => write.destination = Some(destination),
                (None, Edit::Patch(hunks)) => add_to_hunks(hunks, line),
                (None, Edit::Overwrite(text)) => {
                    text.extend(line.strip_prefix('+').into_iter().flat_map(|line| [line, "\n"]));
                }
                (None, _) => {}
            }
        }
    }
    (!writes.is_empty()).then_some(writes)
}

fn add_to_hunks(hunks: &mut Vec<Hunk>, line: &str) {
    let anchor = line.strip_prefix("@@");
    let has_lines = |hunk: &Hunk| !hunk.old.is_empty() || !hunk.new.is_empty();
    if hunks.last().is_none_or(|hunk| anchor.is_some() && has_lines(hunk)) {
        hunks.push(Hunk::default());
    }
    let Some(hunk) = hunks.last_mut() else { return };
    if let Some(anchor) = anchor {
        hunk.anchors.extend(Some(anchor.trim()).filter(|it| !it.is_empty()).map(String::from));
    } else if line.trim_end() == "*** End of File" {
        hunk.ends_file = true;
    } else if let Some(added) = line.strip_prefix('+') {
        hunk.new.push(added.into());
    } else if let Some(removed) = line.strip_prefix('-') {
        hunk.old.push(removed.into());
    } else if !line.is_empty() || (has_lines(hunk) && !hunk.ends_file) {
        let context = line.strip_prefix(' ').unwrap_or(line);
        hunk.old.push(context.into());
        hunk.new.push(context.into());
    }
}

/// `None` if a hunk's lines are not in the text.
pub(crate) fn apply(hunks: &[Hunk], text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let mut rest = lines.as_slice();
    let (mut result, mut appended): (Vec<&str>, Vec<&str>) = (Vec::new(), Vec::new());
    for hunk in hunks {
        for anchor in &hunk.anchors {
            let at = rest.iter().position(|line| line.trim() == anchor)?;
            result.extend(rest.split_off(..=at)?);
        }
        if hunk.old.is_empty() {
            // Codex puts lines that have no context at the end of the file.
            appended.extend(hunk.new.iter().map(String::as_str));
            continue;
        }
        let (at, old, new) = hunk.locate(rest)?;
        result.extend(rest.split_off(..at)?);
        rest.split_off(..old.len())?;
        result.extend(new.iter().map(String::as_str));
    }
    Some(result.iter().chain(rest).chain(&appended).flat_map(|line| [line, "\n"]).collect())
}

impl Hunk {
    /// Where the hunk applies, with its lines. A blank last line may stand for the final newline.
    fn locate(&self, lines: &[&str]) -> Option<(usize, &[String], &[String])> {
        fn without_blank_end(lines: &[String]) -> &[String] {
            lines.strip_suffix(&[String::new()]).unwrap_or(lines)
        }
        let exact = (self.old.as_slice(), self.new.as_slice());
        let trimmed = (without_blank_end(&self.old), without_blank_end(&self.new));
        [exact, trimmed].into_iter().find_map(|(old, new)| {
            let from = if self.ends_file { lines.len().checked_sub(old.len())? } else { 0 };
            let strictest_first: [fn(&str) -> &str; 3] = [|line| line, str::trim_end, str::trim];
            let find = |form| find_lines(lines.get(from..)?, old, form);
            Some((from + strictest_first.into_iter().find_map(find)?, old, new))
        })
    }
}

/// The first place where `wanted` occurs in `lines`, both taken in the given form. It searches the
/// joined text, because comparing line by line is quadratic on a repetitive file.
pub(crate) fn find_lines(
    lines: &[impl AsRef<str>],
    wanted: &[impl AsRef<str>],
    form: fn(&str) -> &str,
) -> Option<usize> {
    fn joined(lines: &[impl AsRef<str>], form: fn(&str) -> &str) -> String {
        let framed = lines.iter().flat_map(|line| [form(line.as_ref()), "\n"]);
        ["\n"].into_iter().chain(framed).collect()
    }
    let text = joined(lines, form);
    let (earlier, _) = text.split_once(&joined(wanted, form))?;
    Some(earlier.matches('\n').count())
}

#[cfg(test)]
mod tests {
    use super::super::edit::Content;
    use super::*;

    fn patched(text: &str, hunks: &str) -> Content {
        let patch = format!("*** Begin Patch\n*** Update File: a\n{hunks}*** End Patch\n");
        parse(&patch).unwrap()[0].edit.apply(&Content::text(text))
    }

    #[test]
    fn reads_every_file_of_a_patch_also_inside_a_here_document() {
        let patch = "<<'EOF'\r\n*** Begin Patch\r\n*** Add File: a b.py\r\n+x\r\n+\r\n  \
                     *** Delete File: /c\r\n*** Update File: d\r\n*** Move to: e f\r\n\
                     *** End Patch\r\nEOF";
        let moved = Write::new("d".into(), Edit::Patch(Vec::new()));
        let expected = [
            Write::new("a b.py".into(), Edit::Overwrite("x\n\n".into())),
            Write::new("/c".into(), Edit::Delete),
            Write { destination: Some("e f".into()), ..moved },
        ];
        assert_eq!(parse(patch).unwrap(), expected);
    }

    #[test]
    fn text_without_a_file_is_no_patch() {
        for text in ["", "ls", "*** Add File: a\n+x", "*** Begin Patch\n*** End Patch"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn hunks_apply_where_codex_would_put_them() {
        for (text, hunks, expected) in [
            ("a\nx\nb\nx\n", "@@ b\n-x\n+y\n", "a\nx\nb\ny\n"),
            ("x\nx\n", "@@\n-x\n+1\n@@\n-x\n+2\n", "1\n2\n"),
            ("x\nx\n", "-x\n+y\n*** End of File\n", "x\ny\n"),
            ("  x\nx\n", "@@\n-x\n+y\n", "  x\ny\n"),
            ("  x  \n", "@@\n-x\n+y\n", "y\n"),
            ("a\nb", "@@ a\n+c\n", "a\nb\nc\n"),
            ("a\n\nb\n", "@@\n a\n\n-b\n+c\n\n", "a\n\nc\n"),
            ("*** End Patch\nx\n", "@@\n *** End Patch\n-x\n+y\n", "*** End Patch\ny\n"),
        ] {
            assert_eq!(patched(text, hunks), Content::text(expected), "{hunks}");
        }
        assert_eq!(patched("ab\n", "@@\n-b\n+c\n"), Content::Unknown);
    }
}
