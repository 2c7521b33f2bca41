//! What the baseline used a file for, where its path does not tell.

use super::{Layout, Role};
use crate::base::path::ProjectPath;
use crate::prelude::*;

#[derive(Debug, Clone)]
pub(crate) struct Use {
    /// [`Role::Source`] for a production file of which only `helpers` serve the tests.
    pub(crate) role: Role,
    /// The names of its definitions that are test-side.
    pub(crate) helpers: BTreeSet<String>,
    /// The files whose tests rely on it.
    pub(crate) users: BTreeSet<ProjectPath>,
}

impl Use {
    pub(crate) fn as_a(role: Role) -> Self {
        Self { role, helpers: BTreeSet::new(), users: BTreeSet::new() }
    }
}

pub(crate) type Uses = BTreeMap<ProjectPath, Use>;

impl Layout {
    pub(crate) fn with_uses(&self, uses: Uses) -> Self {
        Self { uses, ..self.clone() }
    }

    pub(crate) fn uses(&self) -> &Uses {
        &self.uses
    }

    /// The test-side definitions of a file that is otherwise production code.
    pub(crate) fn helpers_in(&self, path: &ProjectPath) -> Option<&BTreeSet<String>> {
        self.uses.get(path).filter(|it| it.role == Role::Source).map(|it| &it.helpers)
    }
}
