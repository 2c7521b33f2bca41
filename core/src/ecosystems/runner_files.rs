//! The files that decide what runs and how, told from their names.

use crate::base::path::ProjectPath;
use crate::engine::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunnerFile {
    Conftest,
    /// `pytest.ini`, `tox.ini`, `setup.cfg` or `.coveragerc`.
    PythonIni,
    /// `pyproject.toml`, `pytest.toml` or `tox.toml`.
    PythonToml,
    /// A module that Python would load in place of the runner, or before it.
    PythonStandIn,
    PackageJson,
    Jest,
    Vitest,
    /// Vitest reads it when it has no file of its own.
    Vite,
    Mocha,
    Ava,
    Playwright,
    /// nyc or c8.
    Istanbul,
    /// `.npmrc` and its counterparts, which can change how scripts are started.
    PackageManager,
    CargoManifest,
    CargoConfig,
    /// The settings of nextest, tarpaulin, insta or rustup.
    RustTool,
    GoModule,
    Pom,
    MavenOptions,
    Gradle,
    JunitProperties,
    JunitService,
    Makefile,
    Justfile,
    Workflow,
    Codecov,
    /// Counts only where a check reaches it.
    ShellScript,
    /// The configuration of a runner that has no reader.
    Opaque,
}

impl RunnerFile {
    pub(crate) fn of(path: &ProjectPath) -> Option<Self> {
        let name = Name::of(path);
        let mut folders = path.names().rev().skip(1);
        let (parent, above) = (folders.next().unwrap_or_default(), folders.next());
        Some(match (parent, name.whole) {
            (_, "conftest.py") => Self::Conftest,
            (_, "pytest.ini" | ".pytest.ini" | "tox.ini" | "setup.cfg" | ".coveragerc") => {
                Self::PythonIni
            }
            (_, "pyproject.toml" | "pytest.toml" | ".pytest.toml" | "tox.toml") => Self::PythonToml,
            (_, "pytest.py" | "pytest.pyc" | "sitecustomize.py" | "usercustomize.py")
            | (b"", "unittest.py" | "pluggy.py" | "_pytest.py" | "py.py" | "iniconfig.py")
            | (b"", "argparse.py" | "pygments.py" | "doctest.py" | "pdb.py" | "pytest_cov.py")
            | (b"pytest", "__main__.py") => Self::PythonStandIn,
            (b"pytest" | b"_pytest" | b"unittest" | b"pluggy", "__init__.py" | "__main__.py")
                if above.is_none() =>
            {
                Self::PythonStandIn
            }
            (_, "entry_points.txt") if parent.ends_with(b".dist-info") => Self::PythonStandIn,
            (_, "package.json") => Self::PackageJson,
            (_, ".npmrc" | ".yarnrc" | ".yarnrc.yml" | "pnpm-workspace.yaml" | "bunfig.toml") => {
                Self::PackageManager
            }
            (_, "Cargo.toml") => Self::CargoManifest,
            (b".cargo", "config.toml" | "config") => Self::CargoConfig,
            (b".config", "nextest.toml" | "insta.yaml")
            | (_, "tarpaulin.toml" | ".tarpaulin.toml" | "insta.yaml" | ".insta.yaml")
            | (_, "rust-toolchain.toml") => Self::RustTool,
            (_, "go.mod" | "go.work") => Self::GoModule,
            (_, "pom.xml") => Self::Pom,
            (b".mvn", "maven.config" | "jvm.config") => Self::MavenOptions,
            (_, "junit-platform.properties") => Self::JunitProperties,
            (b"services", service) if service.starts_with("org.junit.") => Self::JunitService,
            (_, "Makefile" | "makefile" | "GNUmakefile") => Self::Makefile,
            (_, "justfile" | "Justfile" | ".justfile") => Self::Justfile,
            (_, "codecov.yml" | ".codecov.yml" | "codecov.yaml") => Self::Codecov,
            (_, "mvnw" | "gradlew") => Self::ShellScript,
            (_, "noxfile.py" | "testng.xml" | ".rspec" | ".simplecov" | "xunit.runner.json")
            | (_, "phpunit.xml" | "phpunit.xml.dist" | "phpunit.dist.xml")
            | (_, ".taprc" | "jasmine.json" | "karma.conf.js" | "node.config.json") => Self::Opaque,
            _ => match name.extension {
                "sh" | "bash" => Self::ShellScript,
                "mk" => Self::Makefile,
                "gradle" => Self::Gradle,
                "kts" if name.stem.ends_with(".gradle") => Self::Gradle,
                "runsettings" => Self::Opaque,
                "yml" | "yaml" if parent == b"workflows" && above == Some(b".github") => {
                    Self::Workflow
                }
                _ => return Self::of_javascript_tool(name),
            },
        })
    }

    /// These tools take several formats, and projects add a word: `vitest.unit.config.mts`.
    fn of_javascript_tool(name: Name) -> Option<Self> {
        if name.whole.starts_with(".mocharc") || name.whole == "mocha.opts" {
            return Some(Self::Mocha);
        }
        if name.whole.starts_with(".nycrc") || name.whole.starts_with(".c8rc") {
            return Some(Self::Istanbul);
        }
        let mut words = name.stem.split(['.', '-']);
        let tool = match words.next()? {
            "jest" => Self::Jest,
            "vitest" => Self::Vitest,
            "vite" => Self::Vite,
            "ava" => Self::Ava,
            "playwright" => Self::Playwright,
            "nyc" | "c8" => Self::Istanbul,
            _ => return None,
        };
        let configures = words.any(|word| matches!(word, "config" | "workspace" | "preset"));
        let is_data = name.extension == "json" && (configures || tool == Self::Jest);
        let is_test = name.stem.ends_with(".test") || name.stem.ends_with(".spec");
        (is_data || (configures && name.is_javascript() && !is_test)).then_some(tool)
    }
}

/// Whether the file decides what runs. Among tests or their data, most such files are only samples.
pub(super) fn is_runner_file(path: &ProjectPath, among_tests: bool, among_data: bool) -> bool {
    RunnerFile::of(path).is_some_and(|file| match file {
        RunnerFile::Conftest | RunnerFile::JunitProperties | RunnerFile::JunitService => true,
        RunnerFile::ShellScript => !among_tests && !among_data,
        _ => !among_data,
    })
}
