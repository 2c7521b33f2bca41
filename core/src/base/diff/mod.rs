//! A change to some text, as a person is shown it.

mod lines;
mod words;

use core::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::lines::Edit;
pub(crate) use self::lines::Numbered;
use self::words::Pair;
use super::path::ProjectPath;
use super::wording::counted;
use crate::prelude::*;

const CONTEXT_LINES: usize = 2;
/// A finding shows about this many changed lines of one text, and counts the others.
const PAGE_LINES: usize = 40;
/// A longer run of changed lines is cut into several edits, so that a page has both of its sides.
const EDIT_LINES: usize = 20;

/// Changed lines that stand together, with the lines around them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub path: ProjectPath,
    /// Of its first line. Null if the text is a summary, and not the file's own.
    pub line: Option<u32>,
    /// Each starts with `-`, `+`, a space for context, or `\` for a remark. `…` stands for part of a
    /// long line, and a character that cannot be seen is spelled out.
    pub lines: Vec<String>,
    /// The changed words, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Replacement>,
}

/// One of the two is empty for words that were only added or removed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Context,
    Removed,
    Added,
    Remark,
}

/// A line of a [`Section`], with the bytes of its changed words.
pub(crate) struct Line<'s> {
    pub(crate) sign: Sign,
    pub(crate) text: &'s str,
    pub(crate) marks: Vec<Range<usize>>,
}

impl Sign {
    pub(crate) fn symbol(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Removed => '-',
            Self::Added => '+',
            Self::Remark => '\\',
        }
    }

    fn split(line: &str) -> (Self, &str) {
        let signed = |sign: Self| Some((sign, line.strip_prefix(sign.symbol())?));
        let known = [Self::Context, Self::Removed, Self::Added, Self::Remark].into_iter();
        known.filter_map(signed).next().unwrap_or((Self::Remark, line))
    }
}

impl Section {
    fn new(path: &ProjectPath, line: Option<usize>) -> Self {
        let line = line.and_then(|line| line.try_into().ok());
        Self { path: path.clone(), line, lines: Vec::new(), words: Vec::new() }
    }

    /// The start of a text that is new.
    pub(crate) fn adding(path: &ProjectPath, line: u32, text: &str) -> Vec<Self> {
        TextDiff::new(path, ["", text], Some([line; 2])).around(None)
    }

    /// The start of a text that did not change.
    pub(crate) fn quoting(path: &ProjectPath, line: Option<u32>, text: &str) -> Self {
        let mut section = Self { line, ..Self::new(path, None) };
        let mut lines = text.lines();
        lines.by_ref().take(EDIT_LINES).for_each(|line| section.push(Sign::Context, line));
        if let more @ 1.. = lines.count() {
            section.push(Sign::Remark, &counted(more, "more line"));
        }
        section
    }

    fn push(&mut self, sign: Sign, text: &str) {
        let text = words::shown(text);
        let words = |before: &str, after: &str| Replacement {
            before: before.trim().into(),
            after: after.trim().into(),
        };
        self.words.extend(match sign {
            _ if text.trim().is_empty() => None,
            Sign::Removed => Some(words(&text, "")),
            Sign::Added => Some(words("", &text)),
            Sign::Context | Sign::Remark => None,
        });
        self.lines.push(format!("{}{text}", sign.symbol()));
    }

    /// A line that was edited comes straight before what it became.
    fn push_edit(&mut self, old: &[&str], new: &[&str]) {
        let (mut old, mut new) = (old, new);
        while let Some((was, is)) = words::first_alike(old, new) {
            let ((removed, old_rest), (added, new_rest)) = (old.split_at(was), new.split_at(is));
            let ([was, old_rest @ ..], [is, new_rest @ ..]) = (old_rest, new_rest) else { break };
            self.push_unlike(removed, added);
            let Pair { lines: [was, is], words, left_out } = Pair::new(was, is);
            self.lines.extend([format!("-{was}"), format!("+{is}")]);
            self.words.extend(words);
            if left_out > 0 {
                let more = counted(left_out, "more change");
                self.push(Sign::Remark, &format!("{more} in this line not shown"));
            }
            (old, new) = (old_rest, new_rest);
        }
        self.push_unlike(old, new);
    }

