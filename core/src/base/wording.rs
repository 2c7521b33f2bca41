//! Numbers and lists as a message words them.

use core::fmt;

use super::text::plain_line;
use crate::prelude::*;

/// "1 file", "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few of a list, and how many more there are.
pub(crate) fn some_of(items: &[impl fmt::Display]) -> String {
    const SHOWN: usize = 8;
    let shown = items.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A command on one line. An argument of several lines is a whole program, and is left out.
pub(crate) fn command(argv: &[String]) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=./:".contains(letter);
    let shown = |word: &String| match word {
        _ if word.trim().contains('\n') => "...".into(),
        _ if !word.is_empty() && word.chars().all(is_plain) => word.clone(),
        _ => shlex::try_quote(word).unwrap_or_default().into_owned(),
    };
    plain_line(&Vec::from_iter(argv.iter().map(shown)).join(" "))
}

/// A length of time, as precisely as a person wants it.
pub(crate) fn duration(ms: u64) -> String {
    match ms / 1000 {
        0..60 => format!("{}.{} s", ms / 1000, ms % 1000 / 100),
        seconds @ 60..600 if seconds % 60 > 0 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds @ 60..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    }
}

/// The first and last bytes of a text that has more than these.
pub(crate) fn without_middle(text: &str, head: usize, tail: usize) -> String {
    if text.len() <= head + tail {
        return text.into();
    }
    let (head, _) = text.split_at(text.floor_char_boundary(head));
    let (_, tail) = text.split_at(text.ceil_char_boundary(text.len() - tail));
    format!("{head}…{tail}")
}
