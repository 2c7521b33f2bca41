//! What a scratch copy is to hold, by paths from the top of the git checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use ah_core::base::path::{ProjectPath, place};
use ah_core::ecosystems::scratch::{self, Ignored};
use ah_core::execution::inputs::EntryKind;
use ah_core::experiments::{Content, Tree};
use ah_core::gate::listing::File;
use ah_core::gate::objects::Mode;
use ah_core::gate::readers::Commit;

use crate::files;
use crate::git::{Checkout, CommitFiles};
use crate::project::Project;

#[derive(Clone)]
pub enum Item {
    /// With the bytes and mode of this file.
    Copy(PathBuf),
    Bytes {
        bytes: Arc<[u8]>,
        executable: bool,
    },
    Link(PathBuf),
    Folder,
}

pub type Items = BTreeMap<ProjectPath, Item>;

pub struct Plan {
    items: Items,
    /// The build caches that the working tree has.
    pub caches: Vec<ProjectPath>,
    checkout: PathBuf,
    top: PathBuf,
    prefix: ProjectPath,
    copied_bytes: u64,
    copied_files: usize,
}

impl Plan {
    pub fn of_candidate(project: &Project, listing: &[File], top: &Path) -> io::Result<Self> {
        let mut plan = Self {
            items: Items::new(),
            caches: Vec::new(),
            checkout: project.checkout.root.clone(),
            top: top.into(),
            prefix: project.prefix(),
            copied_bytes: 0,
            copied_files: 0,
        };
        for file in listing.iter().filter(|file| file.standing.inspected) {
            let path = plan.prefix.join(file.path());
            let item = match file.entry.kind {
                EntryKind::Symlink => plan.link(&path)?,
                _ => Item::Copy(plan.source(&path)),
            };
            plan.items.insert(path, item);
        }
        plan.add_unlisted()?;
        plan.add_repository(&project.checkout);
        Ok(plan)
    }

    /// The items for another version of the project.
    pub fn with(&self, tree: &Tree, baseline: &CommitFiles) -> io::Result<Items> {
        let mut items = self.items.clone();
        for (path, content) in tree {
            let entry = baseline.entry(path).map_err(io::Error::other)?;
            let executable =
                entry.is_some_and(|entry| entry.mode == Mode::Blob(EntryKind::Executable));
            let item = match (content, entry) {
                (Content::Bytes(bytes), _) => {
                    Some(Item::Bytes { bytes: bytes.clone(), executable })
                }
                (Content::Baseline, Some(entry)) => {
                    let bytes =
                        baseline.content(path, entry.id, usize::MAX).map_err(io::Error::other)?;
                    bytes.map(|bytes| match entry.mode {
                        Mode::Blob(EntryKind::Symlink) => Item::Link(files::os_path(&bytes).into()),
                        _ => Item::Bytes { bytes: bytes.into(), executable },
                    })
                }
                (Content::Baseline | Content::Absent, _) => None,
            };
            match item {
                Some(item) => items.insert(self.prefix.join(path), item),
                None => items.remove(&self.prefix.join(path)),
            };
        }
        // Were a folder left as a link, what is written below it could land in the working tree.
        let folders = folders_of(&items);
        items.extend(folders.into_iter().map(|folder| (folder, Item::Folder)));
        Ok(items)
    }

    fn source(&self, path: &ProjectPath) -> PathBuf {
        files::locate(&self.checkout, path)
    }

    /// A link that leads where the one at `path` does, but into the copy if that is in the project.
    fn link(&self, path: &ProjectPath) -> io::Result<Item> {
        let text = fs::read_link(self.source(path))?;
        Ok(Item::Link(match path.parent().resolve(text.as_os_str().as_encoded_bytes()) {
            Some(_) => text,
            None => files::canonical(&self.source(path))
                .map_or(text, |target| self.in_copy(&target).unwrap_or(target)),
        }))
    }

    fn in_copy(&self, target: &Path) -> Option<PathBuf> {
        Some(self.top.join(target.strip_prefix(&self.checkout).ok()?))
    }

    fn entries(&self, folder: &ProjectPath) -> Vec<ProjectPath> {
        let entries = fs::read_dir(self.source(folder)).into_iter().flatten().flatten();
        entries.map(|entry| folder.join(entry.file_name().as_encoded_bytes())).collect()
    }

