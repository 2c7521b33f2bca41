//! A tool's command line, as settings.

use super::super::setting::{Meaning, Settings, listed};
use super::super::vocabulary::{ARGUMENTS, Tool, look_up};
use crate::prelude::*;

/// Splits as a shell would, or at spaces if the quotes do not pair up.
pub(crate) fn split(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect())
}

pub(crate) fn read(words: &[String], settings: &mut Settings) {
    let tool = settings.tool;
    let mut words = words.iter().filter(|word| !word.is_empty() && *word != "--").peekable();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            record(ARGUMENTS, word, settings);
            continue;
        }
        for (name, attached) in spell_out(word, tool) {
            let term = look_up(tool, &name);
            let is_value = |next: &&String| match term.known {
                _ if listed("true false", next) => true,
                true => term.takes_value && !next.starts_with('-'),
                false => !next.starts_with('-') && !next.contains(['/', '*']),
            };
            let value = attached.or_else(|| words.next_if(is_value).cloned());
            match (name.strip_prefix("--no-").filter(|_| !term.known), value) {
                (Some(negated), None) => record(&format!("--{negated}"), "false", settings),
                (_, value) => record(&name, value.as_deref().unwrap_or("true"), settings),
            }
        }
    }
}

/// The options in one word, each with the value that is attached to it: `-xk=a`, `-n4`, `-Da=b`.
fn spell_out(word: &str, tool: Tool) -> Vec<(String, Option<String>)> {
    let pair = |text: &str| match text.split_once('=') {
        Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
        None => (text.to_owned(), None),
    };
    if matches!(tool, Tool::Maven | Tool::Gradle) && word.starts_with("-D") {
        let (name, value) = pair(word.trim_start_matches("-D"));
        let is_ours =
            super::super::formats::maven::is_test_property(&name) || name.starts_with("junit.");
        return Vec::from_iter(is_ours.then(|| (name, value.or_else(|| Some("true".into())))));
    }
    let whole = pair(word);
    let has_long_single_dash = matches!(tool, Tool::Go | Tool::Maven | Tool::Tox);
    if word.starts_with("--") || (has_long_single_dash && look_up(tool, &whole.0).known) {
        return vec![whole];
    }
    let mut options = Vec::new();
    let mut letters = word.trim_start_matches('-').chars();
    while let Some(letter) = letters.next() {
        let name = format!("-{letter}");
        let term = look_up(tool, &name);
        if !term.known || tool == Tool::Go {
            return vec![whole];
        }
        let rest = letters.as_str().trim_start_matches('=');
        options.push((name, (term.takes_value && !rest.is_empty()).then(|| rest.to_owned())));
        if term.takes_value {
            break;
        }
    }
    options
}

fn record(name: &str, value: &str, settings: &mut Settings) {
    let on = || vec!["true".to_owned()];
    match (settings.tool, name) {
        (Tool::Pytest, "-p") => settings.set(&format!("-p.{value}"), on()),
        (Tool::Pytest, "-o" | "--override-ini") => {
            let (key, value) = value.split_once('=').unwrap_or((value, ""));
            settings.set(key, split(value));
        }
        (Tool::Pytest, "-W" | "--pythonwarnings") => {
            let kind = if value.starts_with("error") { "error" } else { "ignore" };
            settings.set(&format!("filterwarnings ({kind})"), vec![value.into()]);
        }
        (Tool::Unittest, ARGUMENTS) if value == "discover" => {}
        (Tool::Unittest, ARGUMENTS) if !value.contains('/') && !value.ends_with(".py") => {
            let module = value.replace('.', "/");
            settings.set(name, vec![format!("{module}?(.py)")]);
        }
        (Tool::Cargo, "--lib" | "--bins" | "--tests" | "--doc" | "--examples" | "--benches") => {
            settings.set("targets", vec![name.into()]);
        }
        (Tool::Cargo, "--test" | "--bin" | "--example" | "--bench") => {
            settings.set("targets", vec![format!("{name} {value}")]);
        }
        (Tool::Gradle, "-x" | "--exclude-task") if value.ends_with("test") => {
            settings.switch_on(&format!("{name} {value}"), Meaning::Skips);
        }
        (Tool::Maven, ARGUMENTS) if listed("verify install deploy", value) => {
            settings.set("verify", on());
        }
        (Tool::Go, "-run") if listed(". .* ^Test Test", value) => {}
        _ => {
            let is_list = matches!(
                look_up(settings.tool, name).meaning,
                Meaning::Only | Meaning::Tightens | Meaning::Measured | Meaning::Unmeasured
            ) && !value.contains(['{', '$']);
            let items = if is_list { value.split([',', ' ']).collect() } else { vec![value] };
            settings.set(name, items.into_iter().map(String::from).collect());
        }
    }
}
