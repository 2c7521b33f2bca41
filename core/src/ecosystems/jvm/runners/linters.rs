//! The linters that a Maven build runs as plugins.

use crate::engine::commands::CommandLine;
use crate::engine::runner::{Checker, Runner};
use crate::engine::settings::Meaning::*;
use crate::engine::settings::{
    Collects, Dialect, File, Options, Precedence, Section, SettingFiles, Settings, Value, listed,
    xml,
};
use crate::prelude::*;

pub(super) static RUNNER: Runner = Runner {
    checkers: &[Checker {
        recognises,
        settings: &SETTINGS,
        strict_mode: ("", ""),
        suppressions: &["@SuppressWarnings", "@SuppressFBWarnings", "CHECKSTYLE:OFF", "NOPMD"],
    }],
    ..Runner::named("Java's linters")
};

const PLUGINS: [&str; 3] = ["checkstyle", "spotbugs", "pmd"];

static SETTINGS: Dialect = Dialect {
    options: Options {
        is_test_property: Some(is_of_linter),
        record_option: record_property,
        ..Options::USUAL
    },
    files: Some(SettingFiles::new("pom.xml", Precedence::FirstOnly, read)),
    collects: Collects::new("java", &[]),
    ..Dialect::new("the build's linter", &[])
};

/// These plugins check in the `verify` phase, or when they are asked by name.
fn recognises(line: CommandLine<'_>) -> Option<&[String]> {
    let checks = |goal: &String| listed("verify install", goal) || goal.ends_with(":check");
    (line.is("mvn mvnw") && line.arguments.iter().any(checks)).then_some(line.arguments)
}

fn is_of_linter(property: &str) -> bool {
    property.split_once('.').is_some_and(|(plugin, _)| PLUGINS.contains(&plugin))
}

fn record_property(name: &str, value: &str, settings: &mut Settings) {
    let key = name.rsplit('.').next().unwrap_or_default();
    let eases = (key == "skip" && value == "true") || (key.starts_with("fail") && value == "false");
    if eases && is_of_linter(name) {
        settings.set_as(name, Eases, vec![format!("set to {value}")]);
    }
}

fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    let pom = xml::parse(file.text)?;
    for (name, value) in pom.at("project.properties").entries() {
        record_property(name, value.text(), settings);
    }
    for plugin in pom.at("project.build.plugins").all("plugin") {
        let artifact = plugin.at("artifactId").text();
        let Some(name) = PLUGINS.iter().find(|name| artifact.contains(**name)) else { continue };
        let executions: Vec<_> = plugin.at("executions").all("execution").collect();
        if executions.iter().any(|it| it.at("phase").text() != "none") {
            settings.switch_on(artifact, Tightens);
        }
        let configurations =
            executions.into_iter().chain([plugin]).map(|it| it.at("configuration"));
        for (key, value) in configurations.flat_map(Value::entries) {
            record_property(&format!("{name}.{key}"), value.text(), settings);
        }
    }
    Ok(Section::Present)
}
