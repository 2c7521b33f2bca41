//! A project's files at one commit, read a folder at a time, submodules too.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ah_core::base::error::Result;
use ah_core::base::path::ProjectPath;
use ah_core::document::MIB;
use ah_core::gate::baseline::Amendments;
use ah_core::gate::objects::{Mode, ObjectId, Tree, TreeEntry, parse_tree};
use ah_core::gate::readers::Commit;

use super::Checkout;
use super::filters::{self, Converted};
use super::objects::{self, Objects};
use crate::files;
use crate::project::Project;

pub struct CommitFiles {
    root: PathBuf,
    top: Folder,
    known: Mutex<HashMap<ProjectPath, Folder>>,
    pub amendments: Amendments,
    amended: Mutex<HashMap<ProjectPath, Arc<Tree>>>,
}

#[derive(Clone)]
struct Folder {
    entries: Arc<Tree>,
    /// Of the repository or submodule that the folder is in.
    objects: Arc<Objects>,
    /// What its `.gitattributes` says, read on first need.
    converted: Arc<OnceLock<Option<Converted>>>,
}

impl Folder {
    fn read(objects: &Arc<Objects>, tree: Option<ObjectId>) -> Result<Self> {
        let entries = match tree {
            None => Tree::new(),
            Some(id) => {
                let content = objects.read(id, usize::MAX)?.unwrap_or_default();
                parse_tree(&content, id.format()).ok_or_else(|| objects::damaged(id))?
            }
        };
        Ok(Self { entries: entries.into(), objects: objects.clone(), converted: Arc::default() })
    }

    fn converts(&self, path: &[u8]) -> bool {
        let read = || {
            let attributes = self.entries.get(&b".gitattributes"[..])?;
            Some(Converted::read(&self.objects.read(attributes.id, MIB).ok()??))
        };
        self.converted.get_or_init(read).as_ref().is_some_and(|it| it.covers(path))
    }

    /// `checkout` finds the submodule of that name, if it is checked out.
    fn enter(&self, name: &[u8], checkout: impl FnOnce() -> Option<Checkout>) -> Result<Self> {
        match self.entries.get(name) {
            Some(&TreeEntry { mode: Mode::Tree, id }) => Self::read(&self.objects, Some(id)),
            Some(&TreeEntry { mode: Mode::Submodule, id }) if let Some(checkout) = checkout() => {
                let objects = Arc::new(Objects::open(&checkout)?);
                Self::read(&objects, Some(objects.tree_of(id)?))
            }
            _ => Self::read(&self.objects, None),
        }
    }
}

impl CommitFiles {
    pub(super) fn new(
        project: &Project,
        objects: &Arc<Objects>,
        tree: Option<ObjectId>,
    ) -> Result<Self> {
        let top = project
            .prefix()
            .names()
            .try_fold(Folder::read(objects, tree)?, |folder, name| folder.enter(name, || None))?;
        Ok(Self {
            root: project.root.clone(),
            top,
            known: Mutex::default(),
            amendments: Amendments::default(),
            amended: Mutex::default(),
        })
    }

    /// The commit's files, with others laid over them.
    pub fn with(self, amendments: Amendments) -> Self {
        Self { amendments, amended: Mutex::default(), ..self }
    }

    fn open(&self, path: &ProjectPath) -> Result<Folder> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if path.is_root() {
            return Ok(self.top.clone());
        }
        if let Some(folder) = known().get(path) {
            return Ok(folder.clone());
        }
        let folder = self
            .open(&path.parent())?
            .enter(path.name(), || Checkout::at(&files::locate(&self.root, path)))?;
        known().insert(path.clone(), folder.clone());
        Ok(folder)
    }

    /// Every file and link, in byte order of their paths.
    pub fn all(&self) -> Result<Vec<(ProjectPath, TreeEntry)>> {
        let (mut found, mut folders) = (Vec::new(), vec![ProjectPath::ROOT]);
        while let Some(folder) = folders.pop() {
            for (name, entry) in &*self.folder(&folder)? {
                match entry.mode {
                    Mode::Blob(_) => found.push((folder.join(name), *entry)),
                    Mode::Tree | Mode::Submodule => folders.push(folder.join(name)),
                }
            }
        }
        found.sort_by(|(left, _), (right, _)| left.cmp(right));
        Ok(found)
    }
}

impl Commit for CommitFiles {
    fn folder(&self, path: &ProjectPath) -> Result<Arc<Tree>> {
        let committed = self.open(path)?.entries;
        if self.amendments.is_empty() {
            return Ok(committed);
        }
        let mut amended = self.amended.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(amended
            .entry(path.clone())
            .or_insert_with(|| self.amendments.lay_over(path, committed))
            .clone())
    }

    fn content(&self, path: &ProjectPath, blob: ObjectId, limit: usize) -> Result<Option<Vec<u8>>> {
        if let Some(content) = self.amendments.content(blob) {
            return Ok((content.len() <= limit).then(|| content.to_vec()));
        }
        let stored = self.open(&path.parent())?.objects.read(blob, limit)?;
        // Only the commit's own attributes count, so a change cannot hide behind a new filter.
        let converts = |folder: ProjectPath| {
            self.open(&folder)
                .is_ok_and(|it| path.below(&folder).is_some_and(|rest| it.converts(rest)))
        };
        if stored.is_none() || !path.folders_above().any(converts) {
            return Ok(stored);
        }
        let converted = filters::as_checked_out(&files::locate(&self.root, path), blob)?;
        Ok(converted.or(stored).filter(|bytes| bytes.len() <= limit))
    }
}
