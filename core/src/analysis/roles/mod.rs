//! Gives the changed files the roles that the baseline's use of them shows.
//!
//! A path tells most files' roles. The rest are found here, starting from each changed file and
//! never from the whole project, so that a change to plain production code costs next to nothing.

mod baseline;
mod collected;
mod data;
mod generated;
mod helpers;
mod links;
mod mentions;
mod moved;
mod set_up;
mod signs;
mod unchanged;

use self::baseline::Baseline;
pub(super) use self::mentions::{is_test_of, module_word};
use super::Search;
use crate::engine::layout::{Use, Uses};
use crate::engine::library::Parsed;
use crate::engine::{Change, ChangeKind, ChangedFile, Edition, Layout, Role};
use crate::prelude::*;

/// What differs from a change as its paths alone show it.
pub(crate) struct Roles(Option<(Layout, Vec<ChangedFile>)>);

impl Roles {
    /// Also gives the unchanged tests that were parsed on the way.
    pub(super) fn of(change: &Change, edition: Edition, search: Search) -> (Self, Vec<Parsed>) {
        let baseline = Baseline::new(change);
        let roles =
            if edition < Edition::Second { Self(None) } else { Self::find(&baseline, search) };
        (roles, baseline.parsed.into_inner())
    }

    fn find(baseline: &Baseline, search: Search) -> Self {
        let change = baseline.change;
        let mut uses = helpers::find(baseline, search);
        uses.extend(set_up::find(baseline, search, &uses));
        uses.extend(collected::find(baseline, search, &uses));
        let mut left_alone = BTreeSet::new();
        if search == Search::Everywhere {
            moved::follow(baseline, &mut uses);
            unchanged::add(baseline, &mut uses);
            uses.extend(links::find(baseline));
            uses.extend(data::find(baseline, &uses));
            left_alone = generated::find(baseline);
        }
        link_changed_helpers(change, &mut uses);
        if uses.is_empty() && left_alone.is_empty() {
            return Self(None);
        }
        let layout = change.layout.with_uses(uses);
        let recast =
            |file: &ChangedFile| ChangedFile { role: layout.role(&file.path), ..file.clone() };
        let files = change.files.iter().filter(|file| !left_alone.contains(&file.path));
        let files = files.map(recast).collect();
        Self(Some((layout, files)))
    }

    pub(crate) fn apply<'a>(&'a self, change: &Change<'a>) -> Change<'a> {
        self.0.as_ref().map_or(*change, |(layout, files)| Change { layout, files, ..*change })
    }
}

/// A helper in a test folder has its role already. Listing it lets an import find it that goes by a
/// path alias or a package's full name.
fn link_changed_helpers(change: &Change, uses: &mut Uses) {
    let is_code = |file: &&ChangedFile| change.layout.language(&file.path).is_some();
    let helpers = || change.with_role(Role::Support).filter(is_code);
    if helpers().any(|file| file.kind != ChangeKind::Added) {
        for file in helpers() {
            uses.entry(file.path.clone()).or_insert_with(|| Use::as_a(Role::Support));
        }
    }
}
