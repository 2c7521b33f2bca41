//! The working tree as the gate lists it: which files it looks at, and what a receipt binds.

use super::objects::ObjectId;
use super::pin::Pin;
use crate::base::digest::{Digest, Hasher};
use crate::base::path::{ProjectPath, place};
use crate::document::policy::{Check, Policy};
use crate::ecosystems::layout::is_program;
use crate::engine::layout::Folders;
use crate::engine::{Layout, Role};
use crate::execution::inputs;
use crate::execution::inputs::{Cover, Entry, EntryKind, Stamp};
use crate::hosts::is_hook_file;
use crate::prelude::*;

/// A listed and hashed file, link or folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub entry: Entry,
    pub stamp: Stamp,
    /// The id that git would give its bytes; a folder has none.
    pub blob: Option<ObjectId>,
    pub standing: Standing,
}

impl File {
    pub fn path(&self) -> &ProjectPath {
        &self.entry.path
    }
}

/// Why a file is listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Standing {
    /// The source digest covers it.
    pub input: bool,
    /// It is compared with the baseline.
    pub inspected: bool,
    /// It is not an input, but a receipt goes stale when it changes, as for a test outside
    /// `inputs`.
    pub watched: bool,
    /// Git ignores it and does not track it, so a check may generate it.
    pub generated: bool,
}

impl Standing {
    /// Of a file that only a link or an import leads to.
    pub fn of_used(cover: Cover) -> Self {
        Self { input: false, inspected: false, watched: true, generated: cover.ignored }
    }

    pub fn watch(&mut self) {
        self.watched = !self.input;
    }

    pub fn is_bound(self) -> bool {
        self.input || self.watched
    }
}

/// Decides which files the gate looks at under a policy.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub policy: &'a Policy,
    pub layout: &'a Layout,
}

impl Scope<'_> {
    /// Ignored folders are entered too, since a test or runner file could hide there. Only those of
    /// dependencies and caches are skipped.
    pub fn enters(&self, folder: &ProjectPath, cover: Cover) -> bool {
        !(cover.hides() && cover.dependency) || self.policy.may_hold_inputs(folder, cover)
    }

    pub fn keeps(&self, path: &ProjectPath, kind: EntryKind, cover: Cover) -> bool {
        self.inspects(path, kind, cover)
            || self.policy.is_input(path, kind, cover)
            || self.may_run(path, kind, cover)
    }

    /// Whether it is ignored source, or an ignored script that a check names.
    fn may_run(&self, path: &ProjectPath, kind: EntryKind, cover: Cover) -> bool {
        let names_it = |check: &Check| {
            let like = check.argv.iter().skip(1).filter(|it| it.as_bytes().ends_with(path.name()));
            like.filter_map(|word| check.cwd.resolve(word)).any(|named| named == *path)
        };
        let may_be_script = cover.ignored
            && !cover.excluded
            && !cover.dependency
            && kind != EntryKind::Directory
            && !path.name().contains(&b'.');
        is_ignored_source(path, kind, cover)
            || (may_be_script && self.policy.checks.iter().any(names_it))
    }

    pub fn standing(&self, path: &ProjectPath, kind: EntryKind, cover: Cover) -> Standing {
        let (input, inspected) =
            (self.policy.is_input(path, kind, cover), self.inspects(path, kind, cover));
        let watched = !input
            && ((inspected && self.can_matter(path, kind)) || self.may_run(path, kind, cover));
        Standing { input, inspected, watched, generated: cover.ignored }
    }

    /// The standing of a file that git tracks although an ignore rule or `exclude` covers it.
    pub fn standing_when_tracked(
        &self,
        path: &ProjectPath,
        kind: EntryKind,
        input: bool,
    ) -> Standing {
        let released = self.policy.exclude.matches(path) && !self.can_matter(path, kind);
        Standing { input, inspected: true, watched: !input && !released, generated: false }
    }

    fn inspects(&self, path: &ProjectPath, kind: EntryKind, cover: Cover) -> bool {
        let steers_tests = || match self.layout.role(path) {
            Role::Support => self.layout.language(path).is_some() && !Folders::of(path).data,
            role => matches!(role, Role::Test | Role::Runner),
        };
        kind != EntryKind::Directory
            && (!cover.hides() || (!cover.dependency && (steers_tests() || is_ours(path))))
    }

    /// Whether the owner lets a check write this file, as long as its bytes end up the same. A
    /// pattern does not say so of a test or a runner's file, since it may be there for other reasons.
    fn may_be_rewritten(&self, path: &ProjectPath) -> bool {
        let exclude = &self.policy.exclude;
        match self.layout.role(path) {
            Role::Source | Role::Other if !is_ours(path) => exclude.matches(path),
            _ => exclude.patterns().iter().any(|it| it.as_bytes() == path.as_bytes()),
        }
    }

    /// Whether a change to this file can make a finding.
    pub fn can_matter(&self, path: &ProjectPath, kind: EntryKind) -> bool {
        self.layout.role(path) != Role::Other
            || kind == EntryKind::Executable
            || path.name().ends_with(b".sh")
            || is_ours(path)
            || self.policy.integrity.protected.matches_in_any_case(path)
    }
}

/// Whether a receipt binds this file, of a folder that a link or an import leads to.
pub fn is_bound_where_used(path: &ProjectPath, kind: EntryKind, cover: Cover) -> bool {
    (kind != EntryKind::Directory && !cover.hides()) || is_ignored_source(path, kind, cover)
}

/// The checks may run it although no commit has it, as with a `lib` folder under a stock ignore file.
fn is_ignored_source(path: &ProjectPath, kind: EntryKind, cover: Cover) -> bool {
    cover.ignored
        && !cover.excluded
        && !cover.dependency
        && kind != EntryKind::Directory
        && is_program(path)
}

