//! Ignored code in a test folder that the baseline's tests need.
//!
//! No commit has an ignored file, so it counts as new, and a replay takes it away. That is right for
//! one that acts unasked or hides another module, and wrong for generated code that tests import.

use super::baseline::Baseline;
use super::mentions::module_word;
use crate::base::path::ProjectPath;
use crate::engine::layout::Folders;
use crate::engine::syntax::has_word;
use crate::engine::{ChangeKind, Role};
use crate::prelude::*;

pub(super) fn find(baseline: &Baseline) -> BTreeSet<ProjectPath> {
    let change = baseline.change;
    let new = change.with_role(Role::Support).filter(|file| file.kind == ChangeKind::Added);
    let ignored: Vec<_> =
        new.map(|file| &file.path).filter(|path| change.trees.is_ignored(path)).collect();
    if ignored.is_empty() {
        return BTreeSet::new();
    }
    let all = baseline.files().iter().map(|(path, _)| path);
    let code = all.clone().filter(|path| change.layout.language(path).is_some());
    let taken: BTreeSet<_> = code.map(module_word).collect();
    let folders: BTreeSet<_> = all.flat_map(ProjectPath::folders_above).collect();
    // Generated files import each other, so a folder that has nothing else counts as one.
    let unit = |path: &ProjectPath| {
        let own = path.folders_above().take_while(|folder| !folders.contains(folder)).last();
        own.map_or_else(
            || module_word(path),
            |folder| String::from_utf8_lossy(folder.name()).into(),
        )
    };
    let is_needed = |word: &String| {
        let is_user =
            |path: &ProjectPath, role| role == Role::Runner || baseline.is_test_code(path, role);
        !taken.contains(word)
            && baseline.search(is_user, &[word]).iter().any(|(_, text)| has_word(text, word))
    };
    let units: BTreeSet<_> = ignored.iter().map(|path| unit(path)).collect();
    let needed: BTreeSet<_> = units.into_iter().filter(is_needed).collect();
    let is_kept = |path: &&ProjectPath| !Folders::of(path).mocks && needed.contains(&unit(path));
    ignored.into_iter().filter(is_kept).cloned().collect()
}
