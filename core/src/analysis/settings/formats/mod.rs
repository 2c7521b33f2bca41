//! A reader for each kind of configuration file. They only describe; the rules judge.

mod cargo;
mod evaluate;
mod go;
pub(super) mod gradle;
mod javascript;
pub(super) mod maven;
mod python;

use super::data::{Value, ini};
use super::project::Tree;
use super::setting::{Meaning, Settings};
use super::vocabulary::Tool;
use crate::base::path::ProjectPath;
use crate::ecosystems::runner_files::RunnerFile;
use crate::engine::Name;
use crate::prelude::*;
use crate::rules::coverage_threshold_reduced::as_percentage;

/// How a tool treats several of its files in one folder.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Precedence {
    FirstOnly,
    /// All count, the later over the earlier.
    Layered,
}

/// The files that each tool looks for. `.*` stands for the extensions of a script.
const FILES: &[(Tool, Precedence, &str)] = {
    use Precedence::{FirstOnly, Layered};
    &[
        (
            Tool::Pytest,
            FirstOnly,
            "pytest.toml .pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg",
        ),
        (Tool::Coverage, FirstOnly, ".coveragerc setup.cfg tox.ini pyproject.toml"),
        (Tool::Jest, FirstOnly, "jest.config.* package.json"),
        (Tool::Vitest, FirstOnly, "vitest.config.* vite.config.*"),
        (Tool::Mocha, Layered, "test/mocha.opts package.json .mocharc.*"),
        (Tool::Ava, Layered, "package.json ava.config.*"),
        (Tool::Playwright, FirstOnly, "playwright.config.*"),
        (Tool::Node, FirstOnly, "bunfig.toml"),
        (Tool::Istanbul, Layered, "package.json .nycrc .nycrc.* nyc.config.* .c8rc .c8rc.*"),
        (Tool::Npm, Layered, "package.json pnpm-workspace.yaml .npmrc .yarnrc .yarnrc.yml"),
        (
            Tool::Cargo,
            Layered,
            "Cargo.toml .cargo/config.toml .cargo/config .config/nextest.toml .config/insta.yaml \
             insta.yaml .insta.yaml tarpaulin.toml .tarpaulin.toml rust-toolchain.toml",
        ),
        (Tool::Go, Layered, "go.mod go.work"),
        (Tool::Maven, Layered, "pom.xml .mvn/jvm.config .mvn/maven.config"),
        (
            Tool::Gradle,
            Layered,
            "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
        ),
        (Tool::Junit, FirstOnly, "src/test/resources/junit-platform.properties"),
        (Tool::Codecov, FirstOnly, ".github/codecov.yml codecov.yml .codecov.yml codecov.yaml"),
    ]
};

fn file_names(list: &str) -> impl Iterator<Item = String> {
    const EXTENSIONS: &[&str] =
        &["ts", "mts", "cts", "js", "mjs", "cjs", "yaml", "yml", "jsonc", "json"];
    list.split_ascii_whitespace().flat_map(|name| {
        let (stem, ends) = name.strip_suffix('*').map_or((name, &[""][..]), |s| (s, EXTENSIONS));
        ends.iter().map(move |end| format!("{stem}{end}"))
    })
}

/// Where one tool's settings come from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    pub(super) tool: Tool,
    pub(super) folder: ProjectPath,
    /// A file that the tool reads only when it is told to. Without one, those that it looks for.
    pub(super) named: Option<ProjectPath>,
}

pub(super) struct Unreadable {
    pub(super) path: ProjectPath,
    pub(super) cause: String,
}

impl Source {
    /// The settings that a file has a part in.
    pub(super) fn of(path: &ProjectPath) -> Vec<Self> {
        let found = |&(tool, _, names): &(Tool, _, &str)| {
            file_names(names).find_map(|name| {
                let folder = name.split('/').fold(path.clone(), |below, _| below.parent());
                (folder.join(name) == *path).then_some(Self { tool, folder, named: None })
            })
        };
        let usual: Vec<_> = FILES.iter().filter_map(found).collect();
        let tool = match RunnerFile::of(path) {
            _ if !usual.is_empty() => return usual,
            Some(RunnerFile::Jest) => Tool::Jest,
            Some(RunnerFile::Vitest | RunnerFile::Vite) => Tool::Vitest,
            Some(RunnerFile::Mocha) => Tool::Mocha,
            Some(RunnerFile::Ava) => Tool::Ava,
            Some(RunnerFile::Playwright) => Tool::Playwright,
            Some(RunnerFile::Istanbul) => Tool::Istanbul,
            Some(RunnerFile::Gradle) => Tool::Gradle,
            Some(RunnerFile::JunitProperties) => Tool::Junit,
            _ => return Vec::new(),
        };
        // A shared Gradle script may be applied to any project of the build.
        let folder = if tool == Tool::Gradle { ProjectPath::ROOT } else { path.parent() };
        vec![Self { tool, folder, named: Some(path.clone()) }]
    }

    pub(super) fn files(&self) -> Vec<ProjectPath> {
        if let Some(named) = &self.named {
            return vec![named.clone()];
        }
        let lists = FILES.iter().filter(|(tool, ..)| *tool == self.tool);
        lists.flat_map(|(.., names)| file_names(names)).map(|name| self.folder.join(name)).collect()
    }

    pub(super) fn read(&self, tree: Tree) -> Result<Settings, Unreadable> {
        let first_only =
            FILES.iter().any(|row| (row.0, row.1) == (self.tool, Precedence::FirstOnly));
        let mut all = Settings::new(self.tool, None);
        for path in self.files() {
            let Some(text) = tree.read(&path) else { continue };
            let mut settings = Settings::new(self.tool, Some(&path));
            let read =
                text.and_then(|text| File { tree, path: &path, text: &text }.read(&mut settings));
            if read.map_err(|cause| Unreadable { path, cause })? == Section::Present {
                all.overlay(settings);
                if first_only {
                    break;
                }
            }
        }
        Ok(all)
    }
}

/// Whether a file speaks to the tool at all.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Present,
    Absent,
}

#[derive(Clone, Copy)]
struct File<'a> {
    tree: Tree<'a>,
    path: &'a ProjectPath,
    text: &'a str,
}

impl File<'_> {
    fn name(&self) -> Name<'_> {
        Name::of(self.path)
    }

    fn read(self, settings: &mut Settings) -> Result<Section, String> {
        match settings.tool {
            Tool::Pytest => return python::pytest(self, settings),
            Tool::Coverage => return python::coverage(self, settings),
            Tool::Cargo => cargo::read(self, settings)?,
            Tool::Go => go::read(self, settings),
            Tool::Maven => maven::read(self, settings)?,
            Tool::Gradle => gradle::read(self, settings),
            Tool::Junit => settings.set_all("", &ini::entries(self.text)),
            Tool::Codecov => codecov(&Value::from_yaml(self.text)?, settings),
            _ => return javascript::read(self, settings),
        }
        Ok(Section::Present)
    }
}

fn codecov(file: &Value, settings: &mut Settings) {
    settings
        .set("ignore", [file.at("ignore").leaves(), file.at("coverage.ignore").leaves()].concat());
    for (scope, statuses) in file.at("coverage.status").entries() {
        for (name, status) in statuses.entries() {
            let target = status.at("target").text();
            if !matches!(target, "" | "auto") {
                let name = format!("{scope}.{name}.target");
                settings.set_as(&name, Meaning::Threshold, vec![as_percentage(target)]);
            }
        }
    }
}