    /// Adds what git ignores, and links to the rest of the checkout around the project.
    fn add_unlisted(&mut self) -> io::Result<()> {
        let (folders, local) = (folders_of(&self.items), self.prefix.join(place::LOCAL));
        let mut pending: Vec<_> = folders.iter().flat_map(|folder| self.entries(folder)).collect();
        pending.retain(|path| {
            !folders.contains(path) && !self.items.contains_key(path) && *path != local
        });
        while let Some(path) = pending.pop() {
            let source = self.source(&path);
            let Ok(file) = fs::symlink_metadata(&source) else { continue };
            match scratch::treatment(path.name(), source.is_dir(), |name| {
                source.join(name).exists()
            }) {
                Ignored::Leave => {}
                Ignored::Empty => drop(self.items.insert(path, Item::Folder)),
                Ignored::Cache => self.caches.push(path),
                Ignored::LinkEach => self.add_packages(&path),
                Ignored::Link => drop(self.items.insert(path, Item::Link(source))),
                Ignored::Copy if !path.is_within(&self.prefix) => {
                    drop(self.items.insert(path, Item::Link(source)))
                }
                Ignored::Copy if file.is_symlink() => {
                    drop(self.items.insert(path.clone(), self.link(&path)?))
                }
                Ignored::Copy if file.is_dir() && self.has_room_for(0) => {
                    pending.extend(self.entries(&path));
                    self.items.insert(path, Item::Folder);
                }
                Ignored::Copy if file.is_file() && self.has_room_for(file.len()) => {
                    self.items.insert(path, Item::Copy(source));
                }
                Ignored::Copy => {}
            }
        }
        Ok(())
    }

    fn has_room_for(&mut self, bytes: u64) -> bool {
        let total = self.copied_bytes.saturating_add(bytes);
        let fits =
            total <= scratch::MAX_IGNORED_BYTES && self.copied_files < scratch::MAX_IGNORED_FILES;
        if fits {
            (self.copied_bytes, self.copied_files) = (total, self.copied_files + 1);
        }
        fits
    }

    fn add_packages(&mut self, node_modules: &ProjectPath) {
        let (scopes, mut packages): (Vec<_>, Vec<_>) =
            self.entries(node_modules).into_iter().partition(|path| path.name().starts_with(b"@"));
        packages.extend(scopes.iter().flat_map(|scope| self.entries(scope)));
        for package in packages.into_iter().filter(|path| !scratch::is_runner_cache(path.name())) {
            let source = self.source(&package);
            let target = source.is_symlink().then(|| files::canonical(&source).ok()).flatten();
            let is_member = |target: &PathBuf| {
                !target.iter().skip(self.checkout.iter().count()).any(|name| name == "node_modules")
            };
            let member = target.filter(is_member).and_then(|target| self.in_copy(&target));
            self.items.insert(package, Item::Link(member.unwrap_or(source)));
        }
    }

    /// Tests and builds ask git for versions and file lists. They get a repository of their own,
    /// which borrows the real one's objects and cannot write to it.
    fn add_repository(&mut self, Checkout { own, common, .. }: &Checkout) {
        let git = ProjectPath::from_listing(".git");
        let mut pending =
            vec![(git.join("HEAD"), own.join("HEAD")), (git.join("index"), own.join("index"))];
        pending.extend(
            ["packed-refs", "shallow", "refs"].map(|name| (git.join(name), common.join(name))),
        );
        while let Some((path, source)) = pending.pop() {
            let entries = fs::read_dir(&source).into_iter().flatten().flatten();
            pending.extend(
                entries
                    .map(|entry| (path.join(entry.file_name().as_encoded_bytes()), entry.path())),
            );
            match fs::symlink_metadata(&source) {
                Ok(file) if file.is_file() => drop(self.items.insert(path, Item::Copy(source))),
                Ok(file) if file.is_dir() => drop(self.items.insert(path, Item::Folder)),
                _ => {}
            }
        }
        let bytes = common.join("objects").as_os_str().as_encoded_bytes().into();
        self.items
            .insert(git.join("objects/info/alternates"), Item::Bytes { bytes, executable: false });
    }
}

/// Every folder above an item, the top included.
fn folders_of(items: &Items) -> BTreeSet<ProjectPath> {
    let mut folders = BTreeSet::from([ProjectPath::ROOT]);
    for path in items.keys() {
        let mut folder = path.parent();
        while folders.insert(folder.clone()) {
            folder = folder.parent();
        }
    }
    folders
}
