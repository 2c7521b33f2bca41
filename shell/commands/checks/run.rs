//! `ah checks run`.

use ah_core::base::digest::Digest;
use ah_core::base::error::Result;
use ah_core::document::policy::REPORT_PLACEHOLDER;
use ah_core::execution::outcome::{Finished, Trouble};
use ah_core::execution::review::Review;
use ah_core::execution::run::{Command, Machine, Run};
use ah_core::render::checks::progress;

use super::review::{ReviewOptions, Reviewer};
use crate::cli::Exit;
use crate::process::{self, Cancellation, Echo, Launch};
use crate::{clock, files};

/// Run the reviewed commands, with your user's rights and no sandbox
#[derive(clap::Args)]
#[command(after_help = "Example:
  ah checks run --approve-review sha256:... --allow-unsandboxed > .agentic/local/run.json")]
pub struct Arguments {
    #[command(flatten)]
    review: ReviewOptions,
    /// The approval_digest of the review that you read in `ah checks prepare`
    #[arg(long, value_name = "DIGEST")]
    approve_review: Digest,
    /// Acknowledge that the commands can reach your files and the network
    #[arg(long, required = true)]
    allow_unsandboxed: bool,
    /// Copy the checks' output to stderr
    #[arg(long)]
    show_output: bool,
}

pub fn run(arguments: Arguments, json: bool) -> Result<Exit> {
    let started_at_ms = clock::now_ms();
    let mut machine = ThisMachine {
        started_at_ms,
        cancellation: Cancellation::on_signals()?,
        reviewer: arguments.review.open()?,
        show_output: arguments.show_output,
        stderr: Echo::new(),
    };
    let review = machine.review()?;
    let run = Run::perform(review, arguments.approve_review, started_at_ms, &mut machine)?;
    if let Some(detail) = &run.halt_detail {
        machine.stderr.write(format!("halted: {detail}\n").as_bytes());
    }
    drop(machine);
    super::print(&run, json);
    Ok(run.checks_passed.into())
}

struct ThisMachine {
    started_at_ms: u64,
    cancellation: Cancellation,
    reviewer: Reviewer,
    show_output: bool,
    stderr: Echo,
}

impl Machine for ThisMachine {
    fn now_ms(&self) -> u64 {
        clock::now_ms()
    }

    fn review(&mut self) -> Result<Review> {
        self.reviewer.review_from(self.started_at_ms, &|| self.cancellation.proceed())
    }

    fn execute(&mut self, command: Command<'_>) -> Finished {
        let id = &command.check.id;
        self.stderr.write(format!("running {id}\n").as_bytes());
        let finished = self.supervise(&command).unwrap_or_else(|cause| {
            Finished::without_process(Trouble::NotStarted(format!(
                "no folder for its report: {cause}"
            )))
        });
        self.stderr.write(progress(id, &finished).as_bytes());
        finished
    }
}

impl ThisMachine {
    fn supervise(&mut self, command: &Command<'_>) -> std::io::Result<Finished> {
        let scratch = command.check.has_report_placeholder().then(tempfile::tempdir).transpose()?;
        let report = scratch.as_ref().map(|folder| folder.path().join("report"));
        let fill = |text: &str| match &report {
            Some(report) => text.replace(REPORT_PLACEHOLDER, &report.to_string_lossy()).into(),
            None => text.into(),
        };
        let variables = command.environment.iter();
        let launch = Launch {
            program: command.program.into(),
            arguments: command.arguments.iter().copied().map(fill).collect(),
            cwd: files::locate(&self.reviewer.folder().root, &command.check.cwd),
            environment: variables.map(|(name, value)| (name.into(), fill(value))).collect(),
            limits: command.limits,
        };
        let mut line_is_open = false;
        let finished = process::run(&launch, &self.cancellation, &mut |_, bytes| {
            if self.show_output {
                self.stderr.write(bytes);
                line_is_open = !bytes.ends_with(b"\n");
            }
        });
        if line_is_open {
            self.stderr.write(b"\n");
        }
        Ok(finished)
    }
}
