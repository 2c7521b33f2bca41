//! pytest's and coverage.py's settings, in each of the files that may hold them.

use super::super::commands::options;
use super::super::data::{Value, ini};
use super::super::setting::{Settings, listed};
use super::{File, Section};
use crate::prelude::*;

fn parse(file: File) -> Result<Value, String> {
    match file.name().extension {
        "toml" => Value::from_toml(file.text),
        _ => match ini::parse(file.text) {
            // The text of a link reads like this too.
            document if !document.at("").entries().is_empty() => {
                Err("it has text before its first section".into())
            }
            document => Ok(document),
        },
    }
}

pub(super) fn pytest(file: File, settings: &mut Settings) -> Result<Section, String> {
    let document = parse(file)?;
    let places = ["tool.pytest.ini_options", "tool.pytest", "pytest", "tool:pytest"];
    let Some(section) = places.iter().find_map(|place| document.find(place)) else {
        // pytest's own file wins over the others even when it is empty.
        return Ok(if file.name().stem.ends_with("pytest") {
            Section::Present
        } else {
            Section::Absent
        });
    };
    for (key, value) in section.entries() {
        match (key.as_str(), value) {
            ("addopts", _) => {}
            ("filterwarnings", _) => warnings(&lines(value), settings),
            (_, Value::Table(_)) => settings.set_all(key, value),
            _ => settings.set(key, words(value)),
        }
    }
    let mut options = Settings::new(settings.tool, Some(file.path));
    options::read(&words(section.at("addopts")), &mut options);
    settings.overlay(options);
    Ok(Section::Present)
}

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Text(text) => options::split(text),
        _ => value.leaves(),
    }
}

fn lines(value: &Value) -> Vec<String> {
    let leaves = value.leaves();
    let lines = leaves.iter().flat_map(|leaf| leaf.lines()).map(str::trim);
    lines.filter(|line| !line.is_empty()).map(String::from).collect()
}

/// Ignoring a warning matters only where warnings are errors.
fn warnings(filters: &[String], settings: &mut Settings) {
    let (errors, others): (Vec<_>, Vec<_>) =
        filters.iter().cloned().partition(|filter| filter.starts_with("error"));
    if !errors.is_empty() {
        settings.set("filterwarnings (error)", errors);
        settings.set("filterwarnings (ignore)", others);
    }
}

pub(super) fn coverage(file: File, settings: &mut Settings) -> Result<Section, String> {
    let document = parse(file)?;
    let is_own = !listed("setup.cfg tox.ini pyproject.toml", file.name().whole);
    let in_ini = document.entries().iter().filter_map(|(name, section)| {
        Some((name.strip_prefix("coverage:").or(is_own.then_some(name))?, section))
    });
    let in_toml = document.at("tool.coverage").entries().iter();
    let mut found = if is_own { Section::Present } else { Section::Absent };
    for (name, section) in in_ini.chain(in_toml.map(|(name, section)| (name.as_str(), section))) {
        found = Section::Present;
        for (key, value) in section.entries() {
            let mut values = lines(value);
            if !key.starts_with("exclude") && !key.starts_with("partial") {
                let items = values.iter().flat_map(|line| line.split(',')).map(str::trim);
                values = items.filter(|item| !item.is_empty()).map(String::from).collect();
            }
            settings.set(&format!("{name}.{key}"), values);
        }
    }
    Ok(found)
}
