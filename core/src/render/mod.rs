//! Results as people and other programs read them.

pub mod checks;
pub mod evidence;
pub mod findings;
pub mod gate;
pub mod github;
pub mod governance;
pub mod outline;
pub mod rules;
pub mod sarif;
pub mod shards;

use core::fmt;

use anstyle::{AnsiColor, Style};

use crate::prelude::*;

pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARY: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
const FRAME: Style = AnsiColor::Blue.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();

/// Untrusted text made safe for a terminal: escape sequences, control characters and the marks that
/// reorder text are dropped. Newlines and tabs stay.
pub fn plain(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\x1b' if characters.next_if_eq(&'[').is_some() => {
                while characters.next_if(|next| matches!(next, ' '..='?')).is_some() {}
                characters.next_if(|next| matches!(next, '@'..='~'));
            }
            '\x1b' if characters.next_if_eq(&']').is_some() => {
                while characters.next_if(|next| !next.is_control()).is_some() {}
            }
            '\x1b' => drop(characters.next_if_eq(&'\\')),
            '\n' | '\t' => kept.push(character),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if character.is_control() => {}
            _ => kept.push(character),
        }
    }
    kept
}

/// As [`plain`], on one line.
pub fn plain_line(text: &str) -> String {
    plain(text).replace('\n', " ")
}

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

/// A length of time, as precisely as a person wants it.
pub(crate) fn duration(ms: u64) -> String {
    match ms / 1000 {
        0..60 => format!("{}.{} s", ms / 1000, ms % 1000 / 100),
        seconds @ 60..600 if seconds % 60 > 0 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds @ 60..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn terminal_codes_are_dropped_whole() {
        let hostile = "\x1b[31mred\x1b[0m\r\x1b]0;title\x07 \u{202e}text\u{9b}\n";
        assert_eq!(super::plain(hostile), "red text\n");
    }
}
