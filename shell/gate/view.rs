//! The baseline and the working tree, lent to the core's rules.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ah_core::base::digest::Digest;
use ah_core::base::error::{Error, Result};
use ah_core::base::path::ProjectPath;
use ah_core::engine::{MAX_ANALYSED_BYTES, Side, Trees, Unread};
use ah_core::execution::inputs::EntryKind;
use ah_core::gate::listing::{self, File};
use ah_core::gate::objects::Mode;
use ah_core::gate::readers::{self, Commit, View};
use rayon::prelude::*;

use crate::git::CommitFiles;
use crate::snapshot::{self, content};
use crate::{files, threads};

type Content = std::result::Result<Arc<[u8]>, Unread>;

/// A search may read a whole project, so no more than this is kept.
const MAX_KEPT_BYTES: usize = 16 << 20;

/// Each file is read when it is first asked for, and then kept while there is room.
pub struct LazyTrees<'a> {
    root: &'a Path,
    before: &'a CommitFiles,
    listing: Option<&'a [File]>,
    checkout: Option<Box<(ProjectPath, Self)>>,
    read: Mutex<BTreeMap<(Side, ProjectPath), Content>>,
    bytes_read: AtomicUsize,
    has_one_thread: AtomicBool,
    failure: OnceLock<Error>,
}

impl<'a> LazyTrees<'a> {
    pub(super) fn new(
        root: &'a Path,
        before: &'a CommitFiles,
        listing: Option<&'a [File]>,
    ) -> Self {
        Self {
            root,
            before,
            listing,
            checkout: None,
            read: Mutex::default(),
            bytes_read: AtomicUsize::new(0),
            has_one_thread: AtomicBool::new(false),
            failure: OnceLock::new(),
        }
    }

    /// With the project's place in its checkout, and the trees of that.
    pub(super) fn within(self, checkout: Option<(ProjectPath, Self)>) -> Self {
        Self { checkout: checkout.map(Box::new), ..self }
    }

    /// Gives `judge`'s answer, unless something that it asked for could not be read.
    pub fn lend<R>(self, judge: impl FnOnce(&dyn Trees) -> R) -> Result<R> {
        let answer = judge(&self);
        self.require_all_read().map(|()| answer)
    }

    fn or_note<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failure.get_or_init(|| error)).ok()
    }

    fn read_before(&self, path: &ProjectPath) -> Result<Content> {
        let Some(blob) = self.before.blob_id(path)? else { return Ok(Err(Unread::Absent)) };
        let content = self.before.content(path, blob, MAX_ANALYSED_BYTES)?;
        Ok(content.map(Arc::from).ok_or(Unread::TooLarge))
    }

    fn read_after(&self, path: &ProjectPath) -> Result<Content> {
        let listed = match self.listing.map(|files| listing::inspected(files, path)) {
            Some(None) => return Ok(Err(Unread::Absent)),
            listed => listed.flatten(),
        };
        let working = read_working(self.root, path, listed)?;
        Ok(working.map(|bytes| readers::as_staged(bytes, || self.read(Side::Before, path).ok())))
    }

    fn list_after(&self, folder: &ProjectPath) -> Vec<ProjectPath> {
        if let Some(files) = self.listing {
            return listing::files_in(files, folder);
        }
        let entries =
            fs::read_dir(files::locate(self.root, folder)).into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
        let mut paths: Vec<_> =
            files.map(|entry| folder.join(entry.file_name().as_encoded_bytes())).collect();
        paths.sort();
        paths
    }

    fn all_after(&self) -> Result<Vec<ProjectPath>> {
        if let Some(files) = self.listing {
            let inspected = files.par_iter().filter(|file| file.standing.inspected);
            return Ok(inspected.map(|file| file.path().clone()).collect());
        }
        snapshot::unignored_files(self.root)
    }
}

/// A working file's exact bytes, which must be the ones that were `listed`.
pub(super) fn read_working(
    root: &Path,
    path: &ProjectPath,
    listed: Option<&File>,
) -> Result<std::result::Result<Vec<u8>, Unread>> {
    let location = files::locate(root, path);
    let bytes = match fs::symlink_metadata(&location) {
        Ok(file) if file.len() > MAX_ANALYSED_BYTES as u64 && file.is_file() => {
            return Ok(Err(Unread::TooLarge));
        }
        Ok(file) if file.is_symlink() => {
            Some(content::link_text(&location).map_err(files::failed("read", &location))?)
        }
        Ok(file) if file.is_file() => files::read(&location, MAX_ANALYSED_BYTES)?,
        Err(cause) if !files::is_absent(&cause) => {
            return Err(files::failed("read", &location)(cause));
        }
        _ => None,
    };
    if listed.is_some_and(|file| file.entry.digest != bytes.as_deref().map(Digest::of)) {
        return Err(content::changed_while_read(path));
    }
    Ok(bytes.ok_or(Unread::Absent))
}

impl View for LazyTrees<'_> {
    fn require_all_read(&self) -> Result<()> {
        self.checkout.iter().try_for_each(|whole| whole.1.require_all_read())?;
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl Trees for LazyTrees<'_> {
    fn read(&self, side: Side, path: &ProjectPath) -> Content {
        let known = || self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (side, path.clone());
        if let Some(content) = known().get(&key) {
            return content.clone();
        }
        let content = match side {
            Side::Before => self.read_before(path),
            Side::After => self.read_after(path),
        };
        let content = self.or_note(content).unwrap_or(Err(Unread::Failed));
        let size = content.as_ref().map_or(0, |bytes| bytes.len());
        // With no listing to hold a working file to, a second read might give other bytes.
        let may_change = side == Side::After && self.listing.is_none();
        if self.bytes_read.fetch_add(size, Ordering::Relaxed) < MAX_KEPT_BYTES
            || size == 0
            || may_change
        {
            known().insert(key, content.clone());
        }
        content
    }

    fn files_in(&self, side: Side, folder: &ProjectPath) -> Vec<ProjectPath> {
        if side == Side::After {
            return self.list_after(folder);
        }
        let tree = self.or_note(self.before.folder(folder)).unwrap_or_default();
        tree.iter()
            .filter(|(_, entry)| matches!(entry.mode, Mode::Blob(_)))
            .map(|(name, _)| folder.join(name))
            .collect()
    }

    fn all_files(&self, side: Side) -> Vec<ProjectPath> {
        let paths = match side {
            Side::Before => {
                self.before.all().map(|all| all.into_iter().map(|(path, _)| path).collect())
            }
            Side::After => self.all_after(),
        };
        self.or_note(paths).unwrap_or_default()
    }

    fn links(&self) -> Vec<ProjectPath> {
        let is_link = |it: &&File| it.entry.kind == EntryKind::Symlink && it.standing.inspected;
        self.listing.into_iter().flatten().filter(is_link).map(|it| it.path().clone()).collect()
    }

    fn is_ignored(&self, path: &ProjectPath) -> bool {
        let listed = self.listing.and_then(|files| listing::find(files, path));
        listed.is_some_and(|file| file.standing.generated)
    }

    fn checkout(&self) -> Option<(&ProjectPath, &dyn Trees)> {
        self.checkout.as_deref().map(|(place, trees)| (place, trees as &dyn Trees))
    }

    fn join(&self, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
        let may_share = !self.has_one_thread.load(Ordering::Relaxed);
        let ((), ()) = match may_share.then(threads::for_analysis).flatten() {
            Some(pool) => pool.join(left, right),
            None => (left(), right()),
        };
    }

    fn keep_to_one_thread(&self) {
        self.has_one_thread.store(true, Ordering::Relaxed);
    }
}
