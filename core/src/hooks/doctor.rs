//! Whether the gate is alive. Hosts drop a hook without a word, so each link is looked at.

use core::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::install::Mode;
use crate::VERSION;
use crate::base::error::{Error, Result};
use crate::base::path::{ProjectPath, place};
use crate::base::text::plain_line;
use crate::base::wording::counted;
use crate::document::FormatVersion;
use crate::gate::authority::Governing;
use crate::hosts::settings::{Hook, Placed, Settings};
use crate::hosts::tampering::Files;
use crate::hosts::{Action, Host, Route, launcher, tampering};
use crate::prelude::*;
use crate::render::{BAD, GOOD, STRONG, WARY};

crate::document_kind!(DiagnosisKind, "diagnosis");

/// What `ah doctor` found.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Diagnosis {
    format_version: FormatVersion,
    kind: DiagnosisKind,
    /// No observation is a failure.
    pub passed: bool,
    observations: Vec<Observation>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Observation {
    host: Option<Host>,
    subject: Subject,
    health: Health,
    message: String,
    next_step: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Subject {
    Policy,
    Tools,
    Hooks,
    Completion,
    Settings,
    Committed,
    Launcher,
    Version,
    Trust,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Health {
    Ok,
    Warning,
    Failure,
}

/// The project, as far as it could be read.
pub struct Project<'a> {
    pub governing: core::result::Result<&'a Governing, &'a Error>,
    /// For each check, why its program cannot be started, if it cannot.
    pub programs: Vec<Result<()>>,
    pub working: Files<'a>,
    /// The files at HEAD.
    pub committed: Files<'a>,
}

/// What this machine holds for one host.
pub struct Machine<'a> {
    /// The text of the host's [`crate::hosts::PersonalFile`].
    pub personal: Option<String>,
    /// The project's folder and those above it, nearest first; for a linked worktree, the main
    /// checkout's too.
    pub folders: Vec<String>,
    pub launcher_is_executable: bool,
    /// What `--version` prints when asked by this route. A launcher is asked only if it is intact.
    pub version: &'a dyn Fn(Route) -> Option<String>,
}

impl Diagnosis {
    pub fn new(project: &Project, machines: &[(Host, Machine)]) -> Self {
        let mut observations = vec![policy(project)];
        observations.extend(tools(project));
        for (host, machine) in machines {
            let found = examine(*host, project, machine).into_iter();
            observations.extend(found.map(|it| Observation { host: Some(*host), ..it }));
        }
        if observations.iter().all(|observation| observation.host.is_none()) {
            let step = "run `ah install claude-code`, `ah install codex` or `ah install gemini`";
            observations.push(Observation::failure(Subject::Hooks, "no hooks are installed", step));
        }
        let passed = observations.iter().all(|observation| observation.health != Health::Failure);
        Self { format_version: FormatVersion, kind: DiagnosisKind, passed, observations }
    }
}

fn policy(project: &Project) -> Observation {
    let file = place::POLICY;
    let path = ProjectPath::from_listing(file);
    let (working, committed) = ((project.working)(&path), (project.committed)(&path));
    let failure = |message, step| Observation::failure(Subject::Policy, message, step);
    match (project.governing, working, committed) {
        (Err(error), ..) => Observation::of_error(Subject::Policy, error),
        (_, None, None) => failure(format!("there is no {file}"), "run `ah init`, and commit it"),
        (_, _, None) => failure(format!("{file} is not committed"), "commit it"),
        (_, working, committed) if !same_lines(working.as_deref(), committed.as_deref()) => {
            let message = format!("{file} differs from the committed one, which governs");
            Observation::warning(Subject::Policy, message, "restore it, or accept and commit it")
        }
        (Ok(governing), ..) => {
            let checks = counted(governing.policy.checks.len(), "check");
            Observation::fine(Subject::Policy, format!("{file} is committed, with {checks}"))
        }
    }
}

