//! The files that several Python tools share.

use crate::base::path::ProjectPath;
use crate::engine::Name;
use crate::engine::runner::{Manifest, Runner, RunnerFile};
use crate::engine::settings::{File, Value, ini};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    owns: Some(|file| {
        matches!(file.whole, "pyproject.toml" | "setup.cfg").then_some(RunnerFile::Settings)
    }),
    merge,
    ..Runner::named("Python's manifests")
};

pub(super) fn parse(file: File) -> Result<Value, String> {
    parse_text(file.path, file.text)
}

pub(super) fn parse_text(path: &ProjectPath, text: &str) -> Result<Value, String> {
    match Name::of(path).extension {
        "toml" => Value::from_toml(text),
        _ => match ini::parse(text) {
            // The text of a link reads like this too.
            document if !document.at("").entries().is_empty() => {
                Err("it has text before its first section".into())
            }
            document => Ok(document),
        },
    }
}

pub(super) fn lines(value: &Value) -> Vec<String> {
    let leaves = value.leaves();
    let lines = leaves.iter().flat_map(|leaf| leaf.lines()).map(str::trim);
    lines.filter(|line| !line.is_empty()).map(String::from).collect()
}

fn merge(manifest: &Manifest) -> Option<String> {
    let old = manifest.old.unwrap_or_default();
    match manifest.name {
        "pyproject.toml" => manifest.toml_with_keys_of(old),
        "setup.cfg" => {
            // A key is a section's name, or its start up to a colon.
            let names = |key: &&str, section: &str| {
                section == *key || (key.ends_with(':') && section.starts_with(key))
            };
            let is_runner =
                |(section, _): &(&str, String)| manifest.keys.iter().any(|key| names(key, section));
            let kept =
                ini::sections(manifest.new).into_iter().filter(|section| !is_runner(section));
            let restored = ini::sections(old).into_iter().filter(is_runner);
            Some(kept.chain(restored).map(|(_, text)| text).collect())
        }
        _ => None,
    }
}
