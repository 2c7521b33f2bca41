//! Builds the sandbox around a warden: mounts, processes and a network of its own, and no privilege.

#![expect(unsafe_code, reason = "rustix lacks fork, mount_setattr, close_range and one ioctl")]

use std::ffi::c_long;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ah_core::execution::sandbox::{Access, Layout};
use rustix::fs::{CWD, FileType};
use rustix::mount::{self, MountAttrFlags, MountFlags, MoveMountFlags, OpenTreeFlags};
use rustix::process::{DumpableBehavior, Pid, Signal, WaitOptions};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags};

use crate::files;
use crate::process::unshare;

/// The links that programs expect in `/dev`, with their texts.
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/ptmx", "pts/ptmx"),
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];

/// Root may write these without any capability, and they steer the whole machine.
const KERNEL_SWITCHES: [&str; 7] = ["sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi"];

/// [`enter`] returns twice, since only a new process can be the first in a PID namespace.
pub enum Side {
    /// When this process ends, the kernel kills every other in the sandbox.
    Inside,
    /// The process inside has ended.
    Outside { succeeded: bool },
}

/// No other thread may exist.
pub fn enter(layout: &Layout) -> io::Result<Side> {
    for folder in layout.made.iter().filter(|folder| !Path::new(folder).exists()) {
        fs::create_dir_all(folder).map_err(about(folder))?;
    }
    // Sockets are listed by network, so this comes before the new one.
    let sockets = unshare::bound_sockets();
    let others = UnshareFlags::NEWPID | UnshareFlags::NEWNET | UnshareFlags::NEWIPC;
    unshare::leave(others, || Ok(()))?;
    // SAFETY: with a single thread, the child may do whatever the parent could.
    let forked = checked(unsafe { libc::fork() }.into())?;
    if let Some(inside) = Pid::from_raw(forked as i32) {
        let wait = || rustix::process::waitpid(Some(inside), WaitOptions::empty());
        let status = rustix::io::retry_on_intr(wait)?.and_then(|(_, status)| status.exit_status());
        return Ok(Side::Outside { succeeded: status == Some(0) });
    }
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    lay_out(layout)?;
    mount_devices().map_err(about("/dev"))?;
    mount_processes().map_err(about("/proc"))?;
    silence(&sockets)?;
    raise_loopback().map_err(about("the loopback"))?;
    give_up_privilege().map_err(about("the capabilities"))?;
    Ok(Side::Inside)
}

fn lay_out(layout: &Layout) -> io::Result<()> {
    // Everything is taken first, while it is writable and in sight.
    let take = |(path, access): (&String, &Access)| match access {
        Access::Private => Ok(None),
        Access::Writable => Tree::at(path).map(Some).map_err(about(path)),
        Access::ReadOnly => Tree::at(path).and_then(Tree::read_only).map(Some).map_err(about(path)),
    };
    let trees: Vec<_> = layout.mounts.iter().map(take).collect::<io::Result<_>>()?;
    make_read_only(fs::File::open("/")?).map_err(about("/"))?;
    for (path, tree) in layout.mounts.keys().zip(trees) {
        tree.map_or_else(|| mount_empty(path), |tree| tree.put(path)).map_err(about(path))?;
    }
    Ok(())
}

/// A copy of the mounts at and below a path, which is nowhere yet. A link is taken as it is.
struct Tree(OwnedFd);

impl Tree {
    fn at(path: &str) -> io::Result<Self> {
        let flags = OpenTreeFlags::OPEN_TREE_CLONE
            | OpenTreeFlags::OPEN_TREE_CLOEXEC
            | OpenTreeFlags::AT_RECURSIVE
            | OpenTreeFlags::AT_SYMLINK_NOFOLLOW;
        Ok(Self(mount::open_tree(CWD, path, flags)?))
    }

    fn read_only(self) -> io::Result<Self> {
        make_read_only(&self.0).map(|()| self)
    }

