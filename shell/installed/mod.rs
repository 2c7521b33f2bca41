//! Looks at what is installed for the checks, without reading any package.

pub mod records;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ah_core::base::digest::{Digest, Hasher};
use ah_core::document::policy::Check;
use ah_core::ecosystems::scratch::{self, Holding};

use crate::launch::Launcher;
use crate::project::Project;
use crate::{files, snapshot};

/// A digest that changes when a package or a program is installed, upgraded or removed, or when a
/// variable of the checks changes.
pub fn digest(project: &Project, launcher: &Launcher, checks: &[Check]) -> Digest {
    let mut hasher = Hasher::with_purpose("ah-installed-v1");
    let (mut stamped, mut stores) = (BTreeSet::new(), package_folders(launcher, checks));
    for check in checks {
        for (name, value) in launcher.variables(check) {
            hasher.field(name).field(value);
        }
        stamped.extend(launcher.program_folders(check));
        stores.extend(dependency_folders(project, check));
    }
    stamped.extend(stores.iter().flat_map(|store| packages(store)));
    // A workspace installs its members as links, and a new file in one installs nothing.
    let is_member = |path: &Path| {
        path.is_symlink() && files::canonical(path).is_ok_and(|it| it.starts_with(&project.root))
    };
    for path in stamped {
        let found =
            if is_member(&path) { fs::symlink_metadata(&path) } else { fs::metadata(&path) };
        let Ok(stamp) = found.map(|found| snapshot::stamp(&found)) else { continue };
        hasher.field(path.as_os_str().as_encoded_bytes());
        hasher.field(stamp.inode.to_le_bytes()).field(stamp.mtime_ns.to_le_bytes());
    }
    hasher.finish()
}

/// Where the checks' interpreters keep their packages, such as `site-packages`.
pub fn package_folders(launcher: &Launcher, checks: &[Check]) -> BTreeSet<PathBuf> {
    let mut prefixes = BTreeSet::new();
    for check in checks {
        let programs = launcher.program_folders(check);
        prefixes.extend(programs.iter().filter_map(|folder| Some(folder.parent()?.to_path_buf())));
        prefixes.extend(launcher.named_paths(check));
    }
    let folders = prefixes.iter().flat_map(|prefix| package_folders_below(prefix));
    folders.filter_map(|folder| files::canonical(&folder).ok()).collect()
}

/// The entries of a folder, less its caches.
pub fn packages(folder: &Path) -> Vec<PathBuf> {
    children(folder, |name| !scratch::is_cache(name))
}

/// Those beside the check's folder and the folders above it, with the package folders in them.
fn dependency_folders(project: &Project, check: &Check) -> Vec<PathBuf> {
    let cwd = files::locate(&project.root, &check.cwd);
    let beside = |folder: &Path| match folder.starts_with(&project.checkout.root) {
        true => children(folder, |_| true),
        false => scratch::SEARCHED_ABOVE.iter().map(|name| folder.join(name)).collect(),
    };
    let found: Vec<_> =
        cwd.ancestors().flat_map(beside).filter(|it| holds_dependencies(it)).collect();
    let inner = found.iter().flat_map(|folder| package_folders_below(folder));
    inner.chain(found.iter().cloned()).collect()
}

fn holds_dependencies(folder: &Path) -> bool {
    scratch::holding(files::name(folder), |name| folder.join(name).exists())
        == Holding::Dependencies
}

fn package_folders_below(prefix: &Path) -> Vec<PathBuf> {
    let descend = |folders: Vec<PathBuf>, name: &str| {
        let matches = |folder: &PathBuf| match name.strip_suffix('*') {
            Some(start) => children(folder, |name| name.starts_with(start.as_bytes())),
            None => vec![folder.join(name)],
        };
        folders.iter().flat_map(matches).collect()
    };
    let expand = |pattern: &&str| pattern.split('/').fold(vec![prefix.into()], descend);
    scratch::PACKAGE_FOLDERS.iter().flat_map(expand).collect()
}

fn children(folder: &Path, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| is_wanted(files::name(path))).collect()
}
