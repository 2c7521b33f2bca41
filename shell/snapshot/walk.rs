//! Lists a project's folders on every core.

use std::fs::Metadata;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::path::{ProjectPath, place};
use ah_core::document::globs::Globs;
use ah_core::ecosystems::layout::is_dependency_or_cache_folder;
use ah_core::ecosystems::toolchains::marks_dependency_folder;
use ah_core::execution::inputs::{Cover, EntryKind, MAX_DEPTH, MAX_ENTRIES, Stamp};
use rayon::prelude::*;

use super::folder::{self, Folder};
use super::ignore_rules::{Anchor, IgnoreRules};
use super::{Proceed, unreadable};
use crate::git::Checkout;
use crate::{files, threads};

/// A file, link or folder, listed but not read.
pub struct Found {
    pub path: ProjectPath,
    pub kind: EntryKind,
    pub stamp: Stamp,
    pub cover: Cover,
}

impl Found {
    /// `None` for a FIFO, a socket or a device.
    pub fn new(path: ProjectPath, metadata: &Metadata, cover: Cover) -> Option<Self> {
        let (kind, stamp) = folder::describe(metadata)?;
        Some(Self { path, kind, stamp, cover })
    }
}

pub struct Walk<'a> {
    pub root: &'a Path,
    pub exclude: &'a Globs,
    pub enters: &'a (dyn Fn(&ProjectPath, Cover) -> bool + Sync),
    pub keeps: &'a (dyn Fn(&ProjectPath, EntryKind, Cover) -> bool + Sync),
    /// Whether git tracks files in a folder, which then cannot declare itself a cache.
    pub tracked: &'a (dyn Fn(&ProjectPath) -> bool + Sync),
    /// Whether git may be started, to say how it is configured. A review starts no program.
    pub asks_git: bool,
    pub proceed: Proceed<'a>,
}

/// What one folder holds, in the order in which its paths sort.
enum Listed {
    One(Found),
    Folder(ProjectPath, Cover, Vec<Listed>),
}

