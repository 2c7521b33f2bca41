//! The settings of the JavaScript runners and package managers.

use super::super::commands::options;
use super::super::data::{Value, ini};
use super::super::setting::{Meaning, Settings, is_dynamic, listed};
use super::super::vocabulary::Tool;
use super::{File, Section, evaluate};
use crate::prelude::*;

/// Packages that decide whether a test passes.
const JUDGES: &str = "jest jest-cli jest-circus expect @jest/globals vitest @vitest/expect mocha \
    chai ava @playwright/test assert node:assert node:assert/strict node:test supertest";

pub(super) fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let name = file.name();
    let document = match name.extension {
        "opts" => {
            options::read(&options::split(file.text), settings);
            return Ok(Section::Present);
        }
        "npmrc" => ini::entries(file.text),
        "yarnrc" => ini::entries(&file.text.replace(" \"", "=").replace('"', "")),
        "yml" | "yaml" => Value::from_yaml(file.text)?,
        "toml" => Value::from_toml(file.text)?.at("test").clone(),
        _ if name.is_javascript() => evaluate::default_export(file.tree, file.path, file.text)?,
        _ => Value::from_json(file.text)?,
    };
    if name.whole == "package.json" {
        return Ok(manifest(&document, settings));
    }
    match (&document, settings.tool) {
        (Value::Table(_), Tool::Vitest) => vite(&document, settings),
        (Value::Table(_), _) => table(&document, settings),
        (Value::List(items), _) if !items.is_empty() => projects(&document, settings),
        _ => settings.set_as("the configuration", Meaning::Unknown, document.leaves()),
    }
    Ok(Section::Present)
}

fn table(table: &Value, settings: &mut Settings) {
    for (key, value) in table.entries() {
        match key.as_str() {
            "alias" | "moduleNameMapper" => aliases(key, value, settings),
            "projects" | "workspace" => projects(value, settings),
            // Vitest's shape, in a file that is named for another runner.
            "test" => {
                let tool = core::mem::replace(&mut settings.tool, Tool::Vitest);
                settings.set_all("", value);
                settings.tool = tool;
            }
            _ => settings.set_all(key, value),
        }
    }
}

/// Once there are projects, only their tests run.
fn projects(list: &Value, settings: &mut Settings) {
    settings.switch_on("a list of projects", Meaning::Eases);
    settings.set("projects", list.leaves());
}

/// All but `test` is the bundler's, which bears on tests only by redirecting or rewriting modules.
fn vite(document: &Value, settings: &mut Settings) {
    for (key, value) in document.entries() {
        match (key.as_str(), value) {
            ("test", Value::Table(_)) => table(value, settings),
            ("root", _) => settings.set(key, value.leaves()),
            ("resolve", _) => aliases("alias", value.at("alias"), settings),
            ("plugins", _) => {
                let inline = value.items().iter().filter(|plugin| !plugin.entries().is_empty());
                settings.set_as(key, Meaning::Eases, inline.flat_map(Value::leaves).collect());
            }
            _ if key == "test" || is_dynamic(key) => {
                settings.set_as(key, Meaning::Unknown, value.leaves());
            }
            _ => {}
        }
    }
}

fn aliases(key: &str, aliases: &Value, settings: &mut Settings) {
    for (module, target) in aliases.entries() {
        if listed(JUDGES, module.trim_matches(['^', '$'])) {
            settings.set_as(&format!("{key}.{module}"), Meaning::Replaces, target.leaves());
        }
    }
    settings.set(key, aliases.leaves());
}

fn manifest(document: &Value, settings: &mut Settings) -> Section {
    let keys: &[&str] = match settings.tool {
        Tool::Jest => &["jest"],
        Tool::Mocha => &["mocha"],
        Tool::Ava => &["ava"],
        Tool::Istanbul => &["nyc", "c8"],
        Tool::Npm => {
            stand_ins(document, settings);
            settings.set_as("imports", Meaning::Tightens, document.at("imports").leaves());
            let workspaces = document.at("workspaces");
            settings.set("workspaces", workspaces.get("packages").unwrap_or(workspaces).leaves());
            return Section::Present;
        }
        _ => &[],
    };
    let section = keys.iter().find_map(|key| document.get(key));
    section
        .inspect(|section| table(section, settings))
        .map_or(Section::Absent, |_| Section::Present)
}

/// A runner's name, given to a local folder or to another package.
fn stand_ins(document: &Value, settings: &mut Settings) {
    let lists = ["dependencies", "devDependencies", "overrides", "resolutions", "pnpm.overrides"];
    for (package, source) in lists.iter().flat_map(|list| document.at(list).entries()) {
        let source = source.text();
        let is_local = ["file:", "link:", "portal:", "."].iter().any(|s| source.starts_with(s));
        let is_other = source.strip_prefix("npm:").is_some_and(|name| !name.starts_with(package));
        if listed(JUDGES, package) && (is_local || is_other) {
            settings.set_as(package, Meaning::Replaces, vec![source.into()]);
        }
    }
}
