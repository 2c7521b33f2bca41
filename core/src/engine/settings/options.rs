//! A tool's command line, as settings.

use super::{ARGUMENTS, Dialect, Meaning, Options, Settings, SingleDash, listed, look_up};
use crate::prelude::*;

/// Splits as a shell would, or at spaces if the quotes do not pair up.
pub(crate) fn split(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect())
}

pub(crate) fn read(words: &[String], settings: &mut Settings) {
    let dialect = settings.dialect;
    let record = dialect.options.record_option;
    let mut words = words.iter().filter(|word| !word.is_empty() && *word != "--").peekable();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            record(ARGUMENTS, word, settings);
            continue;
        }
        for (name, attached) in spell_out(word, dialect) {
            let lookup = look_up(dialect, &name);
            let is_value = |next: &&String| match lookup.known {
                _ if listed("true false", next) => true,
                true => lookup.takes_value && !next.starts_with('-'),
                false => !next.starts_with('-') && !next.contains(['/', '*']),
            };
            let value = attached.or_else(|| words.next_if(is_value).cloned());
            match (name.strip_prefix("--no-").filter(|_| !lookup.known), value) {
                (Some(negated), None) => record(&format!("--{negated}"), "false", settings),
                (_, value) => record(&name, value.as_deref().unwrap_or("true"), settings),
            }
        }
    }
}

/// The options in one word, each with the value that is attached to it: `-xk=a`, `-n4`, `-Da=b`.
fn spell_out(word: &str, dialect: &Dialect) -> Vec<(String, Option<String>)> {
    let pair = |text: &str| match text.split_once('=') {
        Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
        None => (text.to_owned(), None),
    };
    let Options { single_dash, is_test_property, .. } = dialect.options;
    if let Some(is_test_property) = is_test_property.filter(|_| word.starts_with("-D")) {
        let (name, value) = pair(word.trim_start_matches("-D"));
        let is_ours = is_test_property(&name);
        return Vec::from_iter(is_ours.then(|| (name, value.or_else(|| Some("true".into())))));
    }
    let whole = pair(word);
    let may_be_word = single_dash != SingleDash::Letters;
    if word.starts_with("--") || (may_be_word && look_up(dialect, &whole.0).known) {
        return vec![whole];
    }
    let mut options = Vec::new();
    let mut letters = word.trim_start_matches('-').chars();
    while let Some(letter) = letters.next() {
        let name = format!("-{letter}");
        let lookup = look_up(dialect, &name);
        if !lookup.known || single_dash == SingleDash::Word {
            return vec![whole];
        }
        let rest = letters.as_str().trim_start_matches('=');
        options.push((name, (lookup.takes_value && !rest.is_empty()).then(|| rest.to_owned())));
        if lookup.takes_value {
            break;
        }
    }
    options
}

/// Records an option by the vocabulary alone. A dialect's own way falls back on this.
pub(crate) fn record_option(name: &str, value: &str, settings: &mut Settings) {
    let is_list = matches!(
        look_up(settings.dialect, name).meaning,
        Meaning::Only | Meaning::Tightens | Meaning::Measured | Meaning::Unmeasured
    ) && !value.contains(['{', '$']);
    let items = if is_list { value.split([',', ' ']).collect() } else { vec![value] };
    settings.set(name, items.into_iter().map(String::from).collect());
}

/// Likewise for a variable of the environment.
pub(crate) fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    settings.set(&format!("${name}"), vec![value.into()]);
}