impl Walk<'_> {
    /// What `keeps` chose, in byte order of the paths.
    pub fn run(&self) -> Result<Vec<Found>> {
        threads::start_pool();
        let count = AtomicUsize::new(0);
        let rules = match Checkout::at(self.root) {
            Some(_) => IgnoreRules::default(),
            None => IgnoreRules::around(self.root, self.asks_git),
        };
        let listed = self.list(&ProjectPath::ROOT, Cover::default(), rules, &count)?;
        let mut found = Vec::with_capacity(count.into_inner());
        flatten(listed, &mut found);
        Ok(found)
    }

    fn list(
        &self,
        folder: &ProjectPath,
        cover: Cover,
        rules: IgnoreRules,
        count: &AtomicUsize,
    ) -> Result<Vec<Listed>> {
        (self.proceed)()?;
        let location = files::locate(self.root, folder);
        let mut entries = Vec::new();
        let note = |name: &[u8], is_folder| entries.push((folder.join(name), is_folder));
        let opened = match Folder::read(&location, note) {
            Ok(opened) => opened,
            // An ignored folder without inputs may be unreadable, as a container's volume is.
            Err(_) if cover.hides() && !(self.keeps)(folder, EntryKind::Directory, cover) => {
                return Ok(Vec::new());
            }
            Err(cause) => return Err(unreadable(folder, cause)),
        };
        let (cover, rules) = self.inside(folder, &location, &entries, cover, rules);
        // A checkout makes its files in this order, so the system has their records side by side.
        entries.sort_unstable();

        let mut listed = Vec::with_capacity(entries.len());
        for entry in entries {
            self.visit(entry, &opened, cover, &rules, &mut listed)?;
        }
        drop(opened);
        let kept = listed.iter().filter(|item| matches!(item, Listed::One(_))).count();
        if count.fetch_add(kept, Ordering::Relaxed) + kept > MAX_ENTRIES {
            return Err(past_limit(format!("the project has more than {MAX_ENTRIES} files")));
        }
        if !listed.is_empty() && folder.names().count() >= MAX_DEPTH {
            return Err(past_limit(format!("{folder} holds paths deeper than {MAX_DEPTH}")));
        }
        listed.sort_unstable_by(Listed::order);
        let mut folders: Vec<_> =
            listed.iter_mut().filter(|item| matches!(item, Listed::Folder(..))).collect();
        folders.par_iter_mut().try_for_each(|item| {
            if let Listed::Folder(path, cover, content) = item {
                *content = self.list(path, *cover, rules.clone(), count)?;
            }
            Ok(())
        })?;
        Ok(listed)
    }

    /// The cover and the rules for what a folder holds, which its own files may change.
    fn inside(
        &self,
        folder: &ProjectPath,
        location: &Path,
        entries: &[(ProjectPath, bool)],
        mut cover: Cover,
        mut rules: IgnoreRules,
    ) -> (Cover, IgnoreRules) {
        let (mut has_git, mut has_rules, mut marked) = (false, false, false);
        for (path, _) in entries {
            has_git |= path.name() == b".git";
            has_rules |= path.name() == b".gitignore";
            marked |= marks_dependency_folder(path.name());
        }
        let checkout = has_git.then(|| Checkout::at(location)).flatten();
        // Hosts keep a parallel session's worktree inside the project. It is another checkout.
        let foreign = checkout.as_ref().is_some_and(|other| other.is_linked() || cover.ignored);
        let named = has_rules && is_dependency_or_cache_folder(folder.name());
        if (marked || named || foreign) && !folder.is_root() {
            cover.ignored |= foreign;
            cover.dependency |= !(self.tracked)(folder);
        }
        let here = Anchor::Inside(folder.clone());
        if let Some(checkout) = &checkout {
            rules = IgnoreRules::of_checkout(checkout, &here, self.asks_git);
        }
        if has_rules && !cover.ignored {
            rules = rules.with_file(&location.join(".gitignore"), here);
        }
        (cover, rules)
    }

    fn visit(
        &self,
        (path, is_folder): (ProjectPath, bool),
        parent: &Folder,
        outer: Cover,
        rules: &IgnoreRules,
        listed: &mut Vec<Listed>,
    ) -> Result<()> {
        if place::is_never_input(&path) {
            return Ok(());
        }
        let mut cover = Cover {
            ignored: outer.ignored || rules.ignores(&path, is_folder),
            excluded: outer.excluded || self.exclude.matches_itself(&path),
            ..outer
        };
        if is_folder {
            cover.dependency |= cover.hides() && is_dependency_or_cache_folder(path.name());
            if (self.enters)(&path, cover) {
                listed.push(Listed::Folder(path.clone(), cover, Vec::new()));
            }
        }
        if (self.keeps)(
            &path,
            if is_folder { EntryKind::Directory } else { EntryKind::File },
            cover,
        ) {
            match parent.describe(path.name()) {
                Ok(Some((kind, stamp))) => {
                    listed.push(Listed::One(Found { path, kind, stamp, cover }))
                }
                Ok(None) => {}
                Err(cause) if files::is_absent(&cause) => {}
                Err(cause) => return Err(unreadable(&path, cause)),
            }
        }
        Ok(())
    }
}

impl Listed {
    /// A folder's content sorts as the folder's name and a slash.
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let ((left, left_end), (right, right_end)) = (self.key(), other.key());
        match left.starts_with(right) || right.starts_with(left) {
            true => left.iter().chain(left_end).cmp(right.iter().chain(right_end)),
            false => left.cmp(right),
        }
    }

    fn key(&self) -> (&[u8], &[u8]) {
        match self {
            Self::One(found) => (found.path.as_bytes(), b""),
            Self::Folder(path, ..) => (path.as_bytes(), b"/"),
        }
    }
}

fn flatten(listed: Vec<Listed>, found: &mut Vec<Found>) {
    for item in listed {
        match item {
            Listed::One(one) => found.push(one),
            Listed::Folder(_, _, content) => flatten(content, found),
        }
    }
}

fn past_limit(cause: String) -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("{cause}, which is the limit"))
        .help("ignore generated files in git, or add them to the policy's `exclude`")
}
