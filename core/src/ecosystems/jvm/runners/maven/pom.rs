//! What a `pom.xml` says to Surefire, Failsafe and JaCoCo.

use super::SETTINGS;
use crate::engine::runner::Manifest;
use crate::engine::settings::{
    File, Meaning, Section, Settings, Value, as_percentage, listed, look_up, options, xml,
};
use crate::prelude::*;

const TEST_PLUGINS: &str = "maven-surefire-plugin maven-failsafe-plugin jacoco-maven-plugin";

/// Whether a property of this name is one of the test plugins' parameters.
pub(super) fn is_test_property(name: &str) -> bool {
    listed("skipTests skipITs test it.test groups excludedGroups enableAssertions", name)
        || ["maven.test.", "surefire.", "jacoco.skip", "jacoco.halt"]
            .iter()
            .any(|start| name.starts_with(start) && look_up(&SETTINGS, name).known)
}

pub(super) fn read(file: File, settings: &mut Settings) -> Result<Section, String> {
    if file.name().extension == "config" {
        let mut words = options::split(file.text);
        words.retain(|word| file.name().stem == "maven" || word.starts_with("-D"));
        options::read(&words, settings);
        return Ok(Section::Present);
    }
    let document = xml::parse(file.text)?;
    let project = document.at("project");
    let profiles = project.at("profiles").all("profile").filter(|one| may_be_active(file, one));
    let parts: Vec<_> = [project].into_iter().chain(profiles).collect();
    let properties = parts.iter().flat_map(|part| part.at("properties").entries());
    let properties = properties.map(|(name, value)| (name.as_str(), value.text())).collect();
    let mut pom = Pom { properties, settings, engines: Vec::new() };
    parts.iter().for_each(|part| pom.dependencies(part));
    parts.iter().for_each(|part| pom.part(part));
    let has_tests = file.path.parent().join("src/test");
    let changed = file.tree.change.files.iter().any(|file| file.path.is_within(&has_tests));
    // Where tests changed too, the engine may have gone with the last test that needed it.
    let meaning = if changed { Meaning::Tightens } else { Meaning::Widens };
    for engine in pom.engines {
        settings.switch_on(engine, meaning);
    }
    if project.at("packaging").text() == "pom" && project.get("modules").is_none() {
        settings.switch_on("packaging = pom", Meaning::Skips);
    }
    Ok(Section::Present)
}

fn may_be_active(file: File, profile: &Value) -> bool {
    let id = profile.at("id").text();
    let asked_for = |word: &str| word.trim_start_matches("-P").split(',').any(|name| name == id);
    let options = file.tree.text(&file.path.parent().join(".mvn/maven.config")).unwrap_or_default();
    let words = file.tree.change.policy.checks.iter().flat_map(|check| &check.argv);
    words.map(String::as_str).chain(options.split_whitespace()).any(asked_for)
        || profile.at("activation").entries().iter().any(|(condition, value)| {
            match condition.as_str() {
                "activeByDefault" => value.text() == "true",
                "property" => value.leaves().iter().any(|leaf| leaf.contains("=!")),
                _ => true,
            }
        })
}

struct Pom<'a> {
    properties: BTreeMap<&'a str, &'a str>,
    settings: &'a mut Settings,
    engines: Vec<&'static str>,
}