fn is_ours(path: &ProjectPath) -> bool {
    path.as_bytes() == place::POLICY.as_bytes()
        || path.is_within(place::ACCEPTED)
        || is_hook_file(path)
}

pub fn find<'a>(files: &'a [File], path: &ProjectPath) -> Option<&'a File> {
    files.get(files.binary_search_by(|file| file.path().cmp(path)).ok()?)
}

/// The file at `path`, if it is compared with the baseline. To the rules, any other is not there.
pub fn inspected<'a>(files: &'a [File], path: &ProjectPath) -> Option<&'a File> {
    find(files, path).filter(|file| file.standing.inspected)
}

/// The inspected files directly inside `folder`.
pub fn files_in(files: &[File], folder: &ProjectPath) -> Vec<ProjectPath> {
    let prefix = if folder.is_root() { Vec::new() } else { [folder.as_bytes(), b"/"].concat() };
    let start = files.partition_point(|file| file.path().as_bytes() < prefix.as_slice());
    let below = files
        .iter()
        .skip(start)
        .map_while(|file| Some((file, file.path().as_bytes().strip_prefix(prefix.as_slice())?)));
    below
        .filter(|(file, rest)| file.standing.inspected && !rest.contains(&b'/'))
        .map(|(file, _)| file.path().clone())
        .collect()
}

/// What a receipt binds of the candidate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Binding {
    pub source_digest: Digest,
    pub watched_digest: Digest,
    /// From [`version_mark`].
    pub other_versions: Vec<Digest>,
}

impl Binding {
    pub fn new(
        files: &[File],
        source_digest: Digest,
        other_versions: Vec<Digest>,
        pin: Option<&Pin>,
    ) -> Self {
        let mut watched = Hasher::with_purpose("ah-watched-v1");
        watched.field(watched_digest(files).as_bytes());
        for pattern in pin
            .iter()
            .flat_map(|pin| &pin.accepted_paths)
            .flat_map(|accepted| accepted.paths.patterns())
        {
            watched.field(pattern);
        }
        for fingerprint in pin.iter().flat_map(|pin| &pin.approved) {
            watched.field(fingerprint.as_bytes());
        }
        Self { source_digest, watched_digest: watched.finish(), other_versions }
    }
}

/// The digest of the inputs among `files`.
pub fn source_digest(files: &[File]) -> Digest {
    inputs::source_digest(files.iter().filter(|file| file.standing.input).map(|file| &file.entry))
}

/// The digest of the watched files among `files`.
pub fn watched_digest(files: &[File]) -> Digest {
    inputs::source_digest(files.iter().filter(|file| file.standing.watched).map(|file| &file.entry))
}

/// The bound files that were written to between two listings, even if the old bytes were then put
/// back. Of an excluded file, only the bytes count.
pub fn touched(before: &[File], after: &[File], scope: Scope) -> Vec<ProjectPath> {
    fn marks<'a>(files: &'a [File], scope: Scope) -> Vec<(&'a Entry, Option<Stamp>)> {
        let steady = |file: &&File| {
            file.standing.input || (file.standing.watched && !file.standing.generated)
        };
        // A folder's stamp moves with every temporary file that is made in it.
        let goes_by_stamp = |file: &File| {
            file.blob.is_some() && (file.standing.input || !scope.may_be_rewritten(file.path()))
        };
        let mark = |file: &'a File| (&file.entry, goes_by_stamp(file).then_some(file.stamp));
        files.iter().filter(steady).map(mark).collect()
    }
    inputs::differences(&marks(before, scope), &marks(after, scope), |(entry, _)| &entry.path)
}

/// Lists the bound files in a form that [`changed_since`] reads. It serves only to name what made a
/// receipt stale, so damage to it changes no verdict.
pub fn record(files: &[File]) -> Vec<u8> {
    let mut record = Vec::new();
    for file in files.iter().filter(|file| file.standing.is_bound()) {
        record.extend_from_slice(&mark(&file.entry));
        record.extend_from_slice(file.path().as_bytes());
        record.push(0);
    }
    record
}

pub fn changed_since(mut record: &[u8], files: &[File]) -> Vec<ProjectPath> {
    let mut changed = Vec::new();
    if record.is_empty() {
        return changed;
    }
    let mut bound = files.iter().filter(|file| file.standing.is_bound()).peekable();
    while let Some((old, rest)) = record.split_first_chunk::<MARK_LENGTH>()
        && let Some((path, [_, rest @ ..])) = memchr::memchr(0, rest).map(|end| rest.split_at(end))
    {
        while let Some(added) = bound.next_if(|file| file.path().as_bytes() < path) {
            changed.push(added.path().clone());
        }
        let now = bound.next_if(|file| file.path().as_bytes() == path);
        if now.is_none_or(|file| mark(&file.entry) != *old) {
            changed.push(ProjectPath::from_listing(path));
        }
        record = rest;
    }
    changed.extend(bound.map(|added| added.path().clone()));
    changed
}

const MARK_LENGTH: usize = 9;

fn mark(entry: &Entry) -> [u8; MARK_LENGTH] {
    let mut mark = [entry.kind as u8; MARK_LENGTH];
    let digest = entry.digest.iter().flat_map(Digest::as_bytes);
    mark.iter_mut().skip(1).zip(digest).for_each(|(to, from)| *to = *from);
    mark
}

/// Stands for one staged or committed version of a file, or for its deletion.
pub fn version_mark(path: &ProjectPath, blob: Option<ObjectId>) -> Digest {
    let blob = blob.as_ref().map_or(&[][..], ObjectId::as_bytes);
    Hasher::with_purpose("ah-version-v1").field(path).field(blob).finish()
}