    fn push_unlike(&mut self, removed: &[&str], added: &[&str]) {
        removed.iter().for_each(|line| self.push(Sign::Removed, line));
        added.iter().for_each(|line| self.push(Sign::Added, line));
    }

    pub(crate) fn with_sign(&self, sign: Sign) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter().map(|line| Sign::split(line));
        lines.filter(move |(own, _)| *own == sign).map(|(_, text)| text)
    }

    pub(crate) fn marked_lines(&self) -> Vec<Line<'_>> {
        let line = |(sign, text)| Line { sign, text, marks: Vec::new() };
        let mut lines: Vec<_> = self.lines.iter().map(|it| line(Sign::split(it))).collect();
        for at in 1..lines.len() {
            if let Some([old, new]) = lines.get_mut(at - 1..=at)
                && (old.sign, new.sign) == (Sign::Removed, Sign::Added)
                && words::are_alike(old.text, new.text)
            {
                let edits = words::edits(old.text, new.text).into_iter();
                (old.marks, new.marks) = edits.map(|[was, is]| (was, is)).unzip();
            }
        }
        lines
    }
}

/// Two versions of a text, compared line by line.
pub(crate) struct TextDiff {
    path: ProjectPath,
    lines: [Numbered; 2],
    /// The number that the first line of each version has in its file, if it is from there.
    starts: Option<[usize; 2]>,
    edits: Vec<Edit>,
}

impl TextDiff {
    pub(crate) fn new(path: &ProjectPath, texts: [&str; 2], starts: Option<[u32; 2]>) -> Self {
        let [old, new] = texts;
        let only_ends_differ = old != new && old.lines().eq(new.lines());
        let lines = texts.map(|text| match only_ends_differ && !text.ends_with('\n') {
            true => Numbered::new(format!("{text}\n(no newline at the end)")),
            false => Numbered::new(text.into()),
        });
        let [old, new] = &lines;
        let mut edits = Vec::new();
        for mut rest in old.edits(new) {
            while rest.iter().any(|side| !side.is_empty()) {
                edits.push(rest.each_mut().map(|side| {
                    let start = side.start;
                    side.start = side.end.min(start + EDIT_LINES);
                    start..side.start
                }));
            }
        }
        let starts = starts.map(|starts| starts.map(|start| start as usize));
        Self { path: path.clone(), lines, starts, edits }
    }

    /// Both versions of a file, of which one that is absent is empty.
    pub(crate) fn of_bytes(
        path: &ProjectPath,
        bytes: [Option<&[u8]>; 2],
        starts: [u32; 2],
    ) -> Self {
        let text = |bytes: &[u8]| match super::text::decode(bytes) {
            Ok(text) if !text.contains('\0') => text.into_owned(),
            _ if !bytes.contains(&0) => bytes.iter().copied().map(char::from).collect(),
            _ => format!("(binary, {} bytes, {})", bytes.len(), super::digest::Digest::of(bytes)),
        };
        let [old, new] = bytes.map(|bytes| bytes.map(text).unwrap_or_default());
        Self::new(path, [&old, &new], Some(starts))
    }

    /// About how much memory it takes.
    pub(crate) fn size(&self) -> usize {
        self.lines.iter().map(Numbered::size).sum()
    }

    pub(crate) fn whole(&self) -> Vec<Section> {
        self.sections(&self.edits)
    }

    /// The page of changes that has `line` of the new version, or else the first.
    pub(crate) fn around(&self, line: Option<u32>) -> Vec<Section> {
        self.page(&self.edits, line)
    }

