//! The baseline's tests, as a replay must have them to run against the candidate's code.

mod follow;
mod helpers;

use super::sides::libraries;
use super::{Sides, Tests};
use crate::analysis::settings::Restored;
use crate::base::path::ProjectPath;
use crate::engine::library::{Library, Parsed};
use crate::engine::model::Test;
use crate::engine::renames::Renames;
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side, library};
use crate::prelude::*;

/// The files that a replay needs otherwise than the baseline or the candidate has them: tests that
/// follow what production renamed or moved, and sources with the baseline's tests and helpers put back.
pub(crate) fn for_replay(change: &Change, tests: &Tests) -> Vec<Restored> {
    let sides = tests.sides();
    // A replay writes whole files, so it cannot use those that lack their unchanged tests.
    let whole = sides
        .is_abridged
        .then(|| libraries(change, &sides.changed, Default::default(), tests.edition()).0);
    let [before, after] = whole.as_ref().map_or([&sides.before, &sides.after], <[_; 2]>::each_ref);
    // The analysis looks for renames only if it misses an assertion, and a move may lose none.
    let found =
        (sides.is_abridged || sides.renames.is_empty()).then(|| Renames::find(change, before));
    let renames = found.as_ref().unwrap_or(&sides.renames);
    let restore = |file: &ChangedFile| match (file.role, before.get(&file.path)) {
        _ if file.kind == ChangeKind::Added => None,
        (Role::Source, old) => with_old_tests(change, &old.ok()?.parsed, renames),
        (Role::Test | Role::Support | Role::Snapshot, _) | (_, Ok(_)) => {
            followed(change, [before, after], renames, &file.path)
        }
        _ => None,
    };
    change.files.iter().filter_map(restore).flatten().collect()
}

/// Whether a replay runs this test of the baseline, which a pass may then vouch for.
pub(crate) fn is_replayed(sides: &Sides, test: &Test) -> bool {
    let path = test.place.path();
    let Ok(old) = sides.before.get(path).map(|file| &file.parsed) else { return false };
    let new = sides.after.get(sides.renames.files.get(path).unwrap_or(path));
    let inline = old.source.language.inline_tests().filter(|_| old.role == Role::Source);
    inline.is_none_or(|it| {
        new.is_ok_and(|new| it.restores(&old.tree, &new.parsed.tree, test.place.span))
    })
}

fn with_old_tests(change: &Change, old: &Parsed, renames: &Renames) -> Option<Vec<Restored>> {
    let path = renames.files.get(&old.source.path).unwrap_or(&old.source.path);
    let (language, with_helpers) = (old.source.language, helpers::restored(change, path));
    let new = with_helpers.clone().or_else(|| library::read(change, Side::After, path).ok())?;
    let new = Parsed::new(language, path, new, Role::Source).ok()?;
    let follow = |test: &str| follow::lines(language, test, &new.source.text, renames);
    let with_tests = language.inline_tests().and_then(|it| it.restore(old, &new, &follow));
    let text = with_tests.or(with_helpers)?;
    Some(vec![Restored { path: path.clone(), bytes: Some(text.into_bytes()) }])
}

/// `None` if the baseline's file will do as it is, and where it is.
fn followed(
    change: &Change,
    [before, after]: [&Library; 2],
    renames: &Renames,
    path: &ProjectPath,
) -> Option<Vec<Restored>> {
    let heir = heir(change, path, renames).unwrap_or_else(|| path.clone());
    let text = before.get(path).ok().and_then(|old| {
        let new = after.get(&heir).ok().map(|file| &*file.parsed);
        let text = follow::file(&old.parsed, new, renames);
        (text != old.parsed.source.text).then(|| text.into_bytes())
    });
    // Its name stays, since a runner may leave a file out for its name.
    let destination = heir.parent().join(path.name());
    if destination == *path {
        return Some(vec![Restored { path: destination, bytes: Some(text?) }]);
    }
    let bytes = text.or_else(|| Some(change.trees.read(Side::Before, path).ok()?.to_vec()));
    Some(vec![Restored { path: path.clone(), bytes: None }, Restored { path: destination, bytes }])
}

/// The new file that a deleted one of the test side became, if it stayed in its folder or moved
/// as production code did.
fn heir(change: &Change, path: &ProjectPath, renames: &Renames) -> Option<ProjectPath> {
    change.file(path).filter(|it| it.kind == ChangeKind::Deleted && !renames.places.is_empty())?;
    let mirrored = |folder: ProjectPath| match change.layout.language(path) {
        Some(language) => language.test_folder(folder),
        None => Some(folder),
    };
    let moved = |(from, to): (&ProjectPath, &ProjectPath)| {
        let rest = path.below(mirrored(from.parent())?)?;
        Some(mirrored(to.parent())?.resolve(rest)?.parent())
    };
    let folders: BTreeSet<_> =
        renames.files.iter().filter_map(moved).chain([path.parent()]).collect();
    let old = library::read(change, Side::Before, path).ok()?;
    let lines: BTreeSet<_> = old.lines().collect();
    let likeness = |file: &ChangedFile| {
        let new = library::read(change, Side::After, &file.path).ok()?;
        let shared = new.lines().collect::<BTreeSet<_>>().intersection(&lines).count();
        let is_namesake = file.path.name() == path.name();
        (is_namesake || 2 * shared > lines.len()).then(|| (is_namesake, shared, file.path.clone()))
    };
    let role = change.layout.role(path);
    let added = change.with_role(role).filter(|file| file.kind == ChangeKind::Added);
    let near = added.filter(|file| folders.contains(&file.path.parent()));
    near.filter_map(likeness).max().map(|(.., heir)| heir)
}
