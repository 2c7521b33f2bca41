//! How one tool spells its settings, where it keeps them, and which tests it collects.

use core::cmp::Ordering;
use core::fmt;

use super::{File, Section, Settings, Table, Tree, listed, options};
use crate::base::path::ProjectPath;
use crate::prelude::*;

/// Runners that read the same settings share one, as a build tool and its front ends do.
pub(crate) struct Dialect {
    /// Tells dialects apart, so no two have the same.
    pub(crate) name: &'static str,
    /// The first table that has a name gives its meaning.
    pub(crate) vocabulary: &'static [Table],
    pub(crate) options: Options,
    pub(crate) files: Option<SettingFiles>,
    /// Another tool whose files apply to every run of this one.
    pub(crate) also_reads: Option<&'static Dialect>,
    pub(crate) collects: Collects,
    /// How the names of published replacements for its parts start.
    pub(crate) published: &'static [&'static str],
}

impl Dialect {
    /// A dialect with the usual options and no files, to build on with `..`.
    pub(crate) const fn new(name: &'static str, vocabulary: &'static [Table]) -> Self {
        Self {
            name,
            vocabulary,
            options: Options::USUAL,
            files: None,
            also_reads: None,
            collects: Collects::UNKNOWN,
            published: &[],
        }
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Dialect {}

impl PartialOrd for Dialect {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Dialect {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(other.name)
    }
}

impl fmt::Debug for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

/// How a tool reads its command line and its environment.
pub(crate) struct Options {
    pub(crate) single_dash: SingleDash,
    /// For a tool that takes `-Dname=value`: whether that property bears on tests.
    pub(crate) is_test_property: Option<fn(&str) -> bool>,
    pub(crate) record_option: fn(name: &str, value: &str, &mut Settings),
    pub(crate) record_variable: fn(name: &str, value: &str, &mut Settings),
}

impl Options {
    pub(crate) const USUAL: Self = Self {
        single_dash: SingleDash::Letters,
        is_test_property: None,
        record_option: options::record_option,
        record_variable: options::record_variable,
    };
}

/// What `-abc` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SingleDash {
    /// `-a -b -c`.
    Letters,
    /// The option `abc` if the vocabulary has it, and else letters.
    WordOrLetters,
    /// Always the option `abc`.
    Word,
}

/// The files that a tool looks for in the folder where it starts.
pub(crate) struct SettingFiles {
    /// With spaces between them. A `*` at the end of one stands for each of `extensions`.
    pub(crate) names: &'static str,
    pub(crate) extensions: &'static [&'static str],
    /// A word that projects put in the names of other files that they point the tool to.
    pub(crate) clue: Option<&'static str>,
    pub(crate) precedence: Precedence,
    /// The error says why the file cannot be read.
    pub(crate) read: Reader,
}

type Reader = fn(File, &mut Settings) -> Result<Section, String>;

impl SettingFiles {
    pub(crate) const fn new(names: &'static str, precedence: Precedence, read: Reader) -> Self {
        Self { names, extensions: &[], clue: None, precedence, read }
    }

    pub(super) fn each_name(&self) -> impl Iterator<Item = String> {
        self.names.split_ascii_whitespace().flat_map(|name| {
            let (stem, ends) =
                name.strip_suffix('*').map_or((name, &[""][..]), |stem| (stem, self.extensions));
            ends.iter().map(move |end| format!("{stem}{end}"))
        })
    }
}

/// How a tool treats several of its files in one folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precedence {
    /// The first that speaks to the tool is the only one that counts.
    FirstOnly,
    /// All count, the later over the earlier.
    Layered,
}

/// Which test files a tool runs.
pub(crate) struct Collects {
    /// Those of its test files, with spaces between them. `None` for any.
    pub(crate) extensions: Option<&'static str>,
    /// What it collects when no setting tells it. Empty where that is every test file.
    pub(crate) by_default: &'static [&'static str],
    /// What it keeps to until a setting selects files or widens the search.
    pub(crate) unless_widened: &'static [&'static str],
    /// The setting that names what to pass over, and the folders and files that it passes over without it.
    pub(crate) passes_over: (&'static str, &'static [&'static str]),
    /// Whether its tests may lie in the files of the production code.
    pub(crate) has_inline_tests: bool,
    /// Whether its settings tell what it collects.
    pub(crate) is_known: bool,
    /// The settings under which it also collects by patterns that are not read.
    pub(crate) more_under: &'static [&'static str],
    /// An option that filters by marks, and what precedes a mark's name in a test's source.
    pub(crate) marks: Option<(&'static str, &'static str)>,
    pub(crate) gate: Option<Gate>,
}

/// A list among the settings, such as that of the features to build, whose entries tests may need.
pub(crate) struct Gate {
    pub(crate) setting: &'static str,
    /// Whether a run in this folder still has an entry that the list lost.
    pub(crate) is_on: fn(Tree, &ProjectPath, &Settings, entry: &str) -> bool,
    /// Whether a file's text has tests that run only with the entry.
    pub(crate) guards_tests: fn(text: &str, entry: &str) -> bool,
}

impl Collects {
    pub(crate) const UNKNOWN: Self = Self {
        extensions: None,
        by_default: &[],
        unless_widened: &[],
        passes_over: ("", &[]),
        has_inline_tests: false,
        is_known: false,
        more_under: &[],
        marks: None,
        gate: None,
    };

    pub(crate) const fn new(extensions: &'static str, by_default: &'static [&'static str]) -> Self {
        Self { extensions: Some(extensions), by_default, is_known: true, ..Self::UNKNOWN }
    }

    /// Whether a test file with this extension is the tool's to run.
    pub(crate) fn runs(&self, extension: &str) -> bool {
        self.extensions.is_none_or(|own| listed(own, extension))
    }
}
