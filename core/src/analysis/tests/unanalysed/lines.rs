//! The lines of code in a text, without its comments and its layout.

use crate::ecosystems::layout::Notation;
use crate::engine::syntax::is_word_letter;
use crate::prelude::*;

/// Words, quoted texts, brackets and runs of other signs.
pub(super) type Line<'t> = Vec<&'t str>;

pub(super) fn of(mut text: &str, notation: Notation) -> Vec<Line<'_>> {
    let (mut lines, mut line) = (Vec::new(), Line::new());
    let mut follows_space = true;
    while let Some(first) = text.chars().next() {
        let comment = comment(text, notation, follows_space);
        let length = comment.unwrap_or_else(|| token(text, first));
        let Some((token, rest)) = text.split_at_checked(length) else { break };
        let is_margin = notation.is_indented && line.is_empty() && token.trim().is_empty();
        match first {
            '\n' if line.iter().all(|it| it.trim().is_empty()) => line.clear(),
            '\n' => lines.push(core::mem::take(&mut line)),
            _ if comment.is_some() || (first.is_whitespace() && !is_margin) => {}
            _ => {
                line.extend(
                    (notation.is_spaced && follows_space && !line.is_empty()).then_some(" "),
                );
                line.push(token);
            }
        }
        (text, follows_space) = (rest, first.is_whitespace());
    }
    lines.extend(Some(line).filter(|line| line.iter().any(|it| !it.trim().is_empty())));
    lines
}

/// The length of the comment that `text` starts with. One that speaks to a runner is code.
fn comment(text: &str, notation: Notation, follows_space: bool) -> Option<usize> {
    const DIRECTIVES: &[&str] = &[
        "@test",
        "@group",
        "@requires",
        "@dataProvider",
        "@depends",
        "@doesNot",
        "@expected",
        "@testWith",
        "CHECK",
        "RUN:",
        "XFAIL",
        "REQUIRES:",
        "expected-",
        "#!",
        "iex>",
    ];
    let line_end = || text.find('\n').unwrap_or(text.len());
    let length = match notation.block_comment.filter(|(start, _)| text.starts_with(start)) {
        Some((_, end)) => text.find(end).map_or(text.len(), |at| at + end.len()),
        // As in `$#` or `https://`, the sign may be part of a word.
        None if follows_space && notation.line_comments.iter().any(|it| text.starts_with(it)) => {
            line_end()
        }
        None => return None,
    };
    let comment = text.get(..length)?;
    (!DIRECTIVES.iter().any(|it| comment.contains(it))).then_some(length)
}

/// The length of the token that `text` starts with.
fn token(text: &str, first: char) -> usize {
    let run = |belongs: fn(char) -> bool| text.find(|it| !belongs(it)).unwrap_or(text.len());
    match first {
        '"' | '\'' | '`' => quoted(text, first).unwrap_or(1),
        _ if is_word_letter(first) => run(is_word_letter),
        ' ' | '\t' => run(|it| matches!(it, ' ' | '\t')),
        '+' | '-' | '<' | '>' | '=' | '&' | '|' => run(|it| "+-<>=&|".contains(it)),
        _ => first.len_utf8(),
    }
}

/// The length of a quoted text. An apostrophe that its line does not close starts none.
fn quoted(text: &str, quote: char) -> Option<usize> {
    if let Some(inside) = text.strip_prefix("\"\"\"") {
        return Some(inside.find("\"\"\"")? + 6);
    }
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '\n' if quote == '\'' => break,
            _ if letter == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}
