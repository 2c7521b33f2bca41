//! What `ah` knows of a linter or a type checker.

use crate::engine::commands::CommandLine;
use crate::engine::settings::{Dialect, Meaning, Settings, Value, listed, options};
use crate::prelude::*;

pub(crate) struct Checker {
    /// Its own arguments, if the command line runs it.
    pub(crate) recognises: fn(CommandLine) -> Option<&[String]>,
    /// A setting asks for less if it loses a value and `Tightens`, gains one and `Eases`, rises and
    /// is a `Threshold`, or leaves a file out by what it `Selects` or `Excludes`. No other counts.
    pub(crate) settings: &'static Dialect,
    /// A setting that turns others on, and those others. All in lower case, without `_` or `-`.
    pub(crate) strict_mode: (&'static str, &'static str),
    /// How the comments and attributes start that silence it.
    pub(crate) suppressions: &'static [&'static str],
}

impl Checker {
    pub(crate) fn name(&self) -> &'static str {
        self.settings.name
    }

    /// The options of a command. `None` if it is not this checker's.
    pub(crate) fn options(&self, words: &[String]) -> Option<Settings> {
        let (program, arguments) = words.split_first()?;
        let line = CommandLine::new(program.rsplit('/').next()?, arguments);
        let mut settings = Settings::new(self.settings, None);
        options::read((self.recognises)(line)?, &mut settings);
        Some(settings)
    }
}

impl Settings {
    /// Records a table of rules with their levels, each alone, first in a list, or as `level`.
    pub(crate) fn set_levels(&mut self, rules: &Value) {
        for (rule, value) in rules.entries() {
            let level = value.get("level").or(value.items().first());
            self.set_level(rule, level.map_or("", Value::text));
        }
    }

    /// A rule that only warns fails nothing, but to add one asks for no less.
    pub(crate) fn set_level(&mut self, rule: &str, level: &str) {
        if listed("error deny forbid 2 true", level) {
            self.set_as(rule, Meaning::Tightens, vec!["error".into()]);
        } else if listed("off allow none 0 false", level) {
            self.set_as(&format!("no {rule}"), Meaning::Eases, vec!["true".into()]);
        }
    }
}
