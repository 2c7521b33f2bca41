//! The one place where a git command is built.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use ah_core::base::error::{Error, ErrorCode, Result};
use ah_core::base::text::plain;
use ah_core::gate::environment::GIT_REDIRECTIONS;

use super::Checkout;

impl Checkout {
    /// Git, told to believe no replace ref, graft or file monitor, and to write and ask nothing.
    pub(super) fn git(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(["--no-replace-objects", "--no-optional-locks", "--literal-pathspecs"]);
        git.args(["-c", "core.fsmonitor=false", "-c", "core.useReplaceRefs=false"]).args(arguments);
        for name in GIT_REDIRECTIONS {
            git.env_remove(name);
        }
        git.env("GIT_GRAFT_FILE", "").env("GIT_TERMINAL_PROMPT", "0");
        git.current_dir(&self.root).stdin(Stdio::null());
        git
    }
}

/// Runs a command that answers "none" with status 1.
pub(super) fn answer(git: &mut Command) -> Result<Option<Vec<u8>>> {
    let Output { status, stdout, stderr } = git.output().map_err(not_started)?;
    match status.code() {
        Some(0) => Ok(Some(stdout)),
        Some(1) if stdout.is_empty() => Ok(None),
        _ => Err(failure(&stderr)),
    }
}

pub(super) fn output(git: &mut Command) -> Result<Vec<u8>> {
    answer(git)?.ok_or_else(|| failure(b"it exited with status 1"))
}

/// Runs a command that reads `input`.
pub(super) fn output_for(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut git = git.spawn().map_err(not_started)?;
    let stdin = git.stdin.take();
    let ended = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        git.wait_with_output()
    });
    let Output { status, stdout, stderr } = ended.map_err(not_started)?;
    if status.success() { Ok(stdout) } else { Err(failure(&stderr)) }
}

pub(super) fn not_started(cause: io::Error) -> Error {
    Error::new(ErrorCode::GitFailed, format!("cannot start git: {cause}"))
        .help("install git and put it on PATH")
}

pub(super) fn failure(stderr: &[u8]) -> Error {
    let said = plain(String::from_utf8_lossy(stderr).trim());
    Error::new(ErrorCode::GitFailed, format!("git failed: {said}")).help(
        "check that `git status` works here; a partial clone must be able to reach its remote",
    )
}
