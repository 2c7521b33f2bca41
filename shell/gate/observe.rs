//! Lists the working tree, and finds what differs from the baseline there, in the index and in HEAD.

use std::collections::BTreeMap;
use std::fs;

use ah_core::base::digest::Digest;
use ah_core::base::error::Result;
use ah_core::base::path::{ProjectPath, place};
use ah_core::base::text::with_plain_line_ends;
use ah_core::engine::{ChangeKind, ChangedFile, MAX_ANALYSED_BYTES, Unread};
use ah_core::execution::inputs::{Cover, EntryKind};
use ah_core::gate::acceptance::Venue;
use ah_core::gate::cache::Cache;
use ah_core::gate::comparison::{Difference, Folder};
use ah_core::gate::listing::{self, File};
use ah_core::gate::objects::{Mode, ObjectId, lfs_target};
use ah_core::gate::observation::{Observation, OtherVersion, Stage};
use rayon::prelude::*;

use super::store::Store;
use super::view::read_working;
use super::{Gate, hashing};
use crate::files;
use crate::git::{CommitFiles, Versions};
use crate::snapshot::{self, Found, Proceed, Walk};

impl Gate {
    pub fn observe(&self, proceed: Proceed) -> Result<Observation> {
        let commit = self.terms.baseline.commit;
        // Git reads its index while this process walks.
        let (files, versions) = std::thread::scope(|scope| {
            let versions = scope.spawn(|| {
                Ok((self.repository.staged(commit)?, self.repository.committed(commit)?))
            });
            (
                self.list(proceed),
                versions.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let (mut files, (staged, committed)): (_, (Versions, Versions)) = (files?, versions?);

        let (mut differences, mut source_digest) = self.sum_up(&files)?;
        let known_to_git = differences
            .iter()
            .filter(|difference| difference.before.is_some())
            .map(|difference| &difference.path);
        let known_to_git = known_to_git.chain(
            [&staged, &committed]
                .into_iter()
                .flat_map(|versions| &versions.files)
                .map(|(path, _)| path),
        );
        if self.reveal_tracked(known_to_git, &mut files, proceed)? {
            (differences, source_digest) = self.sum_up(&files)?;
        }
        let changes = self.changes(differences, &files, &self.before)?;

        let mut other_versions = Vec::new();
        other_versions.extend(self.other_version(
            Stage::Committed,
            &committed,
            &files,
            &changes,
        )?);
        if staged.files != committed.files {
            other_versions.extend(self.other_version(Stage::Staged, &staged, &files, &changes)?);
        }
        Ok(Observation { files, source_digest, changes, other_versions, unmerged: staged.unmerged })
    }

    /// Two passes over every file, side by side.
    fn sum_up(&self, files: &[File]) -> Result<(Vec<Difference>, Digest)> {
        let (differences, source_digest) = rayon::join(
            || Folder::root(files, self.repository.format).differences(&self.before),
            || listing::source_digest(files),
        );
        Ok((differences?, source_digest))
    }

    /// Whether the working tree is exactly HEAD, as far as the project goes.
    pub fn is_clean(&self, seen: &Observation) -> Result<bool> {
        if self.terms.baseline.commit == self.repository.head {
            return Ok(seen.changes.is_empty());
        }
        let head = self.repository.files_at(self.repository.head)?;
        let differences = Folder::root(&seen.files, self.repository.format).differences(&head)?;
        Ok(self.changes(differences, &seen.files, &head)?.is_empty())
    }

    fn list(&self, proceed: Proceed) -> Result<Vec<File>> {
        let (scope, root, format) =
            (self.terms.scope(), &self.project.root, self.repository.format);
        let store = (self.terms.venue == Venue::Local).then(|| Store::of(&self.project));
        let walk = Walk {
            root,
            exclude: &scope.policy.exclude,
            enters: &|folder, cover| scope.enters(folder, cover),
            keeps: &|path, kind, cover| scope.keeps(path, kind, cover),
            tracked: &|folder| !matches!(self.before.entry(folder), Ok(None)),
            proceed,
        };
        crate::threads::start_pool();
        let (found, cache) =
            rayon::join(|| walk.run(), || store.as_ref().map(|store| store.cache(format)));
        let look_up = |found: Found| {
            let standing = scope.standing(&found.path, found.kind, found.cover);
            hashing::look_up(found, standing, cache.as_ref())
        };
        let mut files: Vec<_> = found?.into_par_iter().map(look_up).collect();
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

    /// Refuses an observation in which an input root has nothing to show.
    pub fn require_inputs(&self, seen: &Observation) -> Result<()> {
        let inputs = || seen.files.iter().filter(|file| file.standing.input);
        snapshot::require_inputs(&self.terms.governing.policy, |root| {
            inputs().any(|file| file.path().is_within(root))
        })
    }

    /// Adds the files that git tracks and the walk hid. Says whether there were any.
    fn reveal_tracked<'a>(
        &self,
        tracked: impl Iterator<Item = &'a ProjectPath>,
        files: &mut Vec<File>,
        proceed: Proceed,
    ) -> Result<bool> {
        let mut revealed = BTreeMap::new();
        for path in tracked.filter(|path| !path.is_within(place::LOCAL)) {
            let listed = listing::find(files, path);
            if listed.is_some_and(|file| file.standing.inspected && !file.standing.generated) {
                continue;
            }
            if let Some(found) = self.find_hidden(path) {
                let input = listed.is_some_and(|file| file.standing.input);
                let standing = self.terms.scope().standing_when_tracked(path, found.kind, input);
                revealed.insert(path, hashing::look_up(found, standing, None));
            }
        }
        if revealed.is_empty() {
            return Ok(false);
        }
        files.retain(|file| !revealed.contains_key(file.path()));
        files.extend(revealed.into_values());
        files.sort_by(|left, right| left.path().cmp(right.path()));
        hashing::read_the_rest(&self.project.root, files, self.repository.format, proceed)
            .map(|()| true)
    }

    /// The file or link at `path`, unless the way to it leads through a link.
    fn find_hidden(&self, path: &ProjectPath) -> Option<Found> {
        let location = files::locate(&self.project.root, path);
        let found =
            Found::new(path.clone(), &fs::symlink_metadata(&location).ok()?, Cover::default())?;
        let folder = location.parent()?;
        (found.kind != EntryKind::Directory && files::canonical(folder).ok()? == folder)
            .then_some(found)
    }

    fn changes(
        &self,
        differences: Vec<Difference>,
        files: &[File],
        commit: &CommitFiles,
    ) -> Result<Vec<ChangedFile>> {
        let change = |Difference { path, before }| {
            let kind = match (
                before,
                listing::find(files, &path).filter(|file| file.standing.inspected),
            ) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                (Some(before), Some(now)) => {
                    let was_link = before.mode == Mode::Blob(EntryKind::Symlink);
                    // Where links cannot be made, git checks them out as files of their text.
                    let same_kind =
                        was_link == (now.entry.kind == EntryKind::Symlink) || cfg!(windows);
                    if same_kind && self.holds(now, before.id, commit)? {
                        return Ok(None);
                    }
                    ChangeKind::Modified
                }
            };
            Ok(Some(ChangedFile { role: self.terms.governing.layout.role(&path), path, kind }))
        };
        differences.into_par_iter().map(change).filter_map(Result::transpose).collect()
    }

    /// Whether a working file is `blob`, as checked out: with other line ends, or fetched from LFS.
    fn holds(&self, file: &File, blob: ObjectId, commit: &CommitFiles) -> Result<bool> {
        if file.blob == Some(blob) {
            return Ok(true);
        }
        let working = read_working(&self.project.root, file.path(), Some(file))?.ok();
        let plain = working.as_deref().map(with_plain_line_ends);
        if plain.as_ref().is_some_and(|plain| ObjectId::of(blob.format(), "blob", plain) == blob) {
            return Ok(true);
        }
        let Some(stored) = commit.content(file.path(), blob, MAX_ANALYSED_BYTES)? else {
            return Ok(false);
        };
        Ok(plain == Some(with_plain_line_ends(&stored)) || lfs_target(&stored) == file.entry.digest)
    }

    fn other_version(
        &self,
        stage: Stage,
        versions: &Versions,
        files: &[File],
        working: &[ChangedFile],
    ) -> Result<Option<OtherVersion>> {
        let (mut contents, mut marks) = (BTreeMap::new(), Vec::new());
        for (path, blob) in versions
            .files
            .iter()
            .filter(|(path, _)| self.terms.scope().can_matter(path, EntryKind::File))
        {
            let content =
                match (*blob, listing::find(files, path).filter(|file| file.standing.inspected)) {
                    (None, None) => continue,
                    (Some(blob), Some(now)) if self.holds(now, blob, &self.before)? => continue,
                    (None, Some(_)) => Err(Unread::Absent),
                    (Some(blob), _) => self
                        .repository
                        .blob(blob, MAX_ANALYSED_BYTES)?
                        .map(Into::into)
                        .ok_or(Unread::TooLarge),
                };
            contents.insert(path.clone(), content);
            marks.push(listing::version_mark(path, *blob));
        }
        if contents.is_empty() {
            return Ok(None);
        }
        let mut changes: Vec<_> =
            working.iter().filter(|file| !contents.contains_key(&file.path)).cloned().collect();
        for (path, content) in &contents {
            let kind = match content {
                Err(Unread::Absent) => ChangeKind::Deleted,
                _ if self.before.blob_id(path)?.is_some() => ChangeKind::Modified,
                _ => ChangeKind::Added,
            };
            changes.push(ChangedFile {
                path: path.clone(),
                kind,
                role: self.terms.governing.layout.role(path),
            });
        }
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Some(OtherVersion { stage, contents, changes, marks }))
    }
}
