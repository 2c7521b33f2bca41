//! Starts a command as the leader of a new session, which gives it a process group of its own and
//! no controlling terminal.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use ah_core::execution::outcome::Stream;

use crate::process::Launch;

/// Gives the child and the non-blocking read ends of its output.
#[expect(unsafe_code, reason = "the standard library has no safe way to start a session")]
pub fn spawn(launch: &Launch) -> io::Result<(Child, [(Stream, OwnedFd); 2])> {
    let ((stdout, child_stdout), (stderr, child_stderr)) = (io::pipe()?, io::pipe()?);
    rustix::io::ioctl_fionbio(&stdout, true)?;
    rustix::io::ioctl_fionbio(&stderr, true)?;
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).env_clear().envs(&launch.environment);
    command.current_dir(&launch.cwd).stdin(Stdio::null()).stdout(child_stdout).stderr(child_stderr);
    #[cfg(target_os = "linux")]
    let parent = rustix::process::getpid();
    let in_child = move || {
        rustix::process::setsid()?;
        #[cfg(target_os = "linux")]
        die_with(parent)?;
        Ok(())
    };
    // SAFETY: between fork and exec the closure only makes system calls that are safe in a signal
    // handler. It takes no lock and allocates nothing.
    let child = unsafe { command.pre_exec(in_child) }.spawn()?;
    Ok((child, [(Stream::Stdout, stdout.into()), (Stream::Stderr, stderr.into())]))
}

/// Has the kernel kill this process when the thread that supervises it ends, even by SIGKILL.
#[cfg(target_os = "linux")]
fn die_with(parent: rustix::process::Pid) -> rustix::io::Result<()> {
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    // The parent may have died before the request was made.
    if rustix::process::getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH) }
}
