//! Standard output and error. A closed stream is no failure here, so it never changes a verdict.

use std::fmt::Display;
use std::io::{IsTerminal, Write};

use ah_core::base::error::{Error, ErrorCode, Result};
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

/// Prints a result as its JSON document, or as `text` has it.
pub fn print<T: Serialize>(result: &T, as_json: bool, text: impl FnOnce(&T) -> String) {
    if as_json { json(result) } else { out(text(result)) }
}

/// Asks a yes-or-no question of the person at the terminal.
pub fn confirm(question: &str) -> Result<bool> {
    if !std::io::stdin().is_terminal() {
        let error =
            Error::new(ErrorCode::Usage, "there is no terminal on which to ask for confirmation");
        return Err(
            error.help("run this in a terminal, or pass --yes if the decision is yours to make")
        );
    }
    err(format_args!("{question} [y/N] "));
    let mut answer = String::new();
    let _ = std::io::stdin().read_line(&mut answer);
    Ok(matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}
