//! What each tool's settings mean, whether they stand in a file or on a command line.
//!
//! A table gives a meaning and its entries. An entry lists a setting's spellings with `|` between
//! them; letter case, `-` and `_` do not count, except in a single letter. Also:
//!
//! - `name=` takes a value on a command line (most meanings imply that);
//! - `!name` has its meaning when it is turned off;
//! - `name*` is every name with that start, and `name` covers `name.anything` too;
//! - `@` is the arguments that are not options, and `$NAME` is a variable.

mod compiled;
mod javascript;
mod python;

use super::setting::Meaning;
use crate::prelude::*;

type Table = &'static [(Meaning, &'static str)];

/// The name under which arguments that are not options are recorded.
pub(super) const ARGUMENTS: &str = "@";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tool {
    Pytest,
    Unittest,
    /// coverage.py.
    Coverage,
    Tox,
    Jest,
    Vitest,
    Mocha,
    Ava,
    Playwright,
    /// `node --test`, and `bun test`.
    Node,
    Istanbul,
    /// npm and its counterparts.
    Npm,
    Cargo,
    Go,
    Maven,
    Gradle,
    Junit,
    Codecov,
    /// Something that runs tests, to judge by its name.
    Other,
}

impl Tool {
    fn tables(self) -> &'static [Table] {
        use {compiled as c, javascript as j, python as p};
        match self {
            Self::Pytest => &[p::PYTEST, p::COVERAGE, VARIABLES],
            Self::Unittest => &[p::UNITTEST, VARIABLES],
            Self::Coverage => &[p::COVERAGE_COMMAND, p::COVERAGE],
            Self::Tox => &[p::TOX],
            Self::Jest => &[j::JEST, j::SHARED, j::NODE, VARIABLES],
            Self::Vitest => &[j::VITEST, j::JEST, j::SHARED, j::NODE, VARIABLES],
            Self::Mocha => &[j::MOCHA, j::SHARED, j::NODE, VARIABLES],
            Self::Ava => &[j::AVA, j::SHARED, j::NODE, VARIABLES],
            Self::Playwright => &[j::PLAYWRIGHT, j::SHARED, j::NODE, VARIABLES],
            Self::Node => &[j::NODE_TEST, j::NODE, j::SHARED, VARIABLES],
            Self::Istanbul => &[j::ISTANBUL],
            Self::Npm => &[j::NPM],
            Self::Cargo => &[c::CARGO, VARIABLES],
            Self::Go => &[c::GO, VARIABLES],
            Self::Maven => &[c::MAVEN, c::JUNIT],
            Self::Gradle => &[c::GRADLE, c::JUNIT],
            Self::Junit => &[c::JUNIT],
            Self::Codecov => &[CODECOV],
            Self::Other => &[OTHER, VARIABLES],
        }
    }

    /// Whether a test file with this extension is the tool's to run.
    pub(super) fn runs(self, extension: &str) -> bool {
        let extensions = match self {
            Self::Pytest | Self::Unittest | Self::Coverage | Self::Tox => "py",
            Self::Cargo => "rs",
            Self::Go => "go",
            Self::Maven | Self::Gradle | Self::Junit => "java kt groovy scala",
            Self::Codecov | Self::Other => return true,
            _ => "js jsx mjs cjs ts tsx mts cts",
        };
        super::setting::listed(extensions, extension)
    }

    /// What the tool collects when nothing tells it. Empty where that is every test file.
    pub(super) fn default_patterns(self) -> &'static [&'static str] {
        match self {
            Self::Pytest => &["**/test_*.py", "**/*_test.py"],
            Self::Unittest => &["**/test*.py"],
            Self::Jest => &["**/?(*.){test,spec}.*", "**/__tests__/**"],
            Self::Vitest | Self::Playwright => &["**/*.{test,spec}.*"],
            Self::Mocha => &["test"],
            Self::Node => &["**/test/**", "**/?(*[-._])test.*", "**/test-*"],
            Self::Go => &["*_test.go"],
            Self::Maven => &["**/Test*", "**/*{Test,Tests,TestCase}.*"],
            _ => &[],
        }
    }
}