fn tools(project: &Project) -> Vec<Observation> {
    let missing = project.programs.iter().filter_map(|program| program.as_ref().err());
    let missing: Vec<_> = missing.map(|it| Observation::of_error(Subject::Tools, it)).collect();
    if missing.is_empty() && !project.programs.is_empty() {
        return vec![Observation::fine(Subject::Tools, "every check's program is found")];
    }
    missing
}

/// Nothing, for a host that the project does not use.
fn examine(host: Host, project: &Project, machine: &Machine) -> Vec<Observation> {
    let file = host.settings_path();
    let read = |files: Files| Settings::parse(host, files(&file).as_deref()).map(|it| it.hooks());
    let committed = read(project.committed).unwrap_or_default();
    let hooks = match read(project.working) {
        Ok(hooks) => hooks,
        Err(cause) => {
            let message = format!("{file} is dropped, and its hooks with it: {cause}");
            return vec![Observation::failure(Subject::Settings, message, "mend the file")];
        }
    };
    let Some(route) = hooks.first().map(|(hook, _)| hook.route) else {
        let was_used = !committed.is_empty() || (project.working)(&host.launcher_path()).is_some();
        let message = format!("the hooks are gone from {file}");
        let gone = || Observation::failure(Subject::Hooks, message, reinstall(host));
        return Vec::from_iter(was_used.then(gone));
    };
    let autonomous_stop_hook = hooks.iter().any(|(hook, _)| hook.action == Action::CanStop);
    let mode = Mode { autonomous_stop_hook, route };

    let mut found = vec![handlers(host, mode, &hooks)];
    if !autonomous_stop_hook {
        let step =
            format!("for unattended runs, {}", install_command(host, " --autonomous-stop-hook"));
        found.push(Observation::warning(
            Subject::Completion,
            host.profile().without_stop_gate,
            step,
        ));
    }
    found.extend(tampering::off_switches(host, project.working).into_iter().map(
        |(path, switch)| {
            Observation::failure(Subject::Settings, format!("{path}: {switch}"), "take that out")
        },
    ));
    found.push(commitment(host, route, project, &hooks, &committed));
    let fault = launcher_fault(host, project, machine).filter(|_| route == Route::Launcher);
    found.push(fault.unwrap_or_else(|| version(route, machine)));
    found.extend((host.profile().examine)(&hooks, machine));
    found
}

fn handlers(host: Host, mode: Mode, present: &[Placed]) -> Observation {
    let wanted = mode.hooks(host);
    let is_there = |wanted: &&Hook| present.iter().any(|(hook, _)| hook.does_all_of(host, wanted));
    let (there, missing): (Vec<&Hook>, _) = wanted.iter().partition(is_there);
    let events =
        |hooks: Vec<&Hook>| hooks.iter().map(|it| &*it.event).collect::<Vec<_>>().join(", ");
    if missing.is_empty() {
        return Observation::fine(Subject::Hooks, format!("ah runs on {}", events(there)));
    }
    let message = format!("missing or altered in {}: {}", host.settings_path(), events(missing));
    Observation::failure(Subject::Hooks, message, reinstall(host))
}

fn commitment(
    host: Host,
    route: Route,
    project: &Project,
    hooks: &[Placed],
    committed: &[Placed],
) -> Observation {
    let mut waiting = Vec::new();
    if !hooks.iter().all(|(hook, _)| committed.iter().any(|(other, _)| other == hook)) {
        waiting.push(host.profile().settings);
    }
    if route == Route::Launcher && (project.committed)(&host.launcher_path()).is_none() {
        waiting.push(host.profile().launcher);
    }
    if waiting.is_empty() {
        return Observation::fine(Subject::Committed, "the hooks are committed");
    }
    let message = "the hooks are not committed: other checkouts lack them, and their removal \
                   would be no finding";
    Observation::failure(Subject::Committed, message, format!("commit {}", waiting.join(" and ")))
}

