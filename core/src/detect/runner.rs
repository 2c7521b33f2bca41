//! Tells which test runner a command starts.

use super::script::{Step, Word};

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
const WRAPPERS: &[&str] = &[
    "c8",
    "coverage",
    "cross-env",
    "dotenv",
    "env",
    "hatch",
    "node",
    "npx",
    "nyc",
    "pdm",
    "pipenv",
    "pnpm",
    "poetry",
    "tsx",
    "uv",
    "xvfb-run",
    "yarn",
];

impl Runner {
    /// The runner, and the index of the first word that is its own argument.
    pub(crate) fn of(step: &Step) -> Option<(Self, usize)> {
        let mut words = step.0.iter().enumerate().skip_while(|(_, word)| word.is_assignment());
        let (start, first) = words.next()?;
        let wraps = WRAPPERS.contains(&first.program()) || first.program().starts_with("python");
        let candidates = [(start, first)].into_iter().chain(words.filter(|_| wraps));
        candidates.filter(|(_, word)| !word.is_assignment()).find_map(|(index, word)| {
            Some((Self::named(word, step.0.get(index + 1..)?)?, index + 1))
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
