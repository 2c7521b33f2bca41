//! Standard output and error. A closed stream is no failure here, so it never changes a verdict.

use std::fmt::Display;
use std::io::{IsTerminal, Write};

use serde::Serialize;

/// Prints text on stdout. Styles are dropped unless it is a terminal that wants colour.
pub fn out(text: impl Display) {
    let _ = anstream::stdout().write_all(text.to_string().as_bytes());
}

/// Prints text on stderr, with styles as for [`out`].
pub fn err(text: impl Display) {
    let _ = anstream::stderr().write_all(text.to_string().as_bytes());
}

/// Prints one JSON document on stdout.
pub fn json(document: &impl Serialize) {
    let mut stdout = std::io::BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    let _ = serde_json::to_writer_pretty(&mut stdout, document);
    let _ = stdout.write_all(b"\n").and_then(|()| stdout.flush());
}

pub fn stdout_is_terminal() -> bool {
    std::io::stdout().is_terminal()
}
