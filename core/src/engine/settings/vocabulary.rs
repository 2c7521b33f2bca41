//! What each tool's settings mean, whether they stand in a file or on a command line.
//!
//! A table gives a meaning and its entries. An entry lists a setting's spellings with `|` between
//! them; letter case, `-` and `_` do not count, except in a single letter. Also:
//!
//! - `name=` takes a value on a command line (most meanings imply that);
//! - `!name` has its meaning when it is turned off;
//! - `name*` is every name with that start, and `name` covers `name.anything` too;
//! - `@` is the arguments that are not options, and `$NAME` is a variable.

use super::{Dialect, Meaning};
use crate::prelude::*;

pub(crate) type Table = &'static [(Meaning, &'static str)];

/// The name under which arguments that are not options are recorded.
pub(crate) const ARGUMENTS: &str = "@";

/// What a vocabulary says about one name.
pub(crate) struct Lookup {
    /// The same for every spelling.
    pub(crate) name: String,
    pub(crate) meaning: Meaning,
    pub(crate) takes_value: bool,
    pub(crate) inverted: bool,
    /// Whether a table has it.
    pub(crate) known: bool,
}

pub(crate) fn look_up(dialect: &Dialect, written: &str) -> Lookup {
    let name = normal(written.trim_start_matches('-'));
    let mut stem = name.as_str();
    loop {
        if let Some(mut found) = find(dialect, stem) {
            // `coverage` is a switch, and `coverage.clean` is no part of it.
            if found.meaning == Meaning::Measures && stem != name {
                found.meaning = Meaning::Harmless;
            }
            found.name.push_str(name.get(stem.len()..).unwrap_or_default());
            return found;
        }
        match stem.rsplit_once('.') {
            Some((shorter, _)) => stem = shorter,
            None => break,
        }
    }
    Lookup { name, meaning: Meaning::Unknown, takes_value: false, inverted: false, known: false }
}

fn find(dialect: &Dialect, name: &str) -> Option<Lookup> {
    let rows = dialect.vocabulary.iter().flat_map(|table| table.iter());
    let mut entries = rows.flat_map(|&(meaning, entries)| {
        entries.split_ascii_whitespace().map(move |entry| (meaning, entry))
    });
    entries.find_map(|(meaning, entry)| {
        let spellings = || entry.trim_end_matches('=').split('|');
        let spelling = spellings().find(|spelling| spells(spelling, name))?;
        let first = spellings().next().filter(|first| !first.ends_with('*'));
        let optional = meaning.is_switch()
            || matches!(
                meaning,
                Meaning::Harmless | Meaning::Unknown | Meaning::Tightens | Meaning::Eases
            );
        Some(Lookup {
            name: first.map_or_else(|| name.into(), |first| normal(first.trim_start_matches('!'))),
            meaning,
            takes_value: entry.ends_with('=') || !optional,
            inverted: spelling.starts_with('!'),
            known: true,
        })
    })
}

fn spells(spelling: &str, name: &str) -> bool {
    let spelling = spelling.trim_start_matches('!');
    let mut letters = name.chars();
    match spelling.strip_suffix('*') {
        Some(start) => significant(start).all(|letter| letters.next() == Some(letter)),
        None => significant(spelling).eq(letters),
    }
}

fn normal(name: &str) -> String {
    significant(name).collect()
}

fn significant(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|letter| !matches!(letter, '-' | '_' | ' '));
    letters.map(|letter| if name.len() == 1 { letter } else { letter.to_ascii_lowercase() })
}