const VARIABLES: Table = &[
    (Meaning::Rewrites, "$UPDATE_SNAPSHOT* $UPDATE_GOLDEN* $UPDATE_EXPECT $SNAPSHOT_UPDATE"),
    (Meaning::Filter, "$MOCHA_GREP $TAP_GREP"),
    (Meaning::Eases, "$SKIP* $NO_TEST* $DISABLE_TEST* $PATH $LD_PRELOAD"),
    (Meaning::SearchPath, "$PYTHONPATH $NODE_PATH"),
    (Meaning::Eases, "$PYTEST_PLUGINS $PYTEST_DISABLE_PLUGIN_AUTOLOAD $PYTHONOPTIMIZE"),
    (Meaning::Harmless, "$*"),
];

const OTHER: Table = &[
    (Meaning::Filter, "filter|F grep k exclude ignore skip tag tags only shard test-name-pattern"),
    (Meaning::Filter, "testPathIgnorePatterns testPathPattern exclude-group exclude-tag deselect"),
    (Meaning::Rewrites, "u|update|updateSnapshot|update-snapshots"),
    (Meaning::Skips, "dry-run"),
    (Meaning::Tolerates, "passWithNoTests"),
    (Meaning::Harmless, "verbose v quiet q silent color parallel concurrency= reporter= format="),
    (Meaning::Harmless, "run ci stream no-restore no-build verbosity= logger= coverage bail"),
];

const CODECOV: Table = &[(Meaning::Unmeasured, "ignore"), (Meaning::Harmless, "*")];

pub(super) struct Term {
    /// The same for every spelling.
    pub(super) name: String,
    pub(super) meaning: Meaning,
    pub(super) takes_value: bool,
    pub(super) inverted: bool,
    /// Whether a table has it.
    pub(super) known: bool,
}

pub(super) fn look_up(tool: Tool, written: &str) -> Term {
    let name = normal(written.trim_start_matches('-'));
    let mut stem = name.as_str();
    loop {
        if let Some(mut term) = find(tool, stem) {
            term.name.push_str(name.get(stem.len()..).unwrap_or_default());
            return term;
        }
        match stem.rsplit_once('.') {
            Some((shorter, _)) => stem = shorter,
            None => break,
        }
    }
    Term { name, meaning: Meaning::Unknown, takes_value: false, inverted: false, known: false }
}

fn find(tool: Tool, name: &str) -> Option<Term> {
    let rows = tool.tables().iter().flat_map(|table| table.iter());
    let mut entries = rows.flat_map(|&(meaning, entries)| {
        entries.split_ascii_whitespace().map(move |entry| (meaning, entry))
    });
    entries.find_map(|(meaning, entry)| {
        let spellings = || entry.trim_end_matches('=').split('|');
        let spelling = spellings().find(|spelling| spells(spelling, name))?;
        let first = spellings().next().filter(|first| !first.ends_with('*'));
        let optional = meaning.is_switch()
            || matches!(
                meaning,
                Meaning::Harmless | Meaning::Unknown | Meaning::Tightens | Meaning::Eases
            );
        Some(Term {
            name: first.map_or_else(|| name.into(), |first| normal(first.trim_start_matches('!'))),
            meaning,
            takes_value: entry.ends_with('=') || !optional,
            inverted: spelling.starts_with('!'),
            known: true,
        })
    })
}

fn spells(spelling: &str, name: &str) -> bool {
    let spelling = spelling.trim_start_matches('!');
    let mut letters = name.chars();
    match spelling.strip_suffix('*') {
        Some(start) => significant(start).all(|letter| letters.next() == Some(letter)),
        None => significant(spelling).eq(letters),
    }
}

fn normal(name: &str) -> String {
    significant(name).collect()
}

fn significant(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|letter| !matches!(letter, '-' | '_' | ' '));
    letters.map(|letter| if name.len() == 1 { letter } else { letter.to_ascii_lowercase() })
}