    fn put(self, path: &str) -> io::Result<()> {
        let kind = FileType::from_raw_mode(rustix::fs::fstat(&self.0)?.st_mode);
        make_place(path.as_ref(), kind.is_dir())?;
        Ok(mount::move_mount(&self.0, "", CWD, path, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
    }
}

/// It keeps the real folder's mode. In a sticky `/dev`, only root could write to `/dev/null`.
fn mount_empty(path: &str) -> io::Result<()> {
    make_place(path.as_ref(), true)?;
    let mode = fs::metadata(path)?.permissions();
    mount::mount("ah", path, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, None)?;
    fs::set_permissions(path, mode)
}

/// In a private folder there is nothing yet to mount on.
fn make_place(path: &Path, is_folder: bool) -> io::Result<()> {
    let make =
        |folder| fs::DirBuilder::new().recursive(true).mode(files::OWNER_RIGHTS).create(folder);
    match fs::symlink_metadata(path) {
        Ok(_) => Ok(()),
        Err(_) if is_folder => make(path),
        Err(_) => path.parent().map_or(Ok(()), make).and_then(|()| fs::write(path, "")),
    }
}

/// With all the mounts below it.
fn make_read_only(mount: impl AsFd) -> io::Result<()> {
    // `struct mount_attr`: what to set, what to clear, the propagation and a user namespace.
    let change = [MountAttrFlags::MOUNT_ATTR_RDONLY.bits().into(), 0, 0, 0_u64];
    let (mount, flags) = (mount.as_fd().as_raw_fd(), libc::AT_EMPTY_PATH | libc::AT_RECURSIVE);
    // SAFETY: the call reads the C string and as many bytes of `change` as it is told.
    checked(unsafe {
        let (change, size) = (change.as_ptr(), size_of_val(&change));
        libc::syscall(libc::SYS_mount_setattr, mount, c"".as_ptr(), flags, change, size)
    })
    .map(drop)
}

/// Terminals that the check makes, and none of the user's.
fn mount_devices() -> io::Result<()> {
    fs::create_dir_all("/dev/pts")?;
    let flags = MountFlags::NOSUID | MountFlags::NOEXEC;
    mount::mount("ah", "/dev/pts", "devpts", flags, c"newinstance,ptmxmode=0666,mode=620")?;
    let mut missing = DEVICE_LINKS.iter().filter(|(link, _)| fs::symlink_metadata(link).is_err());
    missing.try_for_each(|(link, text)| symlink(text, link))
}

fn mount_processes() -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount::mount("ah", "/proc", "proc", flags, None)?;
    // With a part of `/proc` covered, a browser's own sandbox could not mount another.
    if !rustix::process::geteuid().is_root() {
        return Ok(());
    }
    let switches = KERNEL_SWITCHES.iter().map(|name| format!("/proc/{name}"));
    let mut present = switches.filter(|path| Path::new(path).exists());
    present.try_for_each(|path| Tree::at(&path)?.read_only()?.put(&path))
}

/// A socket answers even where it is read-only, and the server behind it is outside.
fn silence(sockets: &[PathBuf]) -> io::Result<()> {
    sockets.iter().try_for_each(|path| match mount::mount_bind("/dev/null", path) {
        Err(cause) if unshare::is_socket(path) => Err(about(path.display())(cause.into())),
        _ => Ok(()),
    })
}

fn raise_loopback() -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    // SAFETY: all zeroes are a valid `ifreq`, and the call reads no more than one.
    checked(unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name.iter_mut().zip(b"lo").for_each(|(to, &from)| *to = from as _);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request).into()
    })
    .map(drop)
}

/// After this nothing inside can undo a mount, look into the warden, or write through a file that
/// whoever started `ah` left open.
fn give_up_privilege() -> io::Result<()> {
    // SAFETY: it only marks descriptors, and closes none that this process uses.
    checked(unsafe {
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC)
    })?;
    rustix::thread::set_no_new_privs(true)?;
    for capability in (0..u64::BITS).map(|bit| CapabilitySet::from_bits_retain(1 << bit)) {
        if rustix::thread::capability_is_in_bounding_set(capability) == Ok(true) {
            rustix::thread::remove_capability_from_bounding_set(capability)?;
        }
    }
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    rustix::thread::set_capabilities(None, sets)?;
    Ok(rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// For `map_err`: says what could not be set up.
fn about(what: impl std::fmt::Display) -> impl Fn(io::Error) -> io::Error {
    move |cause| io::Error::other(format!("cannot set up {what}: {cause}"))
}
