//! What part a file plays, told from its path.

use crate::base::path::ProjectPath;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Named so that a runner collects tests from it.
    Test,
    /// A helper, fixture or data file of the tests.
    Support,
    Snapshot,
    /// Decides what runs and how: configuration, manifests, `conftest.py`, workflows.
    Runner,
    /// Production code, which may hold inline tests, doctests and coverage exclusions.
    Source,
    Other,
}

/// A file name, split at its last dot.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Name<'a> {
    pub(crate) whole: &'a str,
    pub(crate) stem: &'a str,
    pub(crate) extension: &'a str,
}

impl<'a> Name<'a> {
    pub(crate) fn of(path: &'a ProjectPath) -> Self {
        // Conventions sit at the two ends of a name, so one that is not UTF-8 keeps both.
        let mut pieces = path.name().utf8_chunks().map(|chunk| chunk.valid());
        let whole = pieces.next().unwrap_or_default();
        let split = |text: &'a str| text.rsplit_once('.').unwrap_or((text, ""));
        let (stem, extension) = match pieces.last().map(split) {
            None => split(whole),
            Some(("", extension)) => (whole, extension),
            Some((_, extension)) if whole.starts_with("test") => (whole, extension),
            Some(end) => end,
        };
        Self { whole, stem, extension }
    }

    pub(crate) fn is_javascript(self) -> bool {
        matches!(self.extension, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts")
    }

    pub(crate) fn is_analysed(self) -> bool {
        matches!(self.extension, "py" | "rs" | "go" | "java") || self.is_javascript()
    }

    pub(crate) fn ends_with_any(self, ends: &[&str]) -> bool {
        ends.iter().any(|end| self.stem.ends_with(end))
    }
}
