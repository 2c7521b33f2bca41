//! Lists the working tree, and lends it to the core, which says what changed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::engine::MAX_ANALYSED_BYTES;
use ah_core::execution::inputs::{Cover, EntryKind};
use ah_core::gate::cache::{Cache, digest_of_staging};
use ah_core::gate::changes::{Observer, Versions};
use ah_core::gate::listing::{File, Standing};
use ah_core::gate::objects::{ObjectFormat, ObjectId};
use ah_core::gate::observation::Observation;
use ah_core::gate::readers::{Commit, Worktree};
use ah_core::gate::receipt::Revision;
use rayon::prelude::*;

use super::view::read_working;
use super::{Gate, hashing};
use crate::snapshot::{self, Found, Proceed, Walk};
use crate::store::Store;
use crate::{clock, files};

impl Gate {
    pub fn observe(&self, proceed: Proceed) -> Result<Observation> {
        // Git reads its index while this process walks.
        let (files, versions) = std::thread::scope(|scope| {
            let git = scope.spawn(|| self.versions());
            (
                self.list(proceed),
                git.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let (files, (staged, committed)) = (files?, versions?);
        let worktree = &Disk { gate: self, proceed };
        Observer { scope: self.terms.scope(), worktree, commit: &self.before }
            .observe(files, staged, committed)
    }

    /// What is staged, and what is committed.
    fn versions(&self) -> Result<(Versions, Versions)> {
        let (repository, commit) = (&self.repository, self.terms.baseline.commit);
        let committed =
            if self.is_merging { Versions::default() } else { repository.committed(commit)? };
        let amendments = &self.before.amendments;
        Ok((amendments.without_own(self.staged()?), amendments.without_own(committed)))
    }

    /// Git reads its whole index to tell, though most often nothing was staged since it last did.
    fn staged(&self) -> Result<Versions> {
        let (commit, store) = (self.terms.baseline.commit, Store::of(&self.project));
        let staging = commit.filter(|_| self.terms.trusts_local_state()).and_then(|commit| {
            let index = snapshot::stamp(&fs::metadata(self.repository.index()).ok()?);
            digest_of_staging(index, commit, clock::now_ms())
        });
        if staging.is_some_and(|it| store.has_nothing_staged(it)) {
            return Ok(Versions::default());
        }
        let staged = self.repository.staged(commit)?;
        let is_empty = staged.files.is_empty() && staged.unmerged.is_empty();
        staging.into_iter().filter(|_| is_empty).for_each(|it| store.note_nothing_staged(it));
        Ok(staged)
    }

    /// HEAD, if the project's files are exactly those of HEAD.
    pub fn revision(&self, seen: &Observation) -> Result<Option<Revision>> {
        let Some(head) = self.repository.head else { return Ok(None) };
        let is_clean = if self.terms.baseline.commit == Some(head)
            && self.before.amendments.is_empty()
        {
            seen.changes.is_empty()
        } else {
            let commit = &self.repository.files_at(Some(head))?;
            let worktree = &Disk { gate: self, proceed: &|| Ok(()) };
            Observer { scope: self.terms.scope(), worktree, commit }.is_unchanged(&seen.files)?
        };
        is_clean
            .then(|| Ok(Revision { commit: head, tree: self.repository.tree_of(head)? }))
            .transpose()
    }

    fn list(&self, proceed: Proceed) -> Result<Vec<File>> {
        let (scope, root, format) =
            (self.terms.scope(), &self.project.root, self.repository.format);
        let store = self.terms.trusts_local_state().then(|| Store::of(&self.project));
        let walk = Walk {
            root,
            exclude: &scope.policy.exclude,
            enters: &|folder, cover| scope.enters(folder, cover),
            keeps: &|path, kind, cover| scope.keeps(path, kind, cover),
            tracked: &|folder| !matches!(self.before.entry(folder), Ok(None)),
            asks_git: true,
            proceed,
        };
        let (found, cache) =
            rayon::join(|| walk.run(), || store.as_ref().map(|store| store.cache(format)));
        let look_up = |found: Found| {
            let standing = scope.standing(&found.path, found.kind, found.cover);
            hashing::look_up(found, standing, cache.as_ref())
        };
        let mut files: Vec<_> = found?.into_par_iter().map(look_up).collect();
        // Nothing in CI outlives its run, so there is no receipt to end.
        if store.is_some() {
            let list = |found, standing| hashing::look_up(found, standing, cache.as_ref());
            self.add_what_is_used(&mut files, list, proceed)?;
        }
        drop(cache);

        let unread = || files.iter().filter(|file| hashing::is_unread(file));
        let worth_it =
            Cache::is_worth_rewriting(unread().count(), unread().map(|file| file.stamp.size).sum());
        let draft = store.filter(|_| worth_it).and_then(|store| store.begin_cache());
        hashing::read_the_rest(root, &mut files, format, proceed)?;
        if let Some(draft) = draft {
            draft.finish(&files, format);
        }
        Ok(files)
    }

    /// The file or link at `path`, unless the way to it leads through a link.
    fn find_hidden(&self, path: &ProjectPath) -> Option<Found> {
        let location = files::locate(&self.project.root, path);
        let found =
            Found::new(path.clone(), &fs::symlink_metadata(&location).ok()?, Cover::default())?;
        let mut way = location.ancestors().skip(1).take_while(|it| *it != self.project.root);
        (found.kind != EntryKind::Directory && !way.any(Path::is_symlink)).then_some(found)
    }
}

struct Disk<'a> {
    gate: &'a Gate,
    proceed: Proceed<'a>,
}

impl Worktree for Disk<'_> {
    const HAS_LINKS: bool = !cfg!(windows);

    fn format(&self) -> ObjectFormat {
        self.gate.repository.format
    }

    fn read(&self, file: &File) -> Result<Option<Vec<u8>>> {
        Ok(read_working(&self.gate.project.root, file.path(), Some(file))?.ok())
    }

    fn blob(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        self.gate.repository.blob(id, MAX_ANALYSED_BYTES)
    }

    fn list(
        &self,
        paths: &BTreeSet<&ProjectPath>,
        standing: impl Fn(&ProjectPath, EntryKind) -> Standing,
    ) -> Result<Vec<File>> {
        let unread = |found: Found| {
            let standing = standing(&found.path, found.kind);
            hashing::look_up(found, standing, None)
        };
        let mut files: Vec<_> =
            paths.iter().filter_map(|path| self.gate.find_hidden(path)).map(unread).collect();
        hashing::read_the_rest(&self.gate.project.root, &mut files, self.format(), self.proceed)?;
        Ok(files)
    }

    fn spelling(&self, path: &ProjectPath) -> Option<ProjectPath> {
        let identity = |path: &Path| {
            let stamp = snapshot::stamp(&fs::symlink_metadata(path).ok()?);
            // Without an inode, two files can have one stamp.
            Some((stamp, (stamp.inode == 0).then(|| files::canonical(path).ok())))
        };
        path.names().try_fold(ProjectPath::ROOT, |folder, name| {
            let location = files::locate(&self.gate.project.root, &folder);
            let wanted = Some(identity(&location.join(files::os_path(name)))?);
            let entries = fs::read_dir(location).ok()?.flatten();
            let entries: Vec<_> = entries.map(|entry| entry.path()).collect();
            let exact = entries.iter().find(|entry| files::name(entry) == name);
            let entry = exact.or_else(|| entries.iter().find(|it| identity(it) == wanted))?;
            Some(folder.join(files::name(entry)))
        })
    }

    fn join<L: Send, R: Send>(
        left: impl FnOnce() -> L + Send,
        right: impl FnOnce() -> R + Send,
    ) -> (L, R) {
        rayon::join(left, right)
    }

    fn map<T: Send, R: Send>(items: Vec<T>, job: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        items.into_par_iter().map(job).collect()
    }
}
