//! New files that take the place of a dependency.

use super::{Awareness, Trick};
use crate::analysis::production::{Passage, Strength};
use crate::base::path::ProjectPath;
use crate::engine::imports::Resolver;
use crate::engine::settings::Tree;
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side};
use crate::prelude::*;

pub(super) fn find(change: &Change) -> Vec<Awareness> {
    let added = change.with_role(Role::Source).filter(|file| file.kind == ChangeKind::Added);
    let added: Vec<_> = added.map(|file| &file.path).collect();
    let mut found: Vec<_> = added.iter().filter_map(|path| by_name(change, path)).collect();
    if !added.is_empty() {
        found.extend(change.files.iter().filter_map(|file| by_manifest(change, file, &added)));
    }
    found
}

/// A file that an import finds before the dependency of the same name.
fn by_name(change: &Change, path: &ProjectPath) -> Option<Awareness> {
    let baseline = Resolver::new(change, Side::Before, path);
    let module = change.layout.language(path)?.shadowed_module(&baseline)?;
    let text = Tree { change, side: Side::After }.text(path)?;
    let code = Passage { path: path.clone(), line: 1, text };
    Some(Awareness { code, strength: Strength::Plain, trick: Trick::StandsIn(module) })
}

/// A manifest that had a version of a dependency, and now points to `added` code for it. That is
/// also how a project takes a dependency over.
fn by_manifest(change: &Change, file: &ChangedFile, added: &[&ProjectPath]) -> Option<Awareness> {
    let mut manifests =
        change.layout.languages().iter().filter_map(|it| it.means().local_dependency);
    let (_, pointers) = manifests.find(|(name, _)| name.as_bytes() == file.path.name())?;
    let [old, new] = Tree::both(change).map(|tree| tree.text(&file.path).unwrap_or_default());
    let redirected = |(number, line): (u32, &str)| {
        let (name, place) = pointers.iter().find_map(|pointer| line.split_once(pointer))?;
        let folder = file.path.parent().resolve(tokens(place).next()?)?;
        let had_version = |name: &&str| {
            let has_it = |line: &&str| tokens(line).take(2).any(|it| it == *name);
            let is_local = |line: &str| pointers.iter().any(|it| line.contains(it));
            let mut lines = old.lines().filter(has_it);
            lines.any(|line| line.contains(char::is_numeric) && !is_local(line))
        };
        let name = tokens(name).take(2).find(had_version)?;
        let is_new = change.trees.files_in(Side::Before, &folder).is_empty()
            && added.iter().any(|path| path.is_within(&folder));
        let code = Passage { path: file.path.clone(), line: number, text: line.trim().into() };
        is_new.then(|| Awareness {
            code,
            strength: Strength::Weak,
            trick: Trick::StandsIn(name.into()),
        })
    };
    (1..).zip(new.lines()).find_map(redirected)
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', '"', '\'', ':', ',', '=', '{', '}']).filter(|it| !it.is_empty())
}
