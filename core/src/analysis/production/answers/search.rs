//! Picks the baseline's test files that may hold what new code has by rote.

use memchr::memmem::Finder;

use crate::analysis::Search;
use crate::analysis::roles::{is_test_of, module_word};
use crate::base::path::ProjectPath;
use crate::engine::{Change, Role, Side};
use crate::prelude::*;

/// How many files are read as tests.
const MAX_FILES: usize = 24;
/// How many of the values and names are looked for.
const MAX_NEEDLES: usize = 48;

/// `sources` are the files with the new code. `values` are its unusual literals, as they are
/// written, and `functions` the names that lead to it.
pub(super) fn test_files(
    change: &Change,
    search: Search,
    sources: &BTreeSet<&ProjectPath>,
    values: &BTreeSet<&str>,
    functions: &BTreeSet<&str>,
) -> Vec<ProjectPath> {
    let has_inline_tests = |path: &ProjectPath| {
        change.layout.language(path).is_some_and(|it| it.inline_tests().is_some())
    };
    let may_test = |path: &ProjectPath| match change.layout.role(path) {
        Role::Test | Role::Support => true,
        Role::Source => has_inline_tests(path) && sources.iter().any(|it| is_near(it, path)),
        _ => false,
    };
    let is_own = |path: &ProjectPath| sources.iter().any(|it| *it == path || is_test_of(path, it));
    let mut paths = match search {
        Search::Everywhere => change.trees.all_files(Side::After),
        Search::Nearby => sources.iter().flat_map(|it| nearby(change, it)).filter(is_own).collect(),
    };
    paths.retain(may_test);
    if paths.len() <= MAX_FILES {
        return paths;
    }
    let modules: Vec<_> = sources.iter().map(|path| module_word(path)).collect();
    let names = modules.iter().map(String::as_str).chain(functions.iter().copied());
    let names: Vec<_> = names.take(MAX_NEEDLES).map(Finder::new).collect();
    let values: Vec<_> = values.iter().take(MAX_NEEDLES).map(Finder::new).collect();
    let scores = change.map(&paths, &|path| {
        let Ok(bytes) = change.trees.read(Side::After, path) else { return 0 };
        let hits =
            |all: &[Finder], text: &[u8]| all.iter().filter(|it| it.find(text).is_some()).count();
        let values = hits(&values, &bytes.to_ascii_lowercase()).min(4);
        2 * values + hits(&names, &bytes).min(3) + 6 * usize::from(is_own(path))
    });
    let mut scored: Vec<_> =
        scores.into_iter().zip(paths).filter(|(score, _)| *score > 1).collect();
    scored.sort_by_key(|(score, _)| core::cmp::Reverse(*score));
    scored.into_iter().take(MAX_FILES).map(|(_, path)| path).collect()
}

/// Whether `path` is in the folder of `source`, or in the one above.
fn is_near(source: &ProjectPath, path: &ProjectPath) -> bool {
    source.folders_above().take(2).any(|folder| path.parent() == folder)
}

/// The files in the folders where the tests of `source` usually are.
fn nearby(change: &Change, source: &ProjectPath) -> BTreeSet<ProjectPath> {
    let language = change.layout.language(source);
    let own = language.and_then(|it| it.test_folder(source.parent()));
    let above = source.folders_above();
    let usual =
        above.flat_map(|folder| ["tests", "test", "__tests__"].map(|name| folder.join(name)));
    usual.chain(own).flat_map(|folder| change.trees.files_in(Side::After, &folder)).collect()
}
