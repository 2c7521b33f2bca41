//! What part a file plays, told from its path.

mod folders;
mod uses;

pub(crate) use self::folders::{Folders, is_helper_word};
pub(crate) use self::uses::{Use, Uses};
use super::language::Language;
use crate::base::path::ProjectPath;
use crate::document::globs::Globs;
use crate::document::policy::Integrity;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Named so that a runner collects tests from it.
    Test,
    /// A helper, fixture or data file of the tests.
    Support,
    Snapshot,
    /// Decides what runs and how: configuration, manifests, plugins, workflows.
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

    pub(crate) fn ends_with_any(self, ends: &[&str]) -> bool {
        ends.iter().any(|end| self.stem.ends_with(end))
    }
}

/// What the engine is told of the ecosystems, which it cannot name.
pub(crate) struct Registry {
    pub(crate) languages: &'static [&'static dyn Language],
    /// A file's role where the policy says nothing. `None` for one that a tool put there.
    pub(crate) usual_role: fn(&ProjectPath) -> Option<Role>,
}

impl Registry {
    pub(crate) fn language(&self, name: Name) -> Option<&'static dyn Language> {
        self.languages
            .iter()
            .copied()
            .find(|language| language.extensions().contains(&name.extension))
    }
}

/// Tells the role of any path, by its use where that is known, by the policy's patterns, or else
/// by the usual conventions.
#[derive(Clone)]
pub struct Layout {
    tests: Option<Globs>,
    snapshots: Option<Globs>,
    uses: Uses,
    registry: &'static Registry,
}

impl Layout {
    pub(crate) fn new(integrity: &Integrity, registry: &'static Registry) -> Self {
        let (tests, snapshots) = (integrity.tests.clone(), integrity.snapshots.clone());
        Self { tests, snapshots, uses: Uses::new(), registry }
    }

    pub fn role(&self, path: &ProjectPath) -> Role {
        if let Some(used) = self.uses.get(path) {
            return used.role;
        }
        let Some(usual) = (self.registry.usual_role)(path) else { return Role::Other };
        let is = |role, patterns: &Option<Globs>| {
            patterns.as_ref().map_or(usual == role, |patterns| patterns.matches(path))
        };
        match usual {
            Role::Runner => Role::Runner,
            _ if is(Role::Snapshot, &self.snapshots) => Role::Snapshot,
            _ if is(Role::Test, &self.tests) => Role::Test,
            Role::Test | Role::Snapshot => Role::Other,
            Role::Support | Role::Source | Role::Other => usual,
        }
    }

    /// `None` if the file's language has no analyser.
    pub(crate) fn language(&self, path: &ProjectPath) -> Option<&'static dyn Language> {
        self.registry.language(Name::of(path))
    }

    pub(crate) fn languages(&self) -> &'static [&'static dyn Language] {
        self.registry.languages
    }

    /// Whether the file is a test, a helper or has some, or is code that the runner loads for the tests.
    pub(crate) fn is_test_side(&self, path: &ProjectPath) -> bool {
        matches!(self.role(path), Role::Test | Role::Support)
            || self.helpers_in(path).is_some()
            || self.language(path).is_some_and(|language| language.loads_unasked(path))
    }
}

impl core::fmt::Debug for Layout {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = formatter.debug_struct("Layout");
        fields.field("tests", &self.tests).field("snapshots", &self.snapshots).finish()
    }
}
