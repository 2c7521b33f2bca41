//! The process that makes a trial's namespace, and empties it afterwards.
//!
//! It answers with one line, and then waits for its input to close. That happens when the trial is
//! over or `ah` dies, even by SIGKILL.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs, thread};

use rustix::process::{Pid, PidfdFlags, Signal, getpid};
use rustix::thread::UnshareFlags;

use super::covers::{Covers, is_own};
use super::mounts;
use crate::process::unshare;

/// The first argument of a keeper. It is no part of the command line that users see.
const ROLE: &str = "--keep-overlay";
/// Starts the answer, before the namespace's name. Any other answer is the cause of a failure.
pub const READY: &str = "ready ";

/// A process that waits on a dead disk never goes, so the killing ends after this many rounds.
const MOST_ROUNDS: usize = 400;
const BETWEEN_ROUNDS: Duration = Duration::from_millis(5);

/// `ROLE LAYERS ESSENTIAL... -- OTHER...`
pub fn arguments<'a>(layers: &'a Path, covers: &'a Covers) -> impl Iterator<Item = &'a OsStr> {
    let essential = covers.essential.iter().map(AsRef::as_ref);
    let others = covers.others.iter().map(AsRef::as_ref);
    [ROLE.as_ref(), layers.as_ref()]
        .into_iter()
        .chain(essential)
        .chain(["--".as_ref()])
        .chain(others)
}

/// Does a keeper's work, if this process was started as one. No other thread may exist yet.
pub fn keep_if_asked() -> Option<ExitCode> {
    let mut words = env::args_os().skip(1);
    words.next().filter(|first| first == ROLE)?;
    let layers = PathBuf::from(words.next()?);
    let essential = words.by_ref().take_while(|word| word != "--").map(OsString::into).collect();
    let covers = Covers { essential, others: words.map(OsString::into).collect() };
    Some(match keep(&layers, &covers) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            let _ = writeln!(io::stdout(), "{cause}");
            ExitCode::FAILURE
        }
    })
}

fn keep(layers: &Path, covers: &Covers) -> io::Result<()> {
    leave_namespace(covers)?;
    mounts::cover(layers, covers)?;
    let name = fs::read_link("/proc/self/ns/mnt")?;
    writeln!(io::stdout(), "{READY}{}", name.display())?;
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    for _ in (0..MOST_ROUNDS).take_while(|_| kill_members(&name) > 0) {
        thread::sleep(BETWEEN_ROUNDS);
    }
    Ok(())
}

/// In a user namespace, an overlay can take writes only to the user's own folders.
fn leave_namespace(covers: &Covers) -> io::Result<()> {
    unshare::leave(UnshareFlags::empty(), || match covers.essential.iter().find(|it| !is_own(it)) {
        Some(it) => Err(io::Error::other(format!("{} has another owner or group", it.display()))),
        None => Ok(()),
    })
}

/// Kills the other processes in the namespace, such as daemons that the trial started, and counts them.
fn kill_members(namespace: &Path) -> usize {
    let kill = |entry: fs::DirEntry| {
        let process = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        // Held before the look, so that the signal cannot go to a later owner of the number.
        let handle = rustix::process::pidfd_open(process, PidfdFlags::empty()).ok()?;
        let is_member = fs::read_link(entry.path().join("ns/mnt")).ok()? == namespace;
        (is_member && process != getpid())
            .then(|| rustix::process::pidfd_send_signal(handle, Signal::KILL).ok())?
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(kill).count()
}