impl Pom<'_> {
    /// Each text inside, with a property of this file in place of its name.
    fn values(&self, element: &Value) -> Vec<String> {
        let Value::Text(text) = element else {
            return element.entries().iter().flat_map(|(_, inner)| self.values(inner)).collect();
        };
        let name = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let text = name.and_then(|name| self.properties.get(name).copied()).unwrap_or(text);
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
    }

    fn dependencies(&mut self, part: &Value) {
        for dependency in part.at("dependencies").all("dependency") {
            if dependency.at("artifactId").text() == "junit-vintage-engine" {
                self.engines.push("junit-vintage-engine");
            }
        }
    }

    fn part(&mut self, part: &Value) {
        for (name, value) in part.at("properties").entries() {
            if is_test_property(name) {
                self.settings.set(name, self.values(value));
            }
        }
        self.settings.set_as("modules", Meaning::Members, self.values(part.at("modules")));
        let mut folders = self.values(part.at("build.testSourceDirectory"));
        for folder in &mut folders {
            *folder = folder.replace("${project.basedir}/", "").replace("${basedir}/", "");
        }
        self.settings.set("testSourceDirectory", folders);
        let lists = ["build.pluginManagement.plugins", "build.plugins"];
        for plugin in lists.iter().flat_map(|list| part.at(list).all("plugin")) {
            match plugin.at("artifactId").text() {
                "maven-surefire-plugin" => self.surefire(plugin, part),
                "maven-failsafe-plugin" => self.failsafe(plugin),
                "maven-compiler-plugin" => self.compiler(plugin),
                "jacoco-maven-plugin" => self.jacoco(plugin),
                _ => {}
            }
        }
    }

    fn surefire(&mut self, plugin: &Value, part: &Value) {
        let mut dependencies = part.at("dependencies").all("dependency");
        let is_jupiter = dependencies.any(|one| one.at("groupId").text() == "org.junit.jupiter");
        let version = self.values(plugin.at("version")).concat();
        let minor =
            version.strip_prefix("2.").and_then(|rest| rest.split('.').next()?.parse().ok());
        if is_jupiter && minor.is_some_and(|minor: u32| minor < 22) {
            self.settings.switch_on("Surefire before 2.22, which finds no JUnit 5", Meaning::Skips);
        }
        if is_jupiter && !version.is_empty() {
            self.settings.switch_on("the version of maven-surefire-plugin", Meaning::Tightens);
        }
        let providers = plugin
            .at("dependencies")
            .all("dependency")
            .map(|one| one.at("artifactId").text().into());
        self.settings.set_as("Surefire's dependencies", Meaning::Unknown, providers.collect());
        self.configuration(plugin.at("configuration"));
        let executions: Vec<_> = plugin.at("executions").all("execution").collect();
        for execution in &executions {
            // Several executions share the tests out among them.
            if executions.len() > 1 || execution.at("id").text() != "default-test" {
                self.settings.set_as("executions", Meaning::Unknown, execution.leaves());
            } else {
                self.configuration(execution.at("configuration"));
                self.unbound(execution);
            }
        }
    }

    fn configuration(&mut self, configuration: &Value) {
        for (name, value) in configuration.entries() {
            let values = self.values(value);
            if name == "argLine" {
                let words = options::split(&values.join(" "));
                let off =
                    words.iter().any(|w| w.starts_with("-da") || w.starts_with("-disableass"));
                self.settings.set("enableAssertions", Vec::from_iter(off.then(|| "false".into())));
            }
            if listed("argLine systemPropertyVariables properties", name) {
                let leaves = value.leaves();
                let junit = leaves.into_iter().filter(|leaf| leaf.contains("junit.")).collect();
                self.settings.set_as("JUnit's parameters", Meaning::Eases, junit);
            } else {
                self.settings.set(name, values);
            }
        }
    }

    fn unbound(&mut self, execution: &Value) {
        let reached = "compile process-classes test-compile process-test-classes test";
        if execution.get("phase").is_some_and(|phase| !listed(reached, phase.text())) {
            let name = format!("the phase of {}", execution.at("id").text());
            self.settings.switch_on(&name, Meaning::Skips);
        }
    }

    /// Its patterns are for other tests than Surefire's, so only its switches are shared.
    fn failsafe(&mut self, plugin: &Value) {
        for (name, value) in configurations(plugin).flat_map(Value::entries) {
            let meaning = match look_up(&SETTINGS, name).meaning {
                Meaning::Selects(_) | Meaning::Only => Meaning::Tightens,
                Meaning::Excludes(_) | Meaning::Filter | Meaning::Unknown => Meaning::Eases,
                meaning => meaning,
            };
            self.settings.set_as(&format!("failsafe.{name}"), meaning, self.values(value));
        }
        self.settings.switch_on("maven-failsafe-plugin", Meaning::Tightens);
    }

    fn compiler(&mut self, plugin: &Value) {
        for (name, value) in configurations(plugin).flat_map(Value::entries) {
            if listed("testExcludes testIncludes skip", name) {
                self.settings.set(name, self.values(value));
            }
        }
        let mut executions = plugin.at("executions").all("execution");
        let compiles = |leaf: &String| leaf.ends_with("goal=testCompile");
        let replaced = plugin.leaves().iter().any(compiles);
        if let Some(usual) = executions.find(|one| one.at("id").text() == "default-testCompile")
            && !replaced
        {
            self.unbound(usual);
        }
    }

    fn jacoco(&mut self, plugin: &Value) {
        for configuration in configurations(plugin) {
            for name in ["skip", "haltOnFailure"] {
                self.settings.set(&format!("jacoco.{name}"), self.values(configuration.at(name)));
            }
            let rules: Vec<_> = configuration.at("rules").all("rule").collect();
            for scope in rules.iter().chain([&configuration]) {
                let excluded = self.values(scope.at("excludes"));
                self.settings.set_as("jacoco.excludes", Meaning::Unmeasured, excluded);
            }
            for limit in rules.iter().flat_map(|rule| rule.at("limits").all("limit")) {
                let name = format!("{} minimum", limit.get("counter").map_or("the", Value::text));
                let minimum = self.values(limit.at("minimum"));
                let minimum = minimum.iter().map(|ratio| as_percentage(ratio)).collect();
                self.settings.set_as(&name, Meaning::Threshold, minimum);
            }
        }
    }
}

fn configurations(plugin: &Value) -> impl Iterator<Item = &Value> {
    let executions = plugin.at("executions").all("execution");
    [plugin].into_iter().chain(executions).map(|part| part.at("configuration"))
}

pub(super) fn merge(manifest: &Manifest) -> Option<String> {
    let old = manifest.old.filter(|_| manifest.name == "pom.xml")?;
    Some(xml::write(&merged(&xml::parse(old).ok()?, &xml::parse(manifest.new).ok()?, "")))
}

/// The new element, whose name is `name`, with the old one's test plugins and their properties.
fn merged(old: &Value, new: &Value, name: &str) -> Value {
    let is_runner = |(key, value): &&(String, Value)| match name {
        "plugins" => listed(TEST_PLUGINS, value.at("artifactId").text()),
        "properties" => is_test_property(key),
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
                merged(counterpart.unwrap_or(&nothing), value, key)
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
        dropped.map(|(key, value)| (key.clone(), merged(value, &Value::Table(Vec::new()), key)));
    Value::Table(
        kept.chain(dropped).chain(old.entries().iter().filter(is_runner).cloned()).collect(),
    )
}
