//! Linux: another process's view of the file system, for commands to join.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::CommandExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

/// As many as the kernel follows in one path.
const MOST_LINKS: u32 = 40;

/// A mount namespace. It lasts as long as this does.
#[derive(Debug)]
pub struct Namespace {
    /// The user namespace that owns it, unless that is ours.
    user: Option<File>,
    mounts: File,
    root: File,
}

impl Namespace {
    /// The namespace of a process, which knows it as `name`. The two disagree if `/proc` belongs to
    /// another PID namespace, where the number stands for a stranger.
    pub fn of(process: u32, name: &Path) -> io::Result<Self> {
        let (ours, theirs) = (Path::new("/proc/self"), PathBuf::from(format!("/proc/{process}")));
        let read = |process: &Path, link| fs::read_link(process.join(link));
        if read(&theirs, "ns/mnt")? != name || read(ours, "ns/mnt")? == name {
            return Err(io::Error::other("/proc shows another process's namespace"));
        }
        let open = |link| File::open(theirs.join(link));
        let has_own_user = read(&theirs, "ns/user").ok() != read(ours, "ns/user").ok();
        let user = has_own_user.then(|| open("ns/user")).transpose()?;
        Ok(Self { user, mounts: open("ns/mnt")?, root: open("root")? })
    }

    /// Has `command` start inside.
    #[expect(unsafe_code, reason = "the standard library cannot join a namespace")]
    pub(super) fn receive(self: &Arc<Self>, command: &mut Command) {
        let namespace = Arc::clone(self);
        // SAFETY: between fork and exec it only makes system calls, with no lock or allocation.
        unsafe { command.pre_exec(move || Ok(namespace.join()?)) };
    }

    fn join(&self) -> rustix::io::Result<()> {
        if let Some(user) = &self.user {
            move_into_link_name_space(user.as_fd(), Some(LinkNameSpaceType::User))?;
        }
        move_into_link_name_space(self.mounts.as_fd(), Some(LinkNameSpaceType::Mount))?;
        // Joining resets the root, which would lead out of a chroot.
        rustix::process::fchdir(&self.root)?;
        rustix::process::chroot(c".")
    }

    /// A path by which `ah`, from outside, gets to what an absolute `path` names inside. Links are
    /// resolved here: the kernel would take an absolute one from `ah`'s own root, to the real file.
    pub fn reach(&self, path: &Path) -> io::Result<PathBuf> {
        let root = PathBuf::from(format!("/proc/self/fd/{}", self.root.as_raw_fd()));
        let (mut walked, mut rest, mut links) = (PathBuf::new(), path.to_path_buf(), 0);
        loop {
            let mut components = rest.components();
            let Some(next) = components.next() else { return Ok(root.join(walked)) };
            let mut after = components.as_path().to_path_buf();
            match next {
                Component::RootDir | Component::Prefix(_) => walked.clear(),
                Component::CurDir => {}
                Component::ParentDir => drop(walked.pop()),
                Component::Normal(name) => match fs::read_link(root.join(&walked).join(name)) {
                    Ok(_) if links == MOST_LINKS => return Err(rustix::io::Errno::LOOP.into()),
                    Ok(text) => (after, links) = (text.join(after), links + 1),
                    Err(_) => walked.push(name),
                },
            }
            rest = after;
        }
    }
}
