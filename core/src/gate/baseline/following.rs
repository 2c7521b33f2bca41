//! The baseline of a pin: what the owner had, and what other people have changed since.

use super::draft::{Author, Draft, Edit, differences, file_at};
use super::history::History;
use super::parked::Work;
use super::route::{self, Route};
use super::{Amended, Baseline, Chosen, Reason};
use crate::base::digest::Hasher;
use crate::base::error::Result;
use crate::gate::objects::{Mode, ObjectId, TreeEntry};
use crate::gate::pin::Pin;
use crate::gate::uncommitted::KeptFile;
use crate::prelude::*;

pub(super) fn follow(history: &dyn History, head: Option<ObjectId>, pin: &Pin) -> Result<Chosen> {
    let merging = history.commit("MERGE_HEAD")?;
    let route = head.map_or(Ok(None), |head| Route::find(history, pin, (head, merging)))?;
    let mut following = Following {
        history,
        pin,
        baseline: Baseline::at(pin.commit, Reason::Pinned, None),
        has_switched: false,
        is_merging: merging.is_some(),
    };
    let mut draft = match (pin.commit, head, &route) {
        (Some(pinned), Some(head), Some(route)) => following.committed(pinned, head, route)?,
        // Reading a commit's files takes time that a hook would feel.
        _ if pin.uncommitted.is_empty() => Draft::at(history, None)?,
        _ => Draft::at(history, pin.commit)?,
    };

    let uncommitted = following.uncommitted(head, &mut draft)?;
    let author = Author::Owner(route.as_ref().map_or(&[], |route| &route.others.commits));
    let committed = draft.amendments.clone();
    for Edit { path, .. } in &uncommitted {
        let blob = draft.file(path)?.map(|file| file.id);
        draft.amendments.committed.insert(path.clone(), blob);
    }
    draft.apply(&uncommitted, author)?;
    let mut digest = Hasher::with_purpose("ah-baseline-v1");
    digest.field(committed.digest().as_bytes()).field(draft.amendments.digest().as_bytes());
    let files = draft.amendments.files.len();
    let amended = (files > 0).then(|| Amended { files, digest: digest.finish() });

    let mut beside = BTreeMap::new();
    if pin.uncommitted.beside_commit {
        for (path, &file) in &draft.amendments.files {
            if committed.files.get(path) != Some(&file) {
                beside.insert(path.clone(), draft.read(path, file)?.filter(|_| file.is_some()));
            }
        }
        draft.amendments = committed;
    }
    Ok(Chosen {
        baseline: Baseline { pin: pin.commit, amended, ..following.baseline },
        amendments: draft.amendments,
        beside,
        is_merging: following.is_merging,
        route,
    })
}

struct Following<'a> {
    history: &'a dyn History,
    pin: &'a Pin,
    baseline: Baseline,
    /// The pinned commit's own work stayed behind on another branch.
    has_switched: bool,
    is_merging: bool,
}

impl<'a> Following<'a> {
    fn committed(&mut self, pinned: ObjectId, head: ObjectId, route: &Route) -> Result<Draft<'a>> {
        let (history, others) = (self.history, &route.others);
        let (mut start, mut merges) = (pinned, route.merges.clone());
        if let Some(fork) = route.fork {
            self.look_for_switch(fork, pinned, head)?;
            if self.has_switched {
                self.baseline = Baseline::at(Some(fork), Reason::PinMergeBase, None);
                (start, merges) = (fork, route::merges(history, self.pin, fork, &others.tips)?);
            }
        }
        // Their commit is the nearer to the working tree, so the pin's work is laid over it.
        let mut draft = Draft::at(history, Some(merges.first().map_or(start, |&(_, tip)| tip)))?;
        if let Some(&(base, tip)) = merges.first() {
            self.baseline = Baseline::at(Some(tip), Reason::Pulled, others.source.clone());
            // Where people have reworked a commit of their own, their later version wins.
            let is_reworked = others.made_the_pin && route.fork.is_some() && !self.has_switched;
            let author = if is_reworked { Author::Other } else { Author::Owner(&others.commits) };
            draft.apply(&self.change(base, start)?, author)?;
        }
        for &(before, after) in merges.iter().skip(1).chain(&others.steps) {
            draft.apply(&self.change(before, after)?, Author::Other)?;
        }
        Ok(draft)
    }

    /// Finds where the work from `fork` to the pin is, if HEAD has left the pinned branch.
    fn look_for_switch(&mut self, fork: ObjectId, pinned: ObjectId, head: ObjectId) -> Result<()> {
        let Self { history, pin, .. } = *self;
        if pin.branch.is_some() && history.branch()? == pin.branch {
            return Ok(());
        }
        let files = &Draft::at(history, Some(pinned))?;
        let work = Work::of(&self.change(fork, pinned)?, files)?;
        self.has_switched = work.is_parked(history, head, files)?;
        // As after `git merge --squash`, which leaves no `MERGE_HEAD`.
        self.is_merging |=
            work.is_in_working_tree(history)? && !work.is_in_commit(history, head, files)?;
        Ok(())
    }

    /// What was uncommitted at the start, unless it stayed behind on another branch.
    fn uncommitted(&self, head: Option<ObjectId>, draft: &mut Draft) -> Result<Vec<Edit>> {
        let (history, pin, mut edits) = (self.history, self.pin, Vec::new());
        if pin.uncommitted.is_empty() {
            return Ok(edits);
        }
        let pinned = pin.commit.map(|commit| history.files(commit)).transpose()?;
        for (path, file) in &pin.uncommitted.files {
            let before = pinned.as_ref().map_or(Ok(None), |it| file_at(&**it, path))?;
            let after = file.as_ref().map(|KeptFile { kind, blob, content }| {
                draft.amendments.contents.insert(*blob, content.0.clone());
                TreeEntry { mode: Mode::Blob(*kind), id: *blob }
            });
            edits.push(Edit { path: path.clone(), before, after });
        }
        let work = Work::of(&edits, draft)?;
        let is_left = match head.filter(|_| pin.commit.is_some()) {
            Some(_) if self.has_switched => !work.is_in_working_tree(history)?,
            Some(head) => work.is_parked(history, head, draft)?,
            None => false,
        };
        Ok(if is_left { Vec::new() } else { edits })
    }

    fn change(&self, before: ObjectId, after: ObjectId) -> Result<Vec<Edit>> {
        match before == after {
            true => Ok(Vec::new()),
            false => differences(&*self.history.files(before)?, &*self.history.files(after)?),
        }
    }
}
