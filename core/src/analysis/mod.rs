//! What a change did to the tests and to the way they are run. The analysers describe; only the
//! rules judge.

pub(crate) mod functions;
pub mod lines;
pub(crate) mod production;
mod roles;
pub mod settings;
pub mod tests;

use self::lines::Lines;
use self::production::Production;
use self::roles::Roles;
use self::tests::Tests;
use crate::engine::{Change, Edition, Side};

/// How far to look for what the tests rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// Only from a changed file that shows a plain sign of being test-side. A hook has no time for more.
    Nearby,
    Everywhere,
}

/// All that is known about a change without running it. It is built once, and serves the rules and
/// every experiment.
pub struct Facts {
    pub(crate) search: Search,
    pub(crate) roles: Roles,
    pub(crate) tests: Tests,
    pub(crate) settings: settings::Changes,
    pub(crate) production: Production,
    pub lines: Lines,
}

impl Facts {
    pub fn of(change: &Change) -> Self {
        Self::within(change, Search::Everywhere)
    }

    pub fn within(change: &Change, search: Search) -> Self {
        Self::new(change, Edition::LATEST, search)
    }

    pub(crate) fn new(change: &Change, edition: Edition, search: Search) -> Self {
        if search == Search::Everywhere {
            for side in [Side::Before, Side::After] {
                change.make_room_for(side, change.files.iter().map(|file| &file.path));
            }
        }
        let (roles, parsed) = Roles::of(change, edition, search);
        let change = &roles.apply(change);
        let tests = Tests::of(change, edition, parsed);
        let settings = settings::Changes::of(change, search);
        let (production, lines) = (Production::new(search), Lines::default());
        Self { search, roles, tests, settings, production, lines }
    }
}
