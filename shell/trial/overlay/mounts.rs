//! Mounts the overlays, in a namespace that the keeper has just made.

use std::ffi::CString;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{Mode, OFlags};
use rustix::mount::{self, MountFlags};
use rustix::process::{Resource, Rlimit};

use super::covers::Covers;
use crate::process::unshare;

pub fn cover(layers: &Path, covers: &Covers) -> io::Result<()> {
    // A disk cannot hold the writes if it is an overlay itself, or lies inside the covered folder
    // on a kernel before 5.13.
    let memory = layers.join("memory");
    fs::create_dir(&memory)?;
    mount::mount("ah", &memory, "tmpfs", MountFlags::empty(), None)?;
    let stores = [Held::open(layers)?, Held::open(&memory)?];

    // Everything is opened first, since the overlays will hide it. A folder sorts before those in it.
    let most = rustix::process::getrlimit(Resource::Nofile).maximum;
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });
    let folders = covers.essential.union(&covers.others);
    let folders: Vec<_> = folders.map(|folder| (folder, Held::open(folder))).collect();
    let hold = |path: PathBuf| Held::open(&path).ok().map(|socket| (path, socket));
    let sockets: Vec<_> = unshare::bound_sockets().into_iter().filter_map(hold).collect();
    let renames = option_for_renames();
    for (number, (folder, real)) in folders.into_iter().enumerate() {
        let covered = real.and_then(|real| {
            let layer = |store: &Held| store.path().join(number.to_string());
            let [disk, memory] = stores.each_ref().map(layer);
            overlay(folder, &real, &disk, renames)
                .or_else(|_| overlay(folder, &real, &memory, renames))
        });
        match covered {
            Ok(()) => {}
            Err(cause) if covers.essential.contains(folder) => {
                return Err(io::Error::other(format!("{} takes none: {cause}", folder.display())));
            }
            // A folder that refuses this too is one that cannot be entered.
            Err(_) => drop(make_read_only(folder)),
        }
    }
    // A socket does not answer through an overlay, and tests may need the user's database.
    for (path, socket) in sockets {
        let _ = mount::mount_bind(socket.path(), path);
    }
    Ok(())
}

/// A file or folder that stays within reach whatever is mounted over it.
struct Held(OwnedFd);

impl Held {
    fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?))
    }

    /// It has no character that mount options would need escaped.
    fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

fn overlay(folder: &Path, real: &Held, layer: &Path, renames: &str) -> io::Result<()> {
    let (lower, upper, work) = (real.path(), layer.join("upper"), layer.join("work"));
    fs::create_dir_all(&upper)?;
    fs::create_dir(&work)?;
    // The overlay's top shows the upper folder's owner and mode. Only root can give the owner away.
    let original = fs::metadata(&lower)?;
    let _ = std::os::unix::fs::chown(&upper, Some(original.uid()), Some(original.gid()));
    fs::set_permissions(&upper, original.permissions())?;

    let flags = restrictions(&lower)?;
    let [lower, upper, work] = [&lower, &upper, &work].map(|path| path.display());
    let options = CString::new(format!(
        "lowerdir={lower},upperdir={upper},workdir={work},index=off,volatile,{renames}"
    ))?;
    Ok(mount::mount("ah", folder, "overlay", flags, &*options)?)
}

fn make_read_only(folder: &Path) -> io::Result<()> {
    let flags = restrictions(folder)? | MountFlags::BIND | MountFlags::RDONLY;
    mount::mount_bind(folder, folder)?;
    Ok(mount::mount_remount(folder, flags, "")?)
}

/// What the folder's own mount forbids, and one over it must forbid too.
fn restrictions(folder: &Path) -> io::Result<MountFlags> {
    let flags = MountFlags::from_bits_truncate(rustix::fs::statvfs(folder)?.f_flag.bits() as _);
    Ok(flags & (MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC))
}

/// To rename a real folder takes attributes that only the first user namespace may set. In any
/// other, such a rename fails as one across disks does.
fn option_for_renames() -> &'static str {
    let map = fs::read_to_string("/proc/self/uid_map").unwrap_or_default();
    let is_first = map.split_whitespace().eq(["0", "0", "4294967295"]);
    if is_first { "redirect_dir=on" } else { "userxattr" }
}
