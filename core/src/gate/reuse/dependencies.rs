//! The packages of a workspace that one of them depends on now. Its check's `inputs` say what it
//! depended on when they were written.

use crate::base::path::ProjectPath;
use crate::ecosystems::toolchains::{is_package_manifest, package_names};
use crate::engine::settings::Tree;
use crate::gate::listing::File;
use crate::prelude::*;

/// The folders of those that the manifest in `folder` names, and of those that theirs name.
pub(super) fn of(folder: &ProjectPath, tree: Tree, files: &[File]) -> BTreeSet<ProjectPath> {
    let manifests = || files.iter().map(File::path).filter(|it| is_package_manifest(it));
    let read = |path: &ProjectPath| Some((path.parent(), package_names(path, &tree.text(path)?)));
    let mut wanted: Vec<_> = manifests()
        .filter(|it| it.parent() == *folder)
        .filter_map(read)
        .flat_map(|(_, it)| it.needed)
        .collect();
    let others = manifests().filter(|it| !wanted.is_empty() && !folder.is_within(it.parent()));
    let mut others: Vec<_> = others.filter_map(read).collect();
    let mut found = BTreeSet::new();
    while let Some(name) = wanted.pop() {
        for (home, names) in others.extract_if(.., |(_, it)| it.own.as_ref() == Some(&name)) {
            wanted.extend(names.needed);
            found.insert(home);
        }
    }
    found
}
