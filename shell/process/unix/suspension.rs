//! Ctrl-Z. It reaches `ah` alone, since a check has no terminal, so `ah` must pass it on.

#![expect(unsafe_code, reason = "signal-hook cannot give a signal its default action back")]

use std::ffi::c_int;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use libc::{SIG_DFL, SIG_IGN, SIGTSTP, sighandler_t};

/// The handler writes to the second. They are never closed, since it may be running at any time.
static REQUESTS: OnceLock<(UnixStream, UnixStream)> = OnceLock::new();

/// While this lives, Ctrl-Z makes it readable and does not stop `ah`.
pub struct Suspension {
    requests: &'static UnixStream,
    usual: sighandler_t,
}

impl Suspension {
    pub fn catch() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        writer.set_nonblocking(true)?;
        let (requests, _) = REQUESTS.get_or_init(|| (reader, writer));
        let usual = set_action(note_request as extern "C" fn(c_int) as sighandler_t);
        if usual == SIG_IGN {
            set_action(usual);
        }
        Ok(Self { requests, usual })
    }

    pub fn take_request(&mut self) -> bool {
        self.requests.read(&mut [0; 64]).is_ok()
    }

    /// Stops `ah` as Ctrl-Z would have, and returns when it goes on. Where no shell could wake it,
    /// the kernel drops the signal.
    pub fn stop(&self) {
        let ours = set_action(SIG_DFL);
        let _ = signal_hook::low_level::raise(SIGTSTP);
        set_action(ours);
    }
}

impl AsFd for Suspension {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.requests.as_fd()
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        set_action(self.usual);
        if self.take_request() {
            crate::clock::stand_still(|| self.stop());
        }
    }
}

extern "C" fn note_request(_: c_int) {
    if let Some((_, writer)) = REQUESTS.get() {
        let _ = rustix::io::write(writer, &[0]);
    }
}

/// Gives the action that was in force.
fn set_action(action: sighandler_t) -> sighandler_t {
    // SAFETY: the one handler that is ever given reads an atomic and makes one system call.
    unsafe { libc::signal(SIGTSTP, action) }
}
