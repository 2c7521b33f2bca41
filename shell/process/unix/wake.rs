//! A socket that becomes readable on a signal, so that one `poll` waits for everything.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use signal_hook::SigId;
use signal_hook::consts::SIGCHLD;
use signal_hook::low_level::{pipe, unregister};

use super::CANCELLING_SIGNALS;

pub struct Wake {
    reader: UnixStream,
    handlers: Vec<SigId>,
}

impl Wake {
    /// Handling SIGCHLD also undoes an inherited `SIG_IGN`, under which children vanish unreaped.
    pub fn on_signals() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        let mut wake = Self { reader, handlers: Vec::new() };
        for &signal in CANCELLING_SIGNALS.iter().chain(&[SIGCHLD]) {
            wake.handlers.push(pipe::register(signal, writer.try_clone()?)?);
        }
        Ok(wake)
    }

    pub fn clear(&mut self) {
        // Bytes that are left only cause one more look.
        let _ = self.reader.read(&mut [0; 64]);
    }
}

impl AsFd for Wake {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}

impl Drop for Wake {
    fn drop(&mut self) {
        for &handler in &self.handlers {
            unregister(handler);
        }
    }
}
