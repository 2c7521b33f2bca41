//! Tests that were not committed when the pin was set, kept as they stood.

use alloc::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing;
use super::objects::ObjectId;
use super::observation::Observation;
use crate::analysis::Facts;
use crate::base::path::{ProjectPath, place};
use crate::base::wording::some_of;
use crate::document::MIB;
use crate::engine::{Change, ChangeKind, ChangedFile, Role, Side, Trees, Unread};
use crate::execution::inputs::EntryKind;
use crate::prelude::*;

/// Every hook reads the pin, so it must stay small.
const MAX_BYTES: usize = 4 * MIB;
/// What a file takes in the pin beyond its path and its bytes.
const ENTRY_BYTES: usize = 160;

/// The test-side files that differed from the pinned commit.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Uncommitted {
    /// Null for a file that was deleted.
    pub files: BTreeMap<ProjectPath, Option<KeptFile>>,
    /// They may check less than the commit's versions, so a change is compared with both. Otherwise
    /// they take the place of those.
    pub beside_commit: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeptFile {
    pub kind: EntryKind,
    pub blob: ObjectId,
    /// In base 64.
    #[schemars(with = "String")]
    pub content: Bytes,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Bytes(pub(super) Arc<[u8]>);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        STANDARD.encode(bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        STANDARD.decode(text).map(|bytes| Self(bytes.into()))
    }
}

impl Uncommitted {
    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The test side of `change`, and a notice if some of it is too large to keep.
    pub(super) fn of(change: &Change, facts: &Facts, seen: &Observation) -> (Self, Option<String>) {
        let comparison = facts.tests.comparison();
        let edited = comparison.fates.iter().filter(|fate| !fate.is_untouched());
        let new_tests = edited.flat_map(|fate| &fate.partners).chain(&comparison.added);
        let with_new_tests: BTreeSet<_> = new_tests.map(|test| test.place.path()).collect();
        let listed = |file: &ChangedFile| listing::find(&seen.files, &file.path);
        let is_test_side = |file: &&ChangedFile| {
            !matches!(file.role, Role::Source | Role::Other) || with_new_tests.contains(&file.path)
        };
        let tests = change.files.iter().filter(is_test_side);
        let texts: Vec<_> = tests.flat_map(|it| change.trees.read(Side::After, &it.path)).collect();
        // Once it is in the baseline, its use there tells whether it is the tests' data.
        let may_be_data = |file: &ChangedFile| {
            (file.role, file.kind) == (Role::Other, ChangeKind::Added)
                && texts.iter().any(|text| memchr::memmem::find(text, file.path.name()).is_some())
        };
        let is_wanted = |file: &&ChangedFile| {
            (is_test_side(file) || may_be_data(file))
                && !file.path.is_within(place::AGENTIC)
                && listed(file).is_none_or(|it| !it.standing.generated)
        };
        let mut wanted: Vec<_> = change.files.iter().filter(is_wanted).collect();
        wanted.sort_by_key(|file| (file.role != Role::Test, listed(file).map(|it| it.stamp.size)));

        let (mut files, mut left_out, mut room) = (BTreeMap::new(), Vec::new(), MAX_BYTES);
        for file in wanted {
            let kept = |content: Arc<[u8]>| {
                let listed = listed(file)?;
                let blob = ObjectId::of(listed.blob?.format(), "blob", &content);
                Some(KeptFile { kind: listed.entry.kind, blob, content: Bytes(content) })
            };
            let content = change.trees.read(Side::After, &file.path);
            let size = content.as_ref().map_or(0, |it| it.len()) + file.path.as_bytes().len();
            match room.checked_sub(size + ENTRY_BYTES) {
                Some(left) if content.is_ok() || file.kind == ChangeKind::Deleted => {
                    files.insert(file.path.clone(), content.ok().and_then(kept));
                    room = left;
                }
                _ => left_out.push(&file.path),
            }
        }
        let notice = (!left_out.is_empty()).then(|| {
            format!("too much is uncommitted to pin; commit it to guard it: {}", some_of(&left_out))
        });
        (Self { files, beside_commit: false }, notice)
    }
}

/// Uncommitted files that are guarded beside the baseline's. `None` for one that was deleted.
pub type Beside = BTreeMap<ProjectPath, Option<Arc<[u8]>>>;

/// The trees of a change, with the files as they stood in place of the baseline's.
pub(super) struct AsTheyStood<'a> {
    pub(super) under: &'a dyn Trees,
    pub(super) files: &'a Beside,
}

impl AsTheyStood<'_> {
    /// How the working tree differs from them, given how it differs from the baseline.
    pub(super) fn changes(&self, change: &Change) -> Vec<ChangedFile> {
        let differs = |path: &ProjectPath| {
            let kind = match [Side::Before, Side::After].map(|side| self.read(side, path)) {
                [before, after] if before == after => return None,
                [Err(Unread::Absent), _] => ChangeKind::Added,
                [_, Err(Unread::Absent)] => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            let role = change.file(path).map_or_else(|| change.layout.role(path), |file| file.role);
            Some(ChangedFile { path: path.clone(), kind, role })
        };
        let others = change.files.iter().filter(|file| !self.files.contains_key(&file.path));
        let mut files: Vec<_> =
            others.cloned().chain(self.files.keys().filter_map(differs)).collect();
        files.sort_by(|left, right| left.path.cmp(&right.path));
        files
    }

    fn swap(
        &self,
        side: Side,
        mut paths: Vec<ProjectPath>,
        folder: Option<&ProjectPath>,
    ) -> Vec<ProjectPath> {
        if side == Side::Before {
            paths.retain(|path| !self.files.contains_key(path));
            let kept = self.files.iter().filter(|(_, it)| it.is_some()).map(|(path, _)| path);
            paths.extend(kept.filter(|path| folder.is_none_or(|it| path.parent() == *it)).cloned());
            paths.sort();
        }
        paths
    }
}

impl Trees for AsTheyStood<'_> {
    fn read(&self, side: Side, path: &ProjectPath) -> Result<Arc<[u8]>, Unread> {
        match self.files.get(path) {
            Some(content) if side == Side::Before => content.clone().ok_or(Unread::Absent),
            _ => self.under.read(side, path),
        }
    }

    fn files_in(&self, side: Side, folder: &ProjectPath) -> Vec<ProjectPath> {
        self.swap(side, self.under.files_in(side, folder), Some(folder))
    }

    fn all_files(&self, side: Side) -> Vec<ProjectPath> {
        self.swap(side, self.under.all_files(side), None)
    }

    fn join(&self, left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
        self.under.join(left, right);
    }

    fn keep_to_one_thread(&self) {
        self.under.keep_to_one_thread();
    }
}