fn launcher_fault(host: Host, project: &Project, machine: &Machine) -> Option<Observation> {
    let path = host.launcher_path();
    let (fault, first) = match (project.working)(&path) {
        None => ("is missing", ""),
        Some(bytes) if !launcher::is_generated(host, &bytes) => {
            ("is not the launcher that this version writes", "move it away, then ")
        }
        Some(bytes) if bytes.contains(&b'\r') => ("has CRLF line ends, which sh cannot run", ""),
        Some(_) if !machine.launcher_is_executable => ("is not executable", ""),
        Some(_) => return None,
    };
    let step = format!("{first}{}", reinstall(host));
    Some(Observation::failure(Subject::Launcher, format!("{path} {fault}"), step))
}

fn version(route: Route, machine: &Machine) -> Observation {
    let who = match route {
        Route::Launcher => "the launcher is intact and finds",
        Route::Direct => "PATH has",
    };
    let step = format!("put ah {VERSION} first on PATH, as with `cargo install --locked --path .`");
    match (machine.version)(route).as_deref().map(str::trim) {
        Some(found) if found.strip_prefix("ah ") == Some(VERSION) => {
            Observation::fine(Subject::Version, format!("{who} {found}"))
        }
        Some(found) => {
            let message = format!("{who} {found:.80}, and this is ah {VERSION}");
            Observation::failure(Subject::Version, message, step)
        }
        None => Observation::failure(Subject::Version, format!("{who} no ah that runs"), step),
    }
}

fn reinstall(host: Host) -> String {
    install_command(host, "") + ", with the flags that you want"
}

fn install_command(host: Host, flags: &str) -> String {
    format!("run `ah install {}{flags}`", host.name())
}

fn same_lines(left: Option<&[u8]>, right: Option<&[u8]>) -> bool {
    let plain = crate::base::text::with_plain_line_ends;
    left.map(plain) == right.map(plain)
}

impl Observation {
    pub(crate) fn fine(subject: Subject, message: impl Into<String>) -> Self {
        Self { host: None, subject, health: Health::Ok, message: message.into(), next_step: None }
    }

    pub(crate) fn warning(
        subject: Subject,
        message: impl Into<String>,
        step: impl Into<String>,
    ) -> Self {
        Self {
            health: Health::Warning,
            next_step: Some(step.into()),
            ..Self::fine(subject, message)
        }
    }

    pub(crate) fn failure(
        subject: Subject,
        message: impl Into<String>,
        step: impl Into<String>,
    ) -> Self {
        Self { health: Health::Failure, ..Self::warning(subject, message, step) }
    }

    fn of_error(subject: Subject, error: &Error) -> Self {
        let next_step = error.message.split_once("\nhelp: ").map(|(_, step)| step.into());
        Self { health: Health::Failure, next_step, ..Self::fine(subject, error.cause()) }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in self.observations.chunk_by(|left, right| left.host == right.host) {
            let host = group.first().and_then(|observation| observation.host);
            writeln!(out, "{STRONG}{}{STRONG:#}", host.map_or("Project", |it| it.profile().title))?;
            for Observation { health, message, next_step, .. } in group {
                let (style, label) = match health {
                    Health::Ok => (GOOD, "ok"),
                    Health::Warning => (WARY, "warning"),
                    Health::Failure => (BAD, "failure"),
                };
                writeln!(out, "  {style}{label:<8}{style:#} {}", plain_line(message))?;
                if let Some(step) = next_step {
                    writeln!(out, "           {STRONG}next{STRONG:#}: {}", plain_line(step))?;
                }
            }
        }
        match self.observations.iter().filter(|it| it.health == Health::Failure).count() {
            0 => writeln!(out, "{GOOD}alive{GOOD:#}: the hooks will run"),
            count => writeln!(out, "{BAD}not alive{BAD:#}: {}", counted(count, "failure")),
        }
    }
}
