//! What changed inside a line.

use core::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Replacement;
use crate::base::wording::without_middle;
use crate::prelude::*;

/// A longer line is shown in part.
const LINE_BYTES: usize = 200;
/// How much of such a line is kept on each side of a change.
const MARGIN_BYTES: usize = 40;
const MOST_EDITS_SHOWN: usize = 8;
/// The rest of a line counts as one more.
const MOST_TOKENS: usize = 20_000;

/// A line before and after an edit. The two never read the same.
pub(super) struct Pair {
    pub(super) lines: [String; 2],
    pub(super) words: Vec<Replacement>,
    /// How many edits of a long line are in neither.
    pub(super) left_out: usize,
}

impl Pair {
    pub(super) fn new(old: &str, new: &str) -> Self {
        let mut lines = [old, new].map(visible);
        if let [was, is] = &lines
            && was.trim_end() == is.trim_end()
        {
            lines = [old, new].map(|line| visible(&line.replace(' ', "·").replace('\t', "→")));
        }
        let [old, new] = &lines;
        let (mut edits, is_long) = (edits(old, new), old.len().max(new.len()) > LINE_BYTES);
        let left_out = if is_long { edits.len().saturating_sub(MOST_EDITS_SHOWN) } else { 0 };
        edits.truncate(edits.len() - left_out);
        let part =
            |text: &str, range: &Range<usize>| cut(text.get(range.clone()).unwrap_or_default());
        let words = |[was, is]: &[Range<usize>; 2]| Replacement {
            before: part(old, was).trim().into(),
            after: part(new, is).trim().into(),
        };
        let words = edits.iter().map(words).filter(|it| it.before != it.after).collect();
        if is_long {
            let (was, is) = (edits.iter().map(|[was, _]| was), edits.iter().map(|[_, is]| is));
            lines = [near(old, was), near(new, is)];
        }
        Self { lines, words, left_out }
    }
}

/// A line that is set beside no other.
pub(super) fn shown(line: &str) -> String {
    cut(&visible(line))
}

/// Spells out the characters that a terminal would hide, or obey.
fn visible(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    for character in line.chars() {
        let has_no_width = matches!(
            character,
            '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
        );
        match character {
            '\t' => text += "    ",
            ' ' => text.push(' '),
            _ if has_no_width || character.is_control() || character.is_whitespace() => {
                text.extend(character.escape_unicode());
            }
            _ => text.push(character),
        }
    }
    text
}

fn cut(text: &str) -> String {
    without_middle(text, LINE_BYTES - MARGIN_BYTES, MARGIN_BYTES)
}

/// The changed parts of a long line, each with a margin.
fn near<'r>(line: &str, edits: impl Iterator<Item = &'r Range<usize>>) -> String {
    let part = |range: Range<usize>| line.get(range).unwrap_or_default();
    let (mut text, mut at) = (String::new(), 0);
    for edit in edits {
        text += &without_middle(part(at..edit.start), MARGIN_BYTES, MARGIN_BYTES);
        text += &cut(part(edit.clone()));
        at = edit.end;
    }
    text + &without_middle(part(at..line.len()), MARGIN_BYTES, 0)
}

/// Words, numbers and runs of spaces, and each other character by itself.
fn tokens(line: &str) -> Vec<&str> {
    let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut tokens, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next().filter(|_| tokens.len() < MOST_TOKENS) {
        let goes_on = |next: char| match first {
            '0'..='9' => in_word(next) || next == '.',
            ' ' => next == ' ',
            _ => in_word(first) && in_word(next),
        };
        let end = rest.find(|next| !goes_on(next)).unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at(end.max(first.len_utf8()));
        tokens.push(token);
    }
    tokens.extend(Some(rest).filter(|it| !it.is_empty()));
    tokens
}

/// Where two lines begin to differ, and each from there to its last change, all with a margin.
fn middles<'l>(old: &'l str, new: &'l str) -> (usize, [&'l str; 2]) {
    let is_same = |(was, is): &(u8, u8)| was == is;
    let same = old.bytes().zip(new.bytes()).take_while(is_same).count();
    let start = old.floor_char_boundary(same.saturating_sub(LINE_BYTES));
    let [old, new] = [old, new].map(|line| line.split_at(start).1);
    let same = old.bytes().rev().zip(new.bytes().rev()).take_while(is_same).count();
    let end = |line: &str| line.ceil_char_boundary(line.len() - same.saturating_sub(LINE_BYTES));
    (start, [old, new].map(|line| line.split_at(end(line)).0))
}

/// The bytes of `old` that gave way, each with those of `new` that took their place.
pub(super) fn edits(old: &str, new: &str) -> Vec<[Range<usize>; 2]> {
    let (start, middles) = middles(old, new);
    let [old, new] = middles.map(tokens);
    let bytes = |tokens: &[&str], range| -> usize {
        tokens.get::<Range<usize>>(range).unwrap_or_default().iter().map(|it| it.len()).sum()
    };
    let (mut edits, mut was, mut is) = (Vec::<[Range<usize>; 2]>::new(), 0..start, 0..start);
    for edit in capture_diff_slices(Algorithm::Myers, &old, &new) {
        was = was.end..was.end + bytes(&old, edit.old_range());
        is = is.end..is.end + bytes(&new, edit.new_range());
        match edits.last_mut() {
            _ if edit.tag() == DiffTag::Equal => {}
            // A space or a comma that both have does not part two edits.
            Some([before, after]) if was.start - before.end <= 2 => {
                (before.end, after.end) = (was.end, is.end);
            }
            _ => edits.push([was.clone(), is.clone()]),
        }
    }
    edits
}

/// How much of two lines is the same, in hundredths.
fn likeness(old: &str, new: &str) -> usize {
    let (old, new) = (old.trim(), new.trim());
    let same_start = old.bytes().zip(new.bytes()).take_while(|(was, is)| was == is).count();
    let [mut was, is] = [old, new].map(tokens);
    was.sort_unstable();
    let shared: usize =
        is.iter().filter(|it| was.binary_search(it).is_ok()).map(|it| it.len()).sum();
    match 200 * shared.min(old.len()) / (old.len() + new.len()).max(1) {
        _ if old == new => 100,
        share if same_start >= MARGIN_BYTES => share.max(ALIKE),
        share => share,
    }
}

const ALIKE: usize = 50;

pub(super) fn are_alike(old: &str, new: &str) -> bool {
    likeness(old, new) >= ALIKE
}

/// The first line of `old` that seems to have become one of `new`, and that one. Lines that were
/// replaced one for one keep their order.
pub(super) fn first_alike(old: &[&str], new: &[&str]) -> Option<(usize, usize)> {
    let best = |line: &str, others: &[&str]| {
        let scores = others.iter().map(|other| likeness(line, other)).enumerate();
        scores.rev().max_by_key(|&(_, score)| score).filter(|&(_, score)| score >= ALIKE)
    };
    if let ([was, ..], [is, ..]) = (old, new)
        && old.len() == new.len()
        && (old.len() == 1 || are_alike(was, is))
    {
        return Some((0, 0));
    }
    old.iter().enumerate().find_map(|(was, line)| {
        let (is, score) = best(line, new)?;
        let (_, rival) = best(new.get(is)?, old)?;
        (score >= rival).then_some((was, is))
    })
}
