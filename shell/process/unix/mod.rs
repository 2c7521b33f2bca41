//! Linux and macOS: carries out the supervisor's actions with `poll`, `waitid` and signals.

#[cfg(target_os = "macos")]
mod macos;
mod spawn;
mod wake;

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::Duration;

use ah_core::execution::outcome::{Finished, Stream, Trouble};
use ah_core::execution::supervisor::{Action, Event, Supervisor};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

#[cfg(target_os = "macos")]
use self::macos::has_only_zombies;
use self::wake::Wake;
use super::{Cancellation, Launch, Sink};
use crate::clock::now_ms;

pub const SUPPORTED: bool = true;
pub const CANCELLING_SIGNALS: &[i32] = &[SIGINT, SIGTERM, SIGHUP];

/// As much as a pipe can be made to hold, so that one read empties it.
const BUFFER_BYTES: usize = 1 << 20;

/// Whoever started `ah` may have left SIGCHLD blocked, and then no wake-up comes.
const LONGEST_POLL_MS: u64 = 500;

pub fn run(
    launch: &Launch,
    cancellation: &Cancellation,
    sink: Sink<'_>,
) -> Result<Finished, Trouble> {
    let not_started = |cause: io::Error| {
        let (program, cwd) = (launch.program.display(), launch.cwd.display());
        Trouble::NotStarted(format!("{program} in {cwd}: {cause}"))
    };
    let wake = Wake::on_signals().map_err(not_started)?;
    let supervisor = Supervisor::new(launch.limits, now_ms());
    let (child, pipes) = spawn::spawn(launch).map_err(not_started)?;
    let leader = Pid::from_child(&child);
    let buffer = vec![0; BUFFER_BYTES];
    Ok(Driver { supervisor, child, leader, pipes, wake, buffer, cancellation, sink }.drive())
}

struct Driver<'a> {
    supervisor: Supervisor,
    child: Child,
    leader: Pid,
    pipes: [(Stream, OwnedFd); 2],
    wake: Wake,
    buffer: Vec<u8>,
    cancellation: &'a Cancellation,
    sink: Sink<'a>,
}

impl Driver<'_> {
    fn drive(mut self) -> Finished {
        loop {
            match self.supervisor.next_action(now_ms()) {
                Action::Poll { until_ms } => self.poll(until_ms),
                Action::KillGroup => self.kill_group(),
                Action::InspectGroup => {
                    let only_zombies = has_only_zombies(self.leader);
                    self.report(Event::GroupInspected { only_zombies });
                }
                // If this fails the leader stays unreaped, and the outcome says so.
                Action::KillLeader => drop(self.child.kill()),
                Action::Reap => self.reap(),
                Action::HandOver => self.hand_over(),
                Action::Finish => return self.supervisor.finish(now_ms()),
            }
        }
    }

    fn report(&mut self, event: Event<'_>) {
        self.supervisor.observe(now_ms(), event);
    }

    fn poll(&mut self, until_ms: u64) {
        let wait = Duration::from_millis(until_ms.saturating_sub(now_ms()).min(LONGEST_POLL_MS));
        let open = self.pipes.iter().filter(|(stream, _)| self.supervisor.allowance(*stream) > 0);
        let mut watched: Vec<_> = open.map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN)).collect();
        watched.push(PollFd::new(&self.wake, PollFlags::IN));
        let timeout = Timespec::try_from(wait).unwrap_or_default();
        if rustix::event::poll(&mut watched, Some(&timeout)).is_err_and(|why| why != Errno::INTR) {
            self.report(Event::CaptureFailed);
        }
        self.wake.clear();
        if self.cancellation.is_requested() {
            self.report(Event::Cancelled);
        }
        self.look_at_leader();
        self.read_pipes();
    }

    /// `NOWAIT` leaves the leader unreaped, which keeps the group's id ours.
    fn look_at_leader(&mut self) {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        match rustix::process::waitid(WaitId::Pid(self.leader), options) {
            // macOS also reports a child that has merely been stopped.
            Ok(Some(status)) if status.exited() || status.killed() || status.dumped() => {
                self.report(Event::LeaderExited);
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => self.report(Event::OwnershipLost),
        }
    }

    /// Reads each pipe twice: the first read takes what it holds, and the second can see its end.
    fn read_pipes(&mut self) {
        for (stream, pipe) in self.pipes.iter().chain(&self.pipes) {
            let allowance = self.supervisor.allowance(*stream).min(BUFFER_BYTES as u64) as usize;
            let Some(room @ [_, ..]) = self.buffer.get_mut(..allowance) else { continue };
            let event = match rustix::io::read(pipe, &mut *room) {
                Ok(0) => Event::Closed(*stream),
                Ok(count) => Event::Output(*stream, room.get(..count).unwrap_or_default()),
                Err(Errno::AGAIN | Errno::INTR) => continue,
                Err(_) => Event::CaptureFailed,
            };
            self.supervisor.observe(now_ms(), event);
            if let Event::Output(stream, bytes) = event {
                (self.sink)(stream, bytes);
            }
        }
    }

    fn kill_group(&mut self) {
        self.report(match rustix::process::kill_process_group(self.leader, Signal::KILL) {
            Ok(()) | Err(Errno::SRCH) => Event::GroupKilledOrAbsent,
            Err(_) => Event::GroupKillRefused,
        });
    }

    fn reap(&mut self) {
        let event = self.child.wait().map_or(Event::OwnershipLost, |status| Event::Reaped {
            exit_code: status.code(),
            signal: status.signal(),
        });
        self.report(event);
    }

    fn hand_over(&self) {
        let leader = self.leader;
        let wait = move || rustix::process::waitpid(Some(leader), WaitOptions::empty());
        // Without a thread the child stays a zombie until `ah` ends; the outcome is the same.
        let _ = std::thread::Builder::new().spawn(move || rustix::io::retry_on_intr(wait));
    }
}

/// Linux lets a group of zombies be signalled, so a refusal there means a live member.
#[cfg(target_os = "linux")]
fn has_only_zombies(_: Pid) -> bool {
    false
}
