//! Tells which test runner a command starts.

use crate::base::path::ProjectPath;
use crate::engine::Name;
use crate::engine::commands::{Step, Word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Runner {
    Pytest,
    Unittest,
    NodeTest,
    Jest,
    Vitest,
    Mocha,
    Ava,
    /// tape and node-tap, which print TAP unasked.
    Tap,
    Cargo,
    Go,
    Maven,
    Gradle,
}

/// Programs that go on to start a command named among their arguments.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "c8", "coverage", "cross-env", "dotenv", "env", "hatch", "node", "npx", "nyc", "pdm", "pipenv",
    "pnpm", "poetry", "tsx", "uv", "xvfb-run", "yarn",
];

impl Runner {
    /// The runner, and the index of the first word that is its own argument.
    pub(crate) fn of(step: &Step) -> Option<(Self, usize)> {
        let mut words = step.0.iter().enumerate().skip_while(|(_, word)| word.is_assignment());
        let (start, first) = words.next()?;
        let wraps = WRAPPERS.contains(&first.program()) || first.program().starts_with("python");
        let candidates = [(start, first)].into_iter().chain(words.filter(|_| wraps));
        candidates.filter(|(_, word)| !word.is_assignment()).find_map(|(index, word)| {
            let has_subcommand = matches!(word.program(), "react-scripts" | "craco");
            let start = index + 1 + usize::from(has_subcommand);
            Some((Self::named(word, step.0.get(index + 1..)?)?, start))
        })
    }

    fn named(word: &Word, arguments: &[Word]) -> Option<Self> {
        let given = |text: &str| arguments.iter().any(|word| word.text == text);
        Some(match word.program() {
            "pytest" | "py.test" => Self::Pytest,
            _ if word.text == super::python::UNITTEST_WITH_TAP => Self::Unittest,
            "node" | "tsx" if given("--test") => Self::NodeTest,
            "jest" => Self::Jest,
            "react-scripts" | "craco" if given("test") => Self::Jest,
            "vitest" if !given("bench") => Self::Vitest,
            "mocha" | "_mocha" | "ts-mocha" => Self::Mocha,
            "ava" => Self::Ava,
            "tape" | "tap" => Self::Tap,
            "cargo" if given("test") => Self::Cargo,
            "go" if given("test") => Self::Go,
            "mvn" | "mvnw" => Self::Maven,
            "gradle" | "gradlew" => Self::Gradle,
            _ => return None,
        })
    }

    pub(crate) fn is_javascript(self) -> bool {
        matches!(
            self,
            Self::NodeTest | Self::Jest | Self::Vitest | Self::Mocha | Self::Ava | Self::Tap
        )
    }

    /// Whether the file is in the runner's language.
    pub(crate) fn reads(self, path: &ProjectPath) -> bool {
        let name = Name::of(path);
        match self {
            Self::Pytest | Self::Unittest => name.extension == "py",
            Self::Cargo => name.extension == "rs",
            Self::Go => name.extension == "go",
            Self::Maven | Self::Gradle => name.extension == "java",
            _ => name.is_javascript(),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
            Self::NodeTest => "node:test",
            Self::Jest => "Jest",
            Self::Vitest => "Vitest",
            Self::Mocha => "Mocha",
            Self::Ava => "AVA",
            Self::Tap => "a TAP runner",
            Self::Cargo => "cargo",
            Self::Go => "go",
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
        }
    }
}
