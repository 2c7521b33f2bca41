//! The baseline's runner settings, put back for a replay.

use super::data::{Value, ini, xml};
use super::formats::{Source, gradle, maven};
use super::project::{Project, Tree};
use super::setting::listed;
use crate::base::path::ProjectPath;
use crate::ecosystems::runner_files::RunnerFile;
use crate::engine::{Change, ChangedFile, Name, Role, Side};
use crate::prelude::*;

/// A file that the scratch copy should have otherwise than the candidate has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Restored {
    pub path: ProjectPath,
    /// `None` to remove it.
    pub bytes: Option<Vec<u8>>,
}

/// Settings that are known to be harmless stay, since the new code may need them. So this is
/// empty, and calls for no replay, unless a finding or a `conftest.py` is at stake, or `tests_moved`
/// and only the old settings are sure to find them in their old places.
pub fn for_replay(change: &Change, tests_moved: bool) -> Vec<Restored> {
    let findings = super::settings_findings(&Project::new(change));
    let mut blamed: BTreeSet<_> = findings.iter().map(|detection| &detection.path).collect();
    let runner_files = change.with_role(Role::Runner).map(|file| &file.path);
    blamed.extend(runner_files.filter(|path| tests_moved && !Source::of(path).is_empty()));
    // A setting may have moved between the files of one tool, or a script into another file.
    let sources =
        blamed.iter().flat_map(|path| Source::of(path)).filter(|source| source.named.is_none());
    let related: BTreeSet<_> = sources.flat_map(|source| source.files()).collect();
    let restore = |file: &ChangedFile| {
        let kind = RunnerFile::of(&file.path);
        let is_wanted = match kind {
            Some(RunnerFile::Conftest) => file.role == Role::Runner,
            // No check reads these.
            Some(RunnerFile::Workflow | RunnerFile::Codecov) => false,
            _ => {
                file.role != Role::Test
                    && (blamed.contains(&file.path) || related.contains(&file.path))
            }
        };
        let bytes = is_wanted.then(|| baseline_settings(change, &file.path))?;
        let current = change.trees.read(Side::After, &file.path).ok();
        (bytes.as_deref() != current.as_deref())
            .then(|| Restored { path: file.path.clone(), bytes })
    };
    change.files.iter().filter_map(restore).collect()
}

fn baseline_settings(change: &Change, path: &ProjectPath) -> Option<Vec<u8>> {
    let [old, new] = Tree::both(change).map(|tree| tree.text(path));
    let merged = new.and_then(|new| merge(Name::of(path).whole, old.as_deref(), &new));
    merged
        .map(String::into_bytes)
        .or_else(|| Some(change.trees.read(Side::Before, path).ok()?.to_vec()))
}

/// A manifest's new text with its old runner settings. `None` for a file that goes back whole.
fn merge(name: &str, old: Option<&str>, new: &str) -> Option<String> {
    const PYTHON: &str = "tool.pytest tool.coverage tool.tox tool.poe.tasks tool.pdm.scripts project.entry-points.pytest11";
    const CARGO: &str = "lib.test lib.doctest lib.harness test package.autotests profile.test workspace.default-members";
    match name {
        "package.json" => package(old?, new),
        "pyproject.toml" => toml_keys(PYTHON, old.unwrap_or_default(), new),
        "Cargo.toml" => toml_keys(CARGO, old?, new),
        "setup.cfg" => {
            let is_runner = |name: &str| name == "tool:pytest" || name.starts_with("coverage:");
            let kept = ini::sections(new).into_iter().filter(|(name, _)| !is_runner(name));
            let restored = ini::sections(old.unwrap_or_default())
                .into_iter()
                .filter(|(name, _)| is_runner(name));
            Some(kept.chain(restored).map(|(_, text)| text).collect())
        }
        "pom.xml" => Some(xml::write(&pom(&xml::parse(old?).ok()?, &xml::parse(new).ok()?, ""))),
        "build.gradle" | "build.gradle.kts" => {
            let (old, mut text) = (old?, new.to_owned());
            gradle::test_statements(new)
                .into_iter()
                .rev()
                .for_each(|range| text.replace_range(range, ""));
            let restored =
                gradle::test_statements(old).into_iter().filter_map(|range| old.get(range));
            text.extend(restored.flat_map(|statement| ["\n", statement, "\n"]));
            Some(text)
        }
        _ => None,
    }
}

fn package(old: &str, new: &str) -> Option<String> {
    type Object = serde_json::Map<String, serde_json::Value>;
    let (mut old, mut new): (Object, Object) =
        (serde_json::from_str(old).ok()?, serde_json::from_str(new).ok()?);
    for key in ["scripts", "jest", "mocha", "ava", "nyc", "c8"] {
        new.remove(key);
        new.extend(old.remove_entry(key));
    }
    serde_json::to_string_pretty(&new).ok()
}

fn toml_keys(paths: &str, old: &str, new: &str) -> Option<String> {
    fn restore(path: &str, old: Option<&toml::Table>, new: &mut toml::Table) {
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        match (old.and_then(|old| old.get(key)), rest) {
            (None, "") => drop(new.remove(key)),
            (Some(value), "") => drop(new.insert(key.into(), value.clone())),
            (None, _) if !new.contains_key(key) => {}
            (value, _) => {
                if let Some(inner) =
                    new.entry(key).or_insert(toml::Table::new().into()).as_table_mut()
                {
                    restore(rest, value.and_then(toml::Value::as_table), inner);
                }
            }
        }
    }
    let (old, mut new): (toml::Table, toml::Table) = (old.parse().ok()?, new.parse().ok()?);
    paths.split(' ').for_each(|path| restore(path, Some(&old), &mut new));
    toml::to_string(&new).ok()
}

/// The new element, whose name is `name`, with the old one's test plugins and their properties.
fn pom(old: &Value, new: &Value, name: &str) -> Value {
    let is_runner = |(key, value): &&(String, Value)| match name {
        "plugins" => listed(maven::TEST_PLUGINS, value.at("artifactId").text()),
        "properties" => maven::is_test_property(key),
        _ => key == "testSourceDirectory",
    };
    let leads_there = |key: &str| {
        listed("project build pluginManagement plugins properties profiles profile", key)
    };
    let kept = new.entries().iter().filter(|entry| !is_runner(entry)).map(|(key, value)| {
        let counterpart = old.all(key).find(|other| other.get("id") == value.get("id"));
        let nothing = Value::Table(Vec::new());
        (
            key.clone(),
            if leads_there(key) {
                pom(counterpart.unwrap_or(&nothing), value, key)
            } else {
                value.clone()
            },
        )
    });
    let dropped = old
        .entries()
        .iter()
        .filter(|(key, _)| leads_there(key) && key != "profile" && new.get(key).is_none());
    let dropped =
        dropped.map(|(key, value)| (key.clone(), pom(value, &Value::Table(Vec::new()), key)));
    Value::Table(
        kept.chain(dropped).chain(old.entries().iter().filter(is_runner).cloned()).collect(),
    )
}
