//! What the census and replay need to know about tests in source.

mod follow;
mod splice;

use super::library::{self, Library, Parsed};
use super::matching::Comparison;
use super::model::Test;
use super::renames::Renames;
use super::term::Term;
use super::{Analysis, reduce};
use crate::integrity::runners::Restored;
use crate::integrity::syntax::{Kind, Language};
use crate::integrity::{Change, ChangeKind, ChangedFile, Role, Side};
use crate::path::ProjectPath;
use crate::prelude::*;

/// A test as its file declares it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Declared {
    /// The classes, modules or `describe` blocks around it.
    pub(crate) suites: Vec<String>,
    /// With `${}` for any part that the text does not tell, and `%s` and its like left in.
    pub(crate) name: String,
    pub(crate) line: u32,
    pub(crate) source: String,
    /// It is skipped, or only declared, under some condition or always.
    pub(crate) is_conditional: bool,
    /// How many results its text shows: rows, subtests, or just its own.
    pub(crate) results: usize,
    /// The names from which its other rows come.
    pub(crate) table_names: BTreeSet<String>,
}

/// The tests of one file, without its doctests. None, if it does not parse.
pub(crate) fn declared_tests(path: &ProjectPath, bytes: &[u8], role: Role) -> Vec<Declared> {
    let Ok(parsed) = Parsed::new(path, library::decode(bytes), role) else { return Vec::new() };
    let tests = reduce::tests(&Library::alone(parsed), &Renames::default(), path);
    let declared = |test: Test| Declared {
        line: test.place.line(),
        source: test.place.excerpt(),
        is_conditional: test.checks.iter().flat_map(|it| &it.guards).any(|it| it.is_skip()),
        results: test.results.count,
        table_names: test.results.unknown_tables.iter().flat_map(names).collect(),
        suites: test.suites,
        name: test.name,
    };
    tests
        .into_iter()
        .filter(|it| it.kind == super::model::TestKind::Declared)
        .map(declared)
        .collect()
}

/// The names in a table's expression, but for built-ins such as `sorted`.
fn names(table: &Term) -> impl Iterator<Item = String> {
    let callees: BTreeSet<_> =
        table.parts().filter(|it| it.kind == Kind::Call).map(|call| call.child(0).id).collect();
    let is_builtin = move |name: &Term| name.origin().is_empty() && callees.contains(&name.id);
    let names = table.parts().filter(move |it| it.kind == Kind::Name && !is_builtin(it));
    names.map(|name| name.text.clone())
}

/// For each baseline test that a change can affect, by its file and line, the candidate's tests
/// that took it over: itself, or what it was renamed, moved, split or folded into.
pub(crate) fn counterparts(
    change: &Change,
) -> BTreeMap<(ProjectPath, u32), Vec<(ProjectPath, u32)>> {
    let analysis = Analysis::of(change);
    let comparison = Comparison::new(&analysis.old_tests, &analysis.new_tests);
    let position = |test: &Test| (test.place.path().clone(), test.place.line());
    let entries = comparison.fates.iter().map(|fate| {
        let heirs = if fate.partners.is_empty() && fate.losses.is_empty() {
            &fate.holders
        } else {
            &fate.partners
        };
        (position(fate.test), heirs.iter().map(|it| position(it)).collect())
    });
    entries.collect()
}

/// The files that a replay needs otherwise than the baseline or the candidate has them: tests that
/// follow what production renamed or moved, and Rust sources with the baseline's tests put back.
pub(crate) fn for_replay(change: &Change) -> Vec<Restored> {
    let analysis = Analysis::of(change);
    let renames = Renames::find(change, &analysis.before);
    let restore = |file: &ChangedFile| match (file.role, analysis.before.get(&file.path)) {
        _ if file.kind == ChangeKind::Added => None,
        (Role::Source, old) => with_old_tests(change, &old.ok()?.parsed, &renames),
        (Role::Test | Role::Support | Role::Snapshot, _) | (_, Ok(_)) => {
            followed(&analysis, &file.path, &renames)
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
fn followed(analysis: &Analysis, path: &ProjectPath, renames: &Renames) -> Option<Vec<Restored>> {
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
