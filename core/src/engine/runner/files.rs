//! The files that decide what runs and how.

use super::Runner;
use crate::base::path::ProjectPath;
use crate::engine::Name;
use crate::prelude::*;

/// What is said of a changed file whose settings cannot be read.
pub(crate) const UNREAD: &str = "these settings changed, and only a run can tell the effect";

/// The end of a path, which is enough to tell a runner's file.
pub(crate) struct FileName<'a> {
    pub(crate) whole: &'a str,
    pub(crate) stem: &'a str,
    pub(crate) extension: &'a str,
    /// The name of its folder. Empty at the project's root.
    pub(crate) parent: &'a [u8],
    /// The name of the folder above that.
    pub(crate) above: &'a [u8],
}

impl<'a> FileName<'a> {
    pub(crate) fn of(path: &'a ProjectPath) -> Self {
        let Name { whole, stem, extension } = Name::of(path);
        let mut folders = path.names().rev().skip(1);
        let (parent, above) =
            (folders.next().unwrap_or_default(), folders.next().unwrap_or_default());
        Self { whole, stem, extension, parent, above }
    }

    /// The first of `runners` that owns the file, and what the file is to it.
    pub(crate) fn owner(
        &self,
        mut runners: impl Iterator<Item = &'static Runner>,
    ) -> Option<(&'static Runner, RunnerFile)> {
        runners.find_map(|runner| Some((runner, runner.owns?(self)?)))
    }
}

/// What a file is to the runner that owns it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunnerFile {
    /// Settings or recipes, which count where the runner looks for them.
    Settings,
    /// The same, but under another name they count where a command asks for them.
    NamedSettings,
    /// Settings that the runner reads unasked, beside its usual ones.
    ExtraSettings,
    /// Settings that any project of the build may apply.
    SharedSettings,
    /// Code that the runner loads unasked, wherever it lies.
    Hooks,
    /// A module that would be loaded in place of the runner, or before it.
    StandIn,
    /// Counts only where a command reaches it.
    Script,
    /// Read by a service, and by no check.
    Remote,
    /// Settings that `ah` has no reader for.
    Opaque,
}

/// A changed file that holds both dependencies, which a replay needs as they are now, and test
/// settings, which it needs as they were.
pub(crate) struct Manifest<'a> {
    pub(crate) name: &'a str,
    /// Every runner's keys in a file of this name.
    pub(crate) keys: Vec<&'static str>,
    pub(crate) old: Option<&'a str>,
    pub(crate) new: &'a str,
}

impl Manifest<'_> {
    /// The new TOML, with each key as `old` has it. Keys are paths with dots.
    pub(crate) fn toml_with_keys_of(&self, old: &str) -> Option<String> {
        let (old, mut new): (toml::Table, toml::Table) =
            (old.parse().ok()?, self.new.parse().ok()?);
        self.keys.iter().for_each(|path| restore(path, Some(&old), &mut new));
        toml::to_string(&new).ok()
    }
}

fn restore(path: &str, old: Option<&toml::Table>, new: &mut toml::Table) {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match (old.and_then(|old| old.get(key)), rest) {
        (None, "") => drop(new.remove(key)),
        (Some(value), "") => drop(new.insert(key.into(), value.clone())),
        (None, _) if !new.contains_key(key) => {}
        (value, _) => {
            if let Some(inner) = new.entry(key).or_insert(toml::Table::new().into()).as_table_mut()
            {
                restore(rest, value.and_then(toml::Value::as_table), inner);
            }
        }
    }
}
