//! What counts as a changed file: in the working tree, in the index and in HEAD.

use super::comparison::{Difference, Folder};
use super::listing::{self, File, Scope};
use super::objects::{Mode, ObjectId, lfs_target};
use super::observation::{Observation, OtherVersion, Stage};
use super::readers::{Commit, Worktree};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::path::{ProjectPath, place};
use crate::base::text::with_plain_line_ends;
use crate::engine::{ChangeKind, ChangedFile, MAX_ANALYSED_BYTES, Unread};
use crate::execution::inputs::EntryKind;
use crate::prelude::*;

/// What git lists as different from the baseline, in the index or in HEAD.
#[derive(Default)]
pub struct Versions {
    /// Each file with its blob, or with none if it is deleted.
    pub files: Vec<(ProjectPath, Option<ObjectId>)>,
    pub unmerged: Vec<ProjectPath>,
}

/// Compares a working tree with a commit.
pub struct Observer<'a, W> {
    pub scope: Scope<'a>,
    pub worktree: &'a W,
    pub commit: &'a dyn Commit,
}

impl<W: Worktree> Observer<'_, W> {
    /// `files` are those that a walk of the working tree found, in byte order of their paths.
    pub fn observe(
        &self,
        mut files: Vec<File>,
        staged: Versions,
        committed: Versions,
    ) -> Result<Observation> {
        let (mut differences, mut source_digest) = self.compare_and_hash(&files)?;
        let in_commit = differences.iter().filter(|it| it.before.is_some()).map(|it| &it.path);
        let since = staged.files.iter().chain(&committed.files).map(|(path, _)| path);
        if self.reveal_tracked(in_commit.chain(since), &staged, &mut files)? {
            (differences, source_digest) = self.compare_and_hash(&files)?;
        }
        let changes = self.changes(differences, &files)?;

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

    /// Whether none of `files` counts as changed.
    pub fn is_unchanged(&self, files: &[File]) -> Result<bool> {
        Ok(self.changes(self.differences(files)?, files)?.is_empty())
    }

    fn differences(&self, files: &[File]) -> Result<Vec<Difference>> {
        Folder::root(files, self.worktree.format()).differences(self.commit)
    }

    /// Two passes over every file, side by side.
    fn compare_and_hash(&self, files: &[File]) -> Result<(Vec<Difference>, Digest)> {
        let (differences, source_digest) =
            W::join(|| self.differences(files), || listing::source_digest(files));
        Ok((differences?, source_digest))
    }

    /// A file that git tracks is inspected even if an ignore rule or `exclude` hid it from the walk.
    /// Adds those among `tracked` to `files`, and says whether there were any.
    fn reveal_tracked<'p>(
        &self,
        tracked: impl Iterator<Item = &'p ProjectPath>,
        staged: &Versions,
        files: &mut Vec<File>,
    ) -> Result<bool> {
        let is_plain =
            |path| listing::inspected(files, path).is_some_and(|file| !file.standing.generated);
        let hidden =
            tracked.filter(|path| !path.is_within(place::LOCAL) && !is_plain(path)).collect();
        let mut revealed = self.worktree.list(&hidden, |path, kind| {
            let is_input = listing::find(files, path).is_some_and(|file| file.standing.input);
            self.scope.standing_when_tracked(path, kind, is_input)
        })?;
        if revealed.is_empty() {
            return Ok(false);
        }
        self.choose_spellings(&mut revealed, staged, files)?;
        files.retain(|file| listing::find(&revealed, file.path()).is_none());
        files.extend(revealed);
        files.sort_by(|left, right| left.path().cmp(right.path()));
        Ok(true)
    }

    /// Where names ignore case or Unicode form, a tracked file that the walk seemed to miss may be in
    /// `files` under another spelling. It is listed once, as git's index spells it.
    fn choose_spellings(
        &self,
        revealed: &mut Vec<File>,
        staged: &Versions,
        files: &mut Vec<File>,
    ) -> Result<()> {
        let missed = |file: &File| listing::find(files, file.path()).is_none();
        let stamps: BTreeSet<_> =
            revealed.iter().filter(|it| missed(it)).map(|it| it.stamp).collect();
        let shared: BTreeSet<_> =
            files.iter().map(|it| it.stamp).filter(|it| stamps.contains(it)).collect();
        let is_in_index = |path: &ProjectPath| match staged.files.iter().find(|it| it.0 == *path) {
            Some((_, blob)) => Ok(blob.is_some()),
            None => self.commit.blob_id(path).map(|blob| blob.is_some()),
        };
        let mut spare = BTreeSet::new();
        for file in revealed.iter_mut().filter(|it| shared.contains(&it.stamp) && missed(it)) {
            let spelling = self.worktree.spelling(file.path());
            let Some(twin) = spelling.and_then(|it| listing::find(files, &it)) else { continue };
            if !is_in_index(file.path())? {
                spare.insert(file.path().clone());
            } else if !is_in_index(twin.path())? {
                let (path, kind) = (file.path(), file.entry.kind);
                file.standing = self.scope.standing_when_tracked(path, kind, twin.standing.input);
                spare.insert(twin.path().clone());
            }
        }
        for list in [revealed, files] {
            list.retain(|file| !spare.contains(file.path()));
        }
        Ok(())
    }

    fn changes(&self, differences: Vec<Difference>, files: &[File]) -> Result<Vec<ChangedFile>> {
        let changes = W::map(differences, |difference| self.change(difference, files));
        changes.into_iter().filter_map(Result::transpose).collect()
    }

    /// `None` if the difference comes from the way in which git checked the file out.
    fn change(
        &self,
        Difference { path, before }: Difference,
        files: &[File],
    ) -> Result<Option<ChangedFile>> {
        let kind = match (before, listing::inspected(files, &path)) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            (Some(before), Some(now)) => {
                let was_link = before.mode == Mode::Blob(EntryKind::Symlink);
                let same_kind = was_link == (now.entry.kind == EntryKind::Symlink) || !W::HAS_LINKS;
                if same_kind && self.is_checkout_of(now, before.id)? {
                    return Ok(None);
                }
                ChangeKind::Modified
            }
        };
        Ok(Some(ChangedFile { role: self.scope.layout.role(&path), path, kind }))
    }

    /// Whether a working file is `blob`: exactly, with other line ends, or fetched from LFS.
    fn is_checkout_of(&self, file: &File, blob: ObjectId) -> Result<bool> {
        if file.blob == Some(blob) {
            return Ok(true);
        }
        let working = self.worktree.read(file)?;
        let plain = working.as_deref().map(with_plain_line_ends);
        if plain.as_ref().is_some_and(|plain| ObjectId::of(blob.format(), "blob", plain) == blob) {
            return Ok(true);
        }
        let Some(stored) = self.commit.content(file.path(), blob, MAX_ANALYSED_BYTES)? else {
            return Ok(false);
        };
        Ok(plain == Some(with_plain_line_ends(&stored)) || lfs_target(&stored) == file.entry.digest)
    }

    /// `None` if the working tree has each of `versions` that could make a finding.
    fn other_version(
        &self,
        stage: Stage,
        versions: &Versions,
        files: &[File],
        working: &[ChangedFile],
    ) -> Result<Option<OtherVersion>> {
        let (mut contents, mut marks) = (BTreeMap::new(), Vec::new());
        for (path, blob) in &versions.files {
            if !self.scope.can_matter(path, EntryKind::File) {
                continue;
            }
            let content = match (*blob, listing::inspected(files, path)) {
                (None, None) => continue,
                (Some(blob), Some(now)) if self.is_checkout_of(now, blob)? => continue,
                (None, Some(_)) => Err(Unread::Absent),
                (Some(blob), _) => {
                    self.worktree.blob(blob)?.map(Into::into).ok_or(Unread::TooLarge)
                }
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
                _ if self.commit.blob_id(path)?.is_some() => ChangeKind::Modified,
                _ => ChangeKind::Added,
            };
            changes.push(ChangedFile {
                path: path.clone(),
                kind,
                role: self.scope.layout.role(path),
            });
        }
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Some(OtherVersion { stage, contents, changes, marks }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::listing::Standing;
    use crate::gate::objects::ObjectFormat;
    use crate::gate::samples::{Files, Project, SOURCE};

    const RESPELLED: &str = "src/Price.py";

    /// A file system that ignores case.
    struct Folding(Files);

    impl Worktree for Folding {
        const HAS_LINKS: bool = true;

        fn format(&self) -> ObjectFormat {
            self.0.format()
        }

        fn read(&self, file: &File) -> Result<Option<Vec<u8>>> {
            Ok(self.spelling(file.path()).map(|path| self.0.0[&path].clone().into_bytes()))
        }

        fn blob(&self, _: ObjectId) -> Result<Option<Vec<u8>>> {
            Ok(None)
        }

        fn spelling(&self, path: &ProjectPath) -> Option<ProjectPath> {
            self.0.0.keys().find(|it| it.as_bytes().eq_ignore_ascii_case(path.as_bytes())).cloned()
        }

        fn list(
            &self,
            paths: &BTreeSet<&ProjectPath>,
            standing: impl Fn(&ProjectPath, EntryKind) -> Standing,
        ) -> Result<Vec<File>> {
            let text = |&path: &&ProjectPath| {
                Some((path.clone(), self.0.0[&self.spelling(path)?].clone()))
            };
            Files(paths.iter().filter_map(text).collect()).list(paths, standing)
        }
    }

    /// After the source has got another spelling on the disk, and this text.
    fn observed(text: &str, staged: Versions) -> Observation {
        let project = Project::new(&[]);
        let (terms, mut disk) = (project.terms(), project.committed.clone());
        disk.0.remove(&SOURCE.parse().unwrap());
        disk.write(RESPELLED, text);
        let (scope, worktree) = (terms.scope(), &Folding(disk));
        let standing = |path: &ProjectPath, kind| scope.standing(path, kind, Default::default());
        let files = worktree.list(&worktree.0.0.keys().collect(), standing).unwrap();
        let observer = Observer { scope, worktree, commit: &project.committed };
        observer.observe(files, staged, Versions::default()).unwrap()
    }

    fn changes(seen: &Observation) -> Vec<(String, ChangeKind)> {
        seen.changes.iter().map(|file| (file.path.to_string(), file.kind)).collect()
    }

    #[test]
    fn a_name_in_another_case_is_listed_once_as_git_spells_it() {
        let project = Project::new(&[]);
        let same = observed(&project.committed.0[&SOURCE.parse().unwrap()], Versions::default());
        assert_eq!(changes(&same), []);
        assert_eq!(same.source_digest, project.observe(&project.terms()).source_digest);
        let edited = observed("edited", Versions::default());
        assert_eq!(changes(&edited), [(SOURCE.into(), ChangeKind::Modified)]);
    }

    #[test]
    fn a_new_spelling_that_git_was_told_of_is_a_rename() {
        let blob = Some(ObjectId::of(ObjectFormat::Sha1, "blob", b"moved"));
        let files = vec![(RESPELLED.parse().unwrap(), blob), (SOURCE.parse().unwrap(), None)];
        let seen = observed("moved", Versions { files, unmerged: Vec::new() });
        let renamed = [(RESPELLED.into(), ChangeKind::Added), (SOURCE.into(), ChangeKind::Deleted)];
        assert_eq!(changes(&seen), renamed);
    }
}
