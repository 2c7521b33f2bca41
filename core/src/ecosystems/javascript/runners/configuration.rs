//! What the settings of all JavaScript tools have in common.

use super::{evaluate, vitest};
use crate::engine::runner::FileName;
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Options, Section, SettingFiles, Settings, Table, Value, ini, listed,
    options,
};
use crate::prelude::*;

pub(super) const EXTENSIONS: &str = "js jsx mjs cjs ts tsx mts cts";

/// Packages that decide whether a test passes.
pub(super) const JUDGES: &str = "jest jest-cli jest-circus expect @jest/globals vitest \
    @vitest/expect mocha chai ava @playwright/test assert node:assert node:assert/strict node:test \
    supertest";

pub(super) const SHARED: Table = &[
    (ConfigFile, "config|c"),
    (Filter, "grep|g grepInvert shard"),
    (Skips, "help|h version list dry-run only-changed last-failed"),
    (Tolerates, "passWithNoTests"),
    (Rewrites, "updateSnapshot|update|update-snapshots|u"),
    (Tightens, "forbidOnly"),
    (Eases, "retry|retries="),
    (Plugs, "reporter|reporters"),
    (Threshold, "coverageThreshold coverage.thresholds coverage.lines coverage.functions"),
    (Threshold, "coverage.branches coverage.statements"),
    (Unmeasured, "coverage.exclude coveragePathIgnorePatterns coverage.ignoreClassMethods"),
    (Measured, "coverage.include collectCoverageFrom"),
    (Tightens, "coverage.all coverage.thresholds.perFile coverage.thresholds.100"),
    (Measures, "coverage|collectCoverage|coverage.enabled"),
    (Harmless, "coverage.thresholds.autoUpdate coverageDirectory"),
    (Harmless, "coverageReporters= coverageProvider= coverage.reporter= coverage.provider="),
    (Harmless, "verbose silent quiet color colors bail watch* ci debug $schema name workers="),
    (Harmless, "reporter-option= reporter-options= outputFile= outputDir= cache cacheDir*="),
];

pub(super) const fn dialect(
    name: &'static str,
    vocabulary: &'static [Table],
    files: SettingFiles,
    by_default: &'static [&'static str],
) -> Dialect {
    let extensions = &["ts", "mts", "cts", "js", "mjs", "cjs", "yaml", "yml", "jsonc", "json"];
    Dialect {
        options: Options { record_variable, ..Options::USUAL },
        files: Some(SettingFiles { extensions, ..files }),
        collects: Collects { more_under: &["projects"], ..Collects::new(EXTENSIONS, by_default) },
        published: &["jest-", ".yarn/releases/"],
        ..Dialect::new(name, vocabulary)
    }
}

fn record_variable(name: &str, value: &str, settings: &mut Settings) {
    match name {
        "NODE_OPTIONS" => options::read(&options::split(value), settings),
        _ => options::record_variable(name, value, settings),
    }
}

/// The words of a file's name after `tool`, if that is the first.
pub(super) fn words_after<'a>(
    tool: &str,
    file: &FileName<'a>,
) -> Option<impl Iterator<Item = &'a str>> {
    let mut words = file.stem.strip_prefix(tool)?.split(['.', '-']);
    (words.next() == Some("")).then_some(words)
}

/// These tools take several formats, and projects add a word: `vitest.unit.config.mts`.
pub(super) fn configures(tool: &str, file: &FileName) -> bool {
    let is_script = || {
        listed(EXTENSIONS, file.extension)
            && !file.stem.ends_with(".test")
            && !file.stem.ends_with(".spec")
    };
    words_after(tool, file).is_some_and(|mut words| {
        words.any(|word| matches!(word, "config" | "workspace" | "preset"))
            && (file.extension == "json" || is_script())
    })
}

pub(super) fn parse(file: File) -> Result<Value, String> {
    Ok(match file.name().extension {
        "npmrc" => ini::entries(file.text),
        "yarnrc" => ini::entries(&file.text.replace(" \"", "=").replace('"', "")),
        "yml" | "yaml" => Value::from_yaml(file.text)?,
        "toml" => Value::from_toml(file.text)?.at("test").clone(),
        extension if listed(EXTENSIONS, extension) => {
            evaluate::default_export(file.tree, file.path, file.text)?
        }
        _ => Value::from_json(file.text)?,
    })
}

/// Reads a file of the tool's own, or the first of its `keys` that a `package.json` has.
pub(super) fn read(file: File, keys: &[&str], settings: &mut Settings) -> Result<Section, String> {
    read_with(table, file, keys, settings)
}

/// The same, where the table in a file of the tool's own has another shape.
pub(super) fn read_with(
    own_table: fn(&Value, &mut Settings),
    file: File,
    keys: &[&str],
    settings: &mut Settings,
) -> Result<Section, String> {
    if file.name().extension == "opts" {
        options::read(&options::split(file.text), settings);
        return Ok(Section::Present);
    }
    let document = parse(file)?;
    match &document {
        _ if file.name().whole == "package.json" => {
            match keys.iter().find_map(|key| document.get(key)) {
                Some(section) => table(section, settings),
                None => return Ok(Section::Absent),
            }
        }
        Value::Table(_) => own_table(&document, settings),
        Value::List(items) if !items.is_empty() => projects(&document, settings),
        _ => settings.set_as("the configuration", Unknown, document.leaves()),
    }
    Ok(Section::Present)
}

pub(super) fn table(table: &Value, settings: &mut Settings) {
    for (key, value) in table.entries() {
        match key.as_str() {
            "alias" | "moduleNameMapper" => aliases(key, value, settings),
            "projects" | "workspace" => projects(value, settings),
            // Vitest's shape, in a file that is named for another runner.
            "test" => {
                let own = core::mem::replace(&mut settings.dialect, &vitest::SETTINGS);
                settings.set_all("", value);
                settings.dialect = own;
            }
            _ => settings.set_all(key, value),
        }
    }
}

/// Once there are projects, only their tests run.
fn projects(list: &Value, settings: &mut Settings) {
    settings.switch_on("a list of projects", Eases);
    settings.set("projects", list.leaves());
}

pub(super) fn aliases(key: &str, aliases: &Value, settings: &mut Settings) {
    for (module, target) in aliases.entries() {
        if listed(JUDGES, module.trim_matches(['^', '$'])) {
            settings.set_as(&format!("{key}.{module}"), Replaces, target.leaves());
        }
    }
    settings.set(key, aliases.leaves());
}
