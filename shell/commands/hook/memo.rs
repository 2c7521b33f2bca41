//! What one hook leaves for a later one: a small file in the project's local folder.

use std::fmt::Debug;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ah_core::base::digest::Digest;
use ah_core::base::path::place;
use ah_core::document::MIB;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files;

/// A memo this old belongs to a conversation that was left.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Memo {
    root: PathBuf,
    file: PathBuf,
}

impl Memo {
    /// No memo outlives a version of `ah` for long, so the way in which `key` prints may change.
    pub fn of(root: &Path, kind: &str, key: impl Debug) -> Self {
        let name = Digest::of(format!("{key:?}").as_bytes()).hex();
        Self {
            root: root.into(),
            file: root.join(place::LOCAL).join("hosts").join(kind).join(name),
        }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&files::read(&self.file, MIB).ok()??).ok()
    }

    /// `None` if it cannot be written.
    pub fn write(&self, content: &impl Serialize) -> Option<()> {
        files::write_atomically(&self.file, &serde_json::to_vec(content).ok()?, &self.make_room()?)
            .ok()
    }

    /// Counts one more, as the length of the file: an append needs no lock, and no crash can leave
    /// it unreadable.
    pub fn count(&self) -> Option<u64> {
        self.make_room()?;
        let mut file = File::options().append(true).create(true).open(&self.file).ok()?;
        file.write_all(b".").ok()?;
        Some(file.metadata().ok()?.len()).filter(|&count| count > 0)
    }

    pub fn forget(&self) {
        let _ = fs::remove_file(&self.file);
    }

    /// Makes its folder, clears abandoned memos out of it, and gives the local folder.
    fn make_room(&self) -> Option<PathBuf> {
        let (folder, local) = (self.file.parent()?, files::local_folder(&self.root).ok()?);
        fs::create_dir_all(folder).ok()?;
        for entry in fs::read_dir(folder).ok()?.flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if age() > Some(ABANDONED_AFTER) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Some(local)
    }
}
