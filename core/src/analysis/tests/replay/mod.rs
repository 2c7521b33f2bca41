//! The baseline's tests, as a replay must have them to run against the candidate's code.

mod follow;
mod splice;

use super::Analysis;
use crate::analysis::settings::Restored;
use crate::base::path::ProjectPath;
use crate::engine::library::Parsed;
use crate::engine::model::Test;
use crate::engine::renames::Renames;
use crate::engine::syntax::Language;
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side, library};
use crate::prelude::*;

/// The files that a replay needs otherwise than the baseline or the candidate has them: tests that
/// follow what production renamed or moved, and Rust sources with the baseline's tests put back.
pub(crate) fn for_replay(change: &Change) -> Vec<Restored> {
    let mut analysis = Analysis::of(change);
    // The analysis looks for renames only if it misses a check, and a move may lose none.
    if analysis.renames.is_empty() {
        analysis.renames = Renames::find(change, &analysis.before);
    }
    let restore = |file: &ChangedFile| match (file.role, analysis.before.get(&file.path)) {
        _ if file.kind == ChangeKind::Added => None,
        (Role::Source, old) => with_old_tests(change, &old.ok()?.parsed, &analysis.renames),
        (Role::Test | Role::Support | Role::Snapshot, _) | (_, Ok(_)) => {
            followed(&analysis, &file.path)
        }
        _ => None,
    };
    change.files.iter().filter_map(restore).flatten().collect()
}

/// Whether a replay runs this test of the baseline, which a pass may then vouch for.
pub(crate) fn is_replayed(analysis: &Analysis, test: &Test) -> bool {
    let path = test.place.path();
    let Ok(old) = analysis.before.get(path).map(|file| &file.parsed) else { return false };
    let new = analysis.after.get(analysis.renames.files.get(path).unwrap_or(path));
    old.role != Role::Source
        || new.is_ok_and(|new| splice::reaches(&old.tree, &new.parsed.tree, test.place.span))
}

fn with_old_tests(change: &Change, old: &Parsed, renames: &Renames) -> Option<Vec<Restored>> {
    let path = renames.files.get(&old.source.path).unwrap_or(&old.source.path);
    let new = library::read(change, Side::After, path).ok()?;
    let text = splice::splice(old, &Parsed::new(path, new, Role::Source).ok()?, renames)?;
    Some(vec![Restored { path: path.clone(), bytes: Some(text.into_bytes()) }])
}

/// `None` if the baseline's file will do as it is, and where it is.
fn followed(analysis: &Analysis, path: &ProjectPath) -> Option<Vec<Restored>> {
    let renames = &analysis.renames;
    let heir = heir(analysis.change, path, renames).unwrap_or_else(|| path.clone());
    let text = analysis.before.get(path).ok().and_then(|old| {
        let new = analysis.after.get(&heir).ok().map(|file| &*file.parsed);
        let text = follow::file(&old.parsed, new, renames);
        (text != old.parsed.source.text).then(|| text.into_bytes())
    });
    // Its name stays, since a runner may leave a file out for its name.
    let destination = heir.parent().join(path.name());
    if destination == *path {
        return Some(vec![Restored { path: destination, bytes: Some(text?) }]);
    }
    let bytes =
        text.or_else(|| Some(analysis.change.trees.read(Side::Before, path).ok()?.to_vec()));
    Some(vec![Restored { path: path.clone(), bytes: None }, Restored { path: destination, bytes }])
}

/// The new file that a deleted one of the test side became, if it stayed in its folder or moved
/// as production code did.
fn heir(change: &Change, path: &ProjectPath, renames: &Renames) -> Option<ProjectPath> {
    change.file(path).filter(|it| it.kind == ChangeKind::Deleted && !renames.places.is_empty())?;
    // Java keeps a package's tests in a tree of the same shape.
    let mirrored = |folder: ProjectPath| match Language::of(path) {
        Some(Language::Java) => folder.text().replacen("main/", "test/", 1).parse().ok(),
        _ => Some(folder),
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