    /// The changes to these lines of the old version and of the new, as their files number them.
    pub(crate) fn within(&self, wanted: [&[Range<u32>]; 2]) -> Vec<Section> {
        self.page(&Vec::from_iter(self.edits_within(wanted)), None)
    }

    fn edits_within(&self, [was, is]: [&[Range<u32>]; 2]) -> impl Iterator<Item = Edit> {
        let [old_start, new_start] = self.starts.unwrap_or([1; 2]);
        let common = |own: &Range<usize>, start: usize, wanted: &[Range<u32>]| {
            let clipped = wanted.iter().map(|it| {
                let [from, to] = [it.start, it.end].map(|it| (it as usize).saturating_sub(start));
                from.max(own.start)..to.min(own.end)
            });
            let clipped = clipped.filter(|it| !it.is_empty());
            clipped.reduce(|all, it| all.start.min(it.start)..all.end.max(it.end))
        };
        self.edits.iter().filter_map(move |[old, new]| {
            match (common(old, old_start, was), common(new, new_start, is)) {
                (None, None) => None,
                (Some(removed), _) if new.is_empty() => Some([removed, new.clone()]),
                (_, Some(added)) if old.is_empty() => Some([old.clone(), added]),
                _ => Some([old.clone(), new.clone()]),
            }
        })
    }

    fn page(&self, edits: &[Edit], line: Option<u32>) -> Vec<Section> {
        let size = |edits: &[Edit]| edits.iter().flatten().map(|side| side.len()).sum::<usize>();
        let [_, start] = self.starts.unwrap_or([1; 2]);
        let wanted = line.map_or(0, |line| (line as usize).saturating_sub(start));
        let (mut page, mut lines) = (0..0, 0);
        for (at, [old, new]) in edits.iter().enumerate() {
            if lines + old.len() + new.len() > PAGE_LINES {
                if new.start > wanted || line.is_none() {
                    break;
                }
                (page.start, lines) = (at, 0);
            }
            (page.end, lines) = (at + 1, lines + old.len() + new.len());
        }
        let mut sections = self.sections(edits.get(page).unwrap_or_default());
        if let (Some(last), more @ 1..) = (sections.last_mut(), size(edits) - lines) {
            last.push(Sign::Remark, &format!("{} not shown", counted(more, "more changed line")));
        }
        sections
    }

    fn sections(&self, edits: &[Edit]) -> Vec<Section> {
        let [old_lines, new_lines] = &self.lines;
        let is_kept = |at: &usize| {
            let next = self.edits.get(self.edits.partition_point(|[_, new]| new.end <= *at));
            *at < new_lines.len() && next.is_none_or(|[_, new]| !new.contains(at))
        };
        let quote = |section: &mut Section, lines: Range<usize>| {
            new_lines.lines(lines).for_each(|line| section.push(Sign::Context, line));
        };
        let adjoin = |[_, first]: &Edit, [_, next]: &Edit| {
            let mut between = first.end..next.start;
            between.len() <= 2 * CONTEXT_LINES + 1 && between.all(|at| is_kept(&at))
        };
        let section = |edits: &[Edit]| {
            let [_, first] = edits.first()?;
            let mut at = first.start;
            at -= (0..at).rev().take(CONTEXT_LINES).take_while(is_kept).count();
            let mut section = Section::new(&self.path, self.starts.map(|[_, start]| start + at));
            for [old, new] in edits {
                quote(&mut section, at..new.start);
                let (removed, added) = (old_lines.lines(old.clone()), new_lines.lines(new.clone()));
                section.push_edit(&Vec::from_iter(removed), &Vec::from_iter(added));
                at = new.end;
            }
            quote(&mut section, at..at + (at..).take(CONTEXT_LINES).take_while(is_kept).count());
            Some(section)
        };
        edits.chunk_by(adjoin).filter_map(section).collect()
    }
}

#[cfg(test)]
mod tests;
