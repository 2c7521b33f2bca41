//! `ah hook`. It ends with 0 or 2 only: hosts let the work through on any other status.

mod completion;
mod host_event;
mod reach;
mod write;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::thread;

use ah_core::analysis::Search;
use ah_core::base::error::Result;
use ah_core::hooks::decision::Decision;
use ah_core::hosts::edit::{Edit, Write};
use ah_core::hosts::payload::{self, Payload, Request};
use ah_core::hosts::{Action, Host};
use ah_core::render::gate::stop_refusal;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use signal_hook::consts::SIGABRT;

pub(super) use self::reach::resolve;
pub(super) use self::write::working_file;
use crate::cli::Exit;
use crate::gate::{Gate, pinning};
use crate::project::Project;
use crate::terminal;
use host_event::HostEvent;

/// Answer a coding agent's hook: status 0 allows, status 2 refuses with the reason on stderr
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ah hook can-write --path tests/test_price.py")]
pub struct Arguments {
    #[command(subcommand)]
    question: Question,
}

#[derive(clap::Subcommand)]
enum Question {
    /// May an agent write this file?
    #[command(after_help = "Example:\n  ah hook can-write --path .agentic/checks.json")]
    CanWrite {
        /// The file, absolute or relative to the current folder
        #[arg(long, value_name = "P", value_parser = NonEmptyStringValueParser::new())]
        path: String,
    },
    /// May the work be called done?
    #[command(after_help = "Example:\n  ah hook can-stop --json")]
    CanStop,
    #[command(flatten)]
    Host(HostEvent),
}

/// Parses the name of one of `values`, and lists them in the help.
pub(super) fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    values: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.map(name))
        .try_map(move |word| values.into_iter().find(|&it| name(it) == word).ok_or("unknown name"))
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let here = Path::new(".");
    let decision = match arguments.question {
        Question::CanWrite { path } => {
            refuse_on_abort();
            let decision = write::decide(here, &[Write::new(path, Edit::Unknown)])?;
            terminal::print(&decision, json, |_| String::new());
            decision
        }
        Question::CanStop => {
            refuse_on_abort();
            let status = Gate::local(&Project::find(here)?, None)?.status(Search::Nearby)?;
            let decision = Decision::completion(&status, stop_refusal);
            terminal::print(&status, json, |_| String::new());
            decision
        }
        Question::Host(HostEvent { host, action }) => answer(host, action, json)?,
    };
    decision.reason.iter().for_each(terminal::err);
    Ok(if decision.allowed { Exit::Yes } else { Exit::Stop })
}

fn answer(host: Host, action: Action, json: bool) -> Result<Decision> {
    let print = move |decision: &Decision| {
        terminal::print(decision, json, |it| it.reply(host, action).unwrap_or_default());
    };
    // A stop is refused only so often, and decides that for itself.
    if action != Action::CanStop {
        refuse_on_abort();
    }
    let payload = read_stdin().and_then(|bytes| payload::parse(host, action, &bytes));
    let cwd = payload.as_ref().ok().and_then(|payload| payload.cwd.as_deref()).unwrap_or(".");
    let cwd = PathBuf::from(cwd);
    let decision = match payload {
        Err(error) if action != Action::CanStop => return Err(error),
        Ok(Payload { request: Request::Start { is_new }, .. }) => {
            let pin = || pinning::start(&completion::project(host, &cwd)?, None, false);
            Decision::start(is_new.then(pin))
        }
        Ok(Payload { request: Request::Write(writes), .. }) => write::decide(&cwd, &writes)?,
        Ok(Payload { request: Request::TaskCompleted, .. }) => {
            let status =
                Gate::local(&completion::project(host, &cwd)?, None)?.status(Search::Nearby)?;
            Decision::completion(&status, stop_refusal)
        }
        stop => completion::stop(host, &cwd, stop, print),
    };
    print(&decision);
    Ok(decision)
}

/// Running out of memory or of stack aborts, and a host would take that for consent.
fn refuse_on_abort() {
    let always = Arc::new(AtomicBool::new(true));
    let _ = signal_hook::flag::register_conditional_shutdown(SIGABRT, Exit::Stop as i32, always);
}

/// Reads on a thread of its own, which is left behind if the host never closes the pipe.
fn read_stdin() -> Result<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    let read = move || {
        let mut bytes = Vec::new();
        let read = std::io::stdin().take(payload::MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
        let _ = sender.send(read.map(|_| bytes));
    };
    thread::Builder::new().spawn(read).map_err(payload::invalid)?;
    receiver.recv_timeout(payload::PATIENCE).map_err(|_| payload::late())?.map_err(payload::invalid)
}
