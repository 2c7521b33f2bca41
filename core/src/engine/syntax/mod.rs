//! One small syntax tree for every language.
//!
//! A front end lowers its parser's tree into [`Node`]s. Layout, comments, quotes and parentheses
//! are gone, and literals are in one spelling. A construct that has no [`Kind`] of its own stays as
//! [`Kind::Other`] with its children, and types and modifiers stay as [`details`], so nothing is
//! dropped unseen.

pub(crate) mod concrete;
pub(crate) mod details;
pub(crate) mod literal;
mod node;
mod views;

use core::fmt;

pub(crate) use node::{Kind, Node, Span};

/// The deepest nesting that is analysed.
pub(crate) const MAX_DEPTH: usize = 512;
/// The most words and punctuation marks that a parser is given. Each costs a few hundred bytes.
pub(crate) const MAX_TOKENS: usize = 500_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SyntaxError {
    UnknownLanguage,
    Invalid { line: u32 },
    TooDeep,
    TooDense,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownLanguage => formatter.write_str("its language has no analyser"),
            Self::Invalid { line } => write!(formatter, "line {line} does not parse"),
            Self::TooDeep => write!(formatter, "it is nested more than {MAX_DEPTH} deep"),
            Self::TooDense => write!(formatter, "it has more than {MAX_TOKENS} tokens"),
        }
    }
}

/// Refuses a text past [`MAX_TOKENS`], without knowing its language.
pub(crate) fn admit(text: &str) -> Result<(), SyntaxError> {
    if has_more_tokens(text.as_bytes(), MAX_TOKENS) { Err(SyntaxError::TooDense) } else { Ok(()) }
}

pub(crate) fn has_more_tokens(text: &[u8], than: usize) -> bool {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let runs = text.chunk_by(|one, next| in_word(one) && in_word(next));
    text.len() > than && runs.filter(|run| !run.trim_ascii().is_empty()).nth(than).is_some()
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(source: &str, offset: u32) -> u32 {
    let before = source.as_bytes().get(..offset as usize).unwrap_or(source.as_bytes());
    memchr::memchr_iter(b'\n', before).count() as u32 + 1
}

/// The runs of letters, digits, `_` and `$` in a text.
pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter| !is_word_letter(letter)).filter(|word| !word.is_empty())
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let stands_alone = |start: usize| {
        text.get(..start).is_some_and(|before| !before.ends_with(in_word))
            && text.get(start + word.len()..).is_some_and(|after| !after.starts_with(in_word))
    };
    !word.is_empty() && memchr::memmem::find_iter(text.as_bytes(), word).any(stands_alone)
}

#[inline]
pub(crate) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}
