//! Copies output to stderr from a thread, so that a reader who stops reading cannot keep the
//! supervisor from its deadlines.

use std::io::Write;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

const MAX_CHUNKS_IN_FLIGHT: usize = 4;

/// How long a write may make no progress before output is dropped.
const PATIENCE: Duration = Duration::from_secs(2);

/// Terminal control codes are left out. Dropping it waits for what is still to be written.
pub struct Echo {
    chunks: Sender<Vec<u8>>,
    written: Receiver<()>,
    in_flight: usize,
    stalled: bool,
}

impl Echo {
    pub fn new() -> Self {
        let ((chunks, queue), (done, written)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let copy = move || {
            let mut stripper = anstream::adapter::StripBytes::new();
            for chunk in queue {
                let text: Vec<&[u8]> = stripper.strip_next(&chunk).collect();
                let _ = std::io::stderr().write_all(&text.concat());
                let _ = done.send(());
            }
        };
        // Without a thread the channels are closed, and nothing is shown.
        let _ = std::thread::Builder::new().spawn(copy);
        Self { chunks, written, in_flight: 0, stalled: false }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        if self.wait_until_at_most(MAX_CHUNKS_IN_FLIGHT - 1) {
            self.in_flight += usize::from(self.chunks.send(bytes.to_vec()).is_ok());
        }
    }

    fn wait_until_at_most(&mut self, chunks: usize) -> bool {
        while self.in_flight > chunks {
            let patience = if self.stalled { Duration::ZERO } else { PATIENCE };
            self.stalled = self.written.recv_timeout(patience).is_err();
            if self.stalled {
                return false;
            }
            self.in_flight -= 1;
        }
        true
    }
}

impl Drop for Echo {
    fn drop(&mut self) {
        self.wait_until_at_most(0);
    }
}
