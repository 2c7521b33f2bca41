//! Private folders under the system's temporary folder. Each is locked while in use, so that a
//! later run can tell which ones a killed process left behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ah_core::base::digest::Digest;

use crate::files;

const LOCK: &str = "lock";
/// Holds the path of the project that an area is kept for.
const OWNER: &str = "project";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub struct Area {
    pub path: PathBuf,
    is_kept: bool,
    _lock: File,
}

impl Area {
    /// An empty folder, removed when it is dropped.
    pub fn temporary() -> io::Result<Self> {
        Self::open(
            |base| Ok(tempfile::Builder::new().prefix("run-").tempdir_in(base)?.keep()),
            None,
        )
    }

    /// The same folder each time, so that builds in it stay incremental. It goes when the project
    /// does, or after a week without use.
    pub fn kept_for(project: &Path) -> io::Result<Self> {
        let mut name = Digest::of(project.as_os_str().as_encoded_bytes()).hex();
        name.truncate(12);
        Self::open(|base| Ok(base.join(&name)), Some(project))
    }

    fn open(
        choose: impl Fn(&Path) -> io::Result<PathBuf>,
        owner: Option<&Path>,
    ) -> io::Result<Self> {
        let base = base()?;
        // No other process may sweep a new area away before it is locked.
        let turn = lock_file(&base)?;
        turn.lock()?;
        sweep(&base);
        let path = choose(&base)?;
        fs::create_dir_all(&path)?;
        let lock = lock_file(&path)?;
        lock.try_lock()?;
        if let Some(project) = owner {
            fs::write(path.join(OWNER), project.as_os_str().as_encoded_bytes())?;
        }
        Ok(Self { path, is_kept: owner.is_some(), _lock: lock })
    }
}

impl Drop for Area {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

fn lock_file(folder: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(folder.join(LOCK))
}

fn sweep(base: &Path) {
    let is_wanted = |area: &Path| {
        let owner = area.join(OWNER);
        let idle = fs::metadata(&owner)
            .and_then(|file| file.modified())
            .ok()?
            .elapsed()
            .unwrap_or_default();
        Some(idle < KEPT_FOR && files::os_path(&fs::read(owner).ok()?).is_dir())
    };
    for area in fs::read_dir(base).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if is_wanted(&area) != Some(true)
            && lock_file(&area).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(area);
        }
    }
}

/// The name is known in advance, so another user may have made it first.
#[cfg(unix)]
fn base() -> io::Result<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    let user = rustix::process::geteuid().as_raw();
    let base = files::canonical(&std::env::temp_dir())?.join(format!("ah-scratch-{user}"));
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&base)?;
    let found = fs::symlink_metadata(&base)?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        let cause = format!("{} is not yours alone; remove it, or set TMPDIR", base.display());
        return Err(io::Error::other(cause));
    }
    Ok(base)
}

#[cfg(not(unix))]
fn base() -> io::Result<PathBuf> {
    let base = std::env::temp_dir().join("ah-scratch");
    fs::create_dir_all(&base).map(|()| base)
}
