//! The first process of a command, as its supervisor holds it.

use std::io::{self, PipeWriter};
use std::os::fd::BorrowedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use ah_core::execution::outcome::Trouble;
use ah_core::execution::supervisor::Event;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

use super::spawn;
use crate::process::Launch;

/// The ends that a command writes its stdout and stderr to.
pub type Output = [PipeWriter; 2];

/// Each answer is what the supervisor is to be told.
pub trait Leader {
    /// What becomes readable when there is news of it, if SIGCHLD does not bring that.
    fn news(&self) -> Option<BorrowedFd<'_>>;
    /// Whether it has ended, without waiting.
    fn look(&mut self) -> Option<Event<'static>>;
    /// Stops its group, or lets that go on.
    fn set_paused(&mut self, paused: bool);
    fn kill_group(&mut self) -> Event<'static>;
    /// After a refusal to kill the group.
    fn has_only_zombies(&self) -> bool;
    /// If this fails it stays unreaped, and the outcome says so.
    fn kill(&mut self);
    fn reap(&mut self) -> Event<'static>;
    fn hand_over(&mut self);
}

/// A child of `ah`'s own. What leaves its group is out of reach.
pub struct Direct(Child);

impl Direct {
    pub fn start(launch: &Launch, [stdout, stderr]: Output) -> Result<Box<dyn Leader>, Trouble> {
        let child = spawn::spawn(&launch.program, stdout.into(), stderr.into());
        Ok(Box::new(Self(child.map_err(|cause| launch.program.not_started(cause))?)))
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Leader for Direct {
    fn news(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    /// `NOWAIT` leaves it unreaped, which keeps the group's id ours.
    fn look(&mut self) -> Option<Event<'static>> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        match rustix::process::waitid(WaitId::Pid(self.id()), options) {
            // macOS also reports a child that has merely been stopped.
            Ok(Some(status)) if status.exited() || status.killed() || status.dumped() => {
                Some(Event::LeaderExited)
            }
            Ok(_) | Err(Errno::INTR) => None,
            Err(_) => Some(Event::OwnershipLost),
        }
    }

    fn set_paused(&mut self, paused: bool) {
        set_group_paused(self.id(), paused);
    }

    fn kill_group(&mut self) -> Event<'static> {
        match rustix::process::kill_process_group(self.id(), Signal::KILL) {
            Ok(()) | Err(Errno::SRCH) => Event::GroupKilledOrAbsent,
            Err(_) => Event::GroupKillRefused,
        }
    }

    fn has_only_zombies(&self) -> bool {
        super::system::has_only_zombies(self.id())
    }

    fn kill(&mut self) {
        let _ = self.0.kill();
    }

    fn reap(&mut self) -> Event<'static> {
        self.0.wait().map_or(Event::OwnershipLost, |status| Event::Reaped {
            exit_code: status.code(),
            signal: status.signal(),
        })
    }

    fn hand_over(&mut self) {
        wait_aside(self.id());
    }
}

/// A group without a terminal ignores SIGTSTP, so this sends SIGSTOP.
pub fn set_group_paused(group: Pid, paused: bool) {
    let signal = if paused { Signal::STOP } else { Signal::CONT };
    let _ = rustix::process::kill_process_group(group, signal);
}

/// Has a thread collect the child. Without a thread it stays a zombie until `ah` ends.
pub fn wait_aside(child: Pid) {
    let wait = move || rustix::process::waitpid(Some(child), WaitOptions::empty());
    let _: io::Result<_> =
        std::thread::Builder::new().spawn(move || rustix::io::retry_on_intr(wait));
}
