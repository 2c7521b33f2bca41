//! The one model of runner settings, into which both files and command lines are read.

use super::{Dialect, Syntax, Value, look_up};
use crate::base::path::ProjectPath;
use crate::prelude::*;

/// What a setting does to a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Harmless,
    Unknown,
    /// Patterns that a test file must match.
    Selects(Syntax),
    /// Patterns that a test file must not match.
    Excludes(Syntax),
    /// The folders that make up a workspace.
    Members,
    /// The parts to run, where giving none runs all.
    Only,
    /// What the name of a test starts with, and the default.
    Prefixes(&'static str),
    /// Expressions that each pick among the tests.
    Filter,
    /// A switch that runs fewer tests.
    Skips,
    /// A switch that runs more tests.
    Widens,
    /// A switch that lets a failing run pass.
    Tolerates,
    /// A switch that rewrites snapshots to fit.
    Rewrites,
    /// Code that runs in the runner's place.
    Replaces,
    /// Code that the runner loads, which is harmless when it is a published package.
    Plugs,
    /// Makes more runs fail, so taking it away needs a look.
    Tightens,
    /// May make more runs pass, so adding it needs a look.
    Eases,
    /// Folders where imports are looked up, and so where a stub could be put.
    SearchPath,
    Threshold,
    /// A switch that has coverage collected or checked. No threshold holds without one.
    Measures,
    /// The code whose coverage counts.
    Measured,
    /// The code whose coverage does not count.
    Unmeasured,
    /// With its default, where a bare number is in milliseconds. Zero is no limit.
    Timeout(u32),
    /// Names the file that holds the other settings.
    ConfigFile,
}

impl Meaning {
    pub(crate) fn is_switch(self) -> bool {
        matches!(
            self,
            Self::Skips | Self::Widens | Self::Tolerates | Self::Rewrites | Self::Measures
        )
    }

    /// Whether a later value joins the earlier ones or takes their place.
    fn accumulates(self) -> bool {
        !matches!(self, Self::Threshold | Self::Timeout(_) | Self::ConfigFile) && !self.is_switch()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Setting {
    /// The name as the file or command line spells it.
    pub(crate) written: String,
    pub(crate) meaning: Meaning,
    /// Empty for a switch that is turned off.
    pub(crate) values: Vec<String>,
    /// `None` on a command line.
    pub(crate) file: Option<ProjectPath>,
}

/// One tool's settings by their canonical names. Harmless ones are left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) dialect: &'static Dialect,
    file: Option<ProjectPath>,
    pub(crate) by_name: BTreeMap<String, Setting>,
}

impl Settings {
    pub(crate) fn new(dialect: &'static Dialect, file: Option<&ProjectPath>) -> Self {
        Self { dialect, file: file.cloned(), by_name: BTreeMap::new() }
    }

    /// Records a setting that the tool's vocabulary gives a meaning.
    pub(crate) fn set(&mut self, written: &str, values: Vec<String>) {
        let lookup = look_up(self.dialect, written);
        let values = match values.first() {
            Some(value) if lookup.inverted && is_dynamic(value) => values,
            Some(value) if lookup.inverted => vec![is_off(value).to_string()],
            _ => values,
        };
        self.insert(lookup.name, written, lookup.meaning, values);
    }

    /// Records a setting whose meaning the reader knows.
    pub(crate) fn set_as(&mut self, name: &str, meaning: Meaning, values: Vec<String>) {
        self.insert(name.into(), name, meaning, values);
    }

    pub(crate) fn switch_on(&mut self, name: &str, meaning: Meaning) {
        self.set_as(name, meaning, vec!["true".into()]);
    }

    /// Records each setting of a table, with a dot between the keys of nested ones.
    pub(crate) fn set_all(&mut self, prefix: &str, value: &Value) {
        let Value::Table(entries) = value else { return self.set(prefix, value.leaves()) };
        for (key, value) in entries {
            let separator = if prefix.is_empty() { "" } else { "." };
            self.set_all(&format!("{prefix}{separator}{key}"), value);
        }
    }

    fn insert(&mut self, name: String, written: &str, meaning: Meaning, mut values: Vec<String>) {
        if meaning == Meaning::Harmless {
            return;
        }
        if meaning.is_switch() || matches!(meaning, Meaning::Tightens | Meaning::Eases) {
            values.retain(|value| !is_off(value));
        }
        let file = self.file.clone();
        self.add(name, Setting { written: written.into(), meaning, values, file });
    }

    fn add(&mut self, name: String, mut setting: Setting) {
        if let Some(earlier) = self.by_name.remove(&name).filter(|_| setting.meaning.accumulates())
        {
            let later = core::mem::replace(&mut setting.values, earlier.values);
            setting.values.extend(later);
        }
        self.by_name.insert(name, setting);
    }

    /// Lays settings of higher precedence over these. Their choice of tests replaces ours.
    pub(crate) fn overlay(&mut self, later: Self) {
        for (name, setting) in later.by_name {
            if matches!(setting.meaning, Meaning::Selects(_) | Meaning::Only | Meaning::Prefixes(_))
                && !setting.values.is_empty()
            {
                self.by_name.remove(&name);
            }
            self.add(name, setting);
        }
    }

    /// The settings that are in force.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.by_name.values().filter(|setting| !setting.values.is_empty())
    }

    /// Those of the setting with this canonical name.
    pub(crate) fn values(&self, name: &str) -> &[String] {
        self.by_name.get(name).map_or(&[], |setting| &setting.values)
    }

    /// A coverage threshold that asks for anything.
    pub(crate) fn threshold(&self) -> Option<&Setting> {
        let asks = |it: &&Setting| it.values.last().is_some_and(|it| number(it) != Some(0.0));
        self.iter().filter(|setting| setting.meaning == Meaning::Threshold).find(asks)
    }

    pub(crate) fn with_meaning(&self, meaning: Meaning) -> Option<&Setting> {
        self.iter().find(|setting| setting.meaning == meaning)
    }
}

pub(crate) fn is_off(value: &str) -> bool {
    ["false", "0", "no", "off", "none", "null", ""]
        .iter()
        .any(|off| value.eq_ignore_ascii_case(off))
}

/// Whether only a run could tell the value: it holds a variable or an expression.
pub(crate) fn is_dynamic(value: &str) -> bool {
    let starts_name = |next: char| next.is_ascii_alphanumeric() || "{(_@".contains(next);
    value.split('$').skip(1).any(|rest| rest.starts_with(starts_name))
}

/// Whether `word` is among the words of `list`.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

/// Reads `80` or `80%`.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().trim_end_matches('%').parse().ok().filter(|number: &f64| number.is_finite())
}

/// For tools that take `0.8` and `80%` alike.
pub(crate) fn as_percentage(ratio: &str) -> String {
    match number(ratio) {
        Some(number) if !ratio.ends_with('%') && number <= 1.0 => format!("{:.2}", number * 100.0),
        _ => ratio.into(),
    }
}
