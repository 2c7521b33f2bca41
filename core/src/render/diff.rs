//! A diff as rows of text, with `^` under the changed words.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use crate::base::diff::{Line, Section, Sign};
use crate::base::text::plain_line;
use crate::prelude::*;

/// The rows of a section, each at most `width` wide. A longer line goes on in the next row.
pub(super) fn rows(section: &Section, width: usize) -> Vec<String> {
    let lines = section.marked_lines();
    let indent = |line: &&Line| line.text.len() - line.text.trim_start_matches(' ').len();
    let is_code = |line: &&Line| line.sign != Sign::Remark && !line.text.trim().is_empty();
    let margin = lines.iter().filter(is_code).map(|line| indent(&line)).min().unwrap_or(0);
    let mut rows = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        // Of an edited line and what it became, the new one is marked, unless it only lost words.
        let next_is_marked =
            lines.get(at + 1).is_some_and(|next| next.marks.iter().any(|it| !it.is_empty()));
        let has_carets = line.sign == Sign::Added || !next_is_marked;
        let skipped = if line.sign == Sign::Remark { 0 } else { margin };
        let pieces = pieces(line, skipped, width.saturating_sub(2).max(8));
        for (number, piece) in pieces.iter().enumerate() {
            let sign = if number == 0 { line.sign.symbol() } else { '…' };
            rows.push(row(line.sign, sign, piece));
            rows.extend(carets(line.sign, piece).filter(|_| has_carets));
        }
    }
    rows
}

/// Runs of text, each with whether it changed.
type Piece = Vec<(String, bool)>;

fn pieces(line: &Line, skipped: usize, width: usize) -> Vec<Piece> {
    let (mut pieces, mut piece, mut used) = (Vec::new(), Piece::new(), 0);
    for (at, letter) in line.text.char_indices().skip(skipped) {
        let is_marked = line.marks.iter().any(|mark| mark.contains(&at));
        let letter = plain_line(letter.encode_utf8(&mut [0; 4]));
        if used + display_width(&letter) > width {
            pieces.push(core::mem::take(&mut piece));
            used = 0;
        }
        used += display_width(&letter);
        match piece.last_mut() {
            Some((run, was_marked)) if *was_marked == is_marked => *run += &letter,
            _ => piece.push((letter, is_marked)),
        }
    }
    pieces.push(piece);
    pieces
}

fn style(sign: Sign) -> Style {
    match sign {
        Sign::Removed => AnsiColor::Red.on_default(),
        Sign::Added => AnsiColor::Green.on_default(),
        Sign::Remark => Style::new().dimmed(),
        Sign::Context => Style::new(),
    }
}

fn row(sign: Sign, symbol: char, piece: &Piece) -> String {
    let style = style(sign);
    let run = |(text, is_marked): &(String, bool)| {
        let style = if *is_marked { style.invert() } else { style };
        format!("{style}{text}{style:#}")
    };
    let gap = if piece.is_empty() { "" } else { " " };
    format!("{style}{symbol}{style:#}{gap}{}", String::from_iter(piece.iter().map(run)))
}

fn carets(sign: Sign, piece: &Piece) -> Option<String> {
    let under = |(text, is_marked): &(String, bool)| {
        (if *is_marked { "^" } else { " " }).repeat(display_width(text))
    };
    let (style, carets) = (style(sign), String::from_iter(piece.iter().map(under)));
    carets.contains('^').then(|| format!("  {style}{}{style:#}", carets.trim_end()))
}

/// The path and the first line.
pub(super) fn place(section: &Section) -> String {
    let line = section.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}", section.path)
}
