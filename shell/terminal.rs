//! Standard output and error.

use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::OnceLock;

use ah_core::base::error::{Error, ErrorCode, Result};
use serde::Serialize;

use crate::cli::Exit;

/// The first failure to write a result.
static UNWRITTEN: OnceLock<io::Error> = OnceLock::new();

/// Prints text on stdout. Styles are dropped unless it is a terminal that wants colour. A reader
/// such as `head` may leave before the end.
pub fn out(text: impl Display) {
    let mut stdout = anstream::stdout();
    let written = stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush());
    if let Some(cause) = written.err().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
        let _ = UNWRITTEN.set(cause);
    }
}

/// How a command ends, given whether its result was written. A refusal stands if its reader left.
pub fn require_written(exit: Exit) -> Result<Exit> {
    match UNWRITTEN.get() {
        Some(cause) if exit == Exit::Yes || cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorCode::Io, format!("cannot write the result to stdout: {cause}"))
                .help("check where the output goes, and run this again"))
        }
        _ => Ok(exit),
    }
}

/// Prints text on stderr, with styles as for [`out`].
pub fn err(text: impl Display) {
    let _ = anstream::stderr().write_all(text.to_string().as_bytes());
}

/// Prints one JSON document on stdout.
pub fn json(document: &impl Serialize) {
    let mut stdout = std::io::BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut stdout, document).map_err(io::Error::from);
    if let Err(cause) = written.and_then(|()| stdout.write_all(b"\n")).and_then(|()| stdout.flush())
    {
        let _ = UNWRITTEN.set(cause);
    }
}

pub fn stdout_is_terminal() -> bool {
    std::io::stdout().is_terminal()
}

/// Prints a result as its JSON document, or as `text` has it.
pub fn print<T: Serialize>(result: &T, as_json: bool, text: impl FnOnce(&T) -> String) {
    if as_json { json(result) } else { out(text(result)) }
}

/// Asks a yes-or-no question of the person at the terminal.
pub fn confirm(question: &str) -> Result<bool> {
    if !can_ask() {
        let error =
            Error::new(ErrorCode::Usage, "there is no terminal on which to ask for confirmation");
        return Err(error.help("have the owner run this in one; a script of theirs can pass --yes"));
    }
    let answer = ask(&format!("{question} [y/N] ")).unwrap_or_default();
    Ok(matches!(answer.to_ascii_lowercase().as_str(), "y" | "yes"))
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal()
}

/// One trimmed line, or `None` at the end of the input.
pub fn ask(question: &str) -> Option<String> {
    err(question);
    let mut line = Vec::new();
    let is_read = io::stdin().lock().read_until(b'\n', &mut line).is_ok_and(|count| count > 0);
    if !is_read {
        err("\n");
    }
    is_read.then(|| String::from_utf8_lossy(&line).trim().into())
}

/// The columns of the terminal that stderr goes to. Text for anything else is not wrapped.
pub fn width() -> usize {
    terminal_size::terminal_size_of(io::stderr()).map_or(usize::MAX, |(width, _)| width.0.into())
}
