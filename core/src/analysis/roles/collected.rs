//! Test files that only the runner's settings make such, as `spec/cart.js` is under `spec/*.js`.

use super::baseline::Baseline;
use crate::analysis::Search;
use crate::analysis::settings::Collected;
use crate::base::path::ProjectPath;
use crate::engine::layout::{Use, Uses};
use crate::engine::{ChangeKind, Role, Side, library};
use crate::prelude::*;

/// Those among the files that their paths show to be test-side. Any other may be production code too.
pub(super) fn find(baseline: &Baseline, search: Search, known: &Uses) -> Uses {
    let change = baseline.change;
    let has_other_role = |role| change.with_role(role).next().is_some();
    let touches_tests = match search {
        Search::Nearby => has_other_role(Role::Support),
        Search::Everywhere => {
            !known.is_empty() || [Role::Support, Role::Runner].into_iter().any(has_other_role)
        }
    };
    let Some(collected) = touches_tests.then(|| Collected::by_checks(change)).flatten() else {
        return Uses::new();
    };
    let mut paths: BTreeSet<_> = change.with_role(Role::Support).map(|file| &file.path).collect();
    if search == Search::Everywhere {
        let helpers = baseline.files().iter().filter(|(_, role)| *role == Role::Support);
        paths.extend(helpers.map(|(path, _)| path));
    }
    let paths: Vec<_> = paths.into_iter().filter(|path| collected.has(path)).collect();
    change.make_room_for(Side::Before, paths.iter().copied());
    let with_tests = change.map(&paths, &|&path: &&ProjectPath| {
        let is_new = change.file(path).is_some_and(|file| file.kind == ChangeKind::Added);
        let side = if is_new { Side::After } else { Side::Before };
        let language = change.layout.language(path)?;
        let tree = language.parse(path, &library::read(change, side, path).ok()?).ok()?;
        let declares_tests = tree.children.iter().any(|item| language.only_declares_tests(item));
        declares_tests.then(|| (path.clone(), Use::as_a(Role::Test)))
    });
    with_tests.into_iter().flatten().collect()
}
