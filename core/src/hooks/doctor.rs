//! Whether the hooks will really run. A host drops a broken hook without a word, so everything
//! that they depend on is looked at.

use schemars::JsonSchema;
use serde::Serialize;

use super::install::Mode;
use crate::VERSION;
use crate::analysis::settings::unrun_notice;
use crate::base::error::{Error, Result};
use crate::base::path::{ProjectPath, place};
use crate::base::wording::counted;
use crate::document::FormatVersion;
use crate::experiments::scratch::Space;
use crate::gate::authority::Governing;
use crate::hosts::health::{Health, HealthNote, HostSetup, Topic};
use crate::hosts::launcher::Origin;
use crate::hosts::settings::{Hook, Placed, Settings};
use crate::hosts::tampering::Files;
use crate::hosts::{Action, Host, Route, launcher, tampering};
use crate::prelude::*;

crate::document_kind!(DiagnosisKind, "diagnosis");

/// What `ah doctor` found.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Diagnosis {
    format_version: FormatVersion,
    kind: DiagnosisKind,
    /// No observation is a failure.
    pub passed: bool,
    #[serde(rename = "observations")]
    pub(crate) notes: Vec<HealthNote>,
}

/// The project, as far as it could be read.
pub struct Project<'a> {
    pub governing: core::result::Result<&'a Governing, &'a Error>,
    /// For each check, why its program cannot be started, if it cannot.
    pub programs: Vec<Result<()>>,
    /// The test files that no required check runs.
    pub unrun_tests: Vec<ProjectPath>,
    /// Where its trials would run. `None` if the project could not be opened.
    pub space: Option<Result<Space>>,
    pub working: Files<'a>,
    /// The files at HEAD.
    pub committed: Files<'a>,
}

impl Diagnosis {
    pub fn new(project: &Project, setups: &[(Host, HostSetup)]) -> Self {
        let mut notes = vec![policy(project)];
        notes.extend(unrun_notice(&project.unrun_tests).map(|message| {
            HealthNote::warning(Topic::Policy, message, "add a check that runs them, if one should")
        }));
        notes.extend(tools(project));
        notes.extend(project.space.as_ref().map(trials));
        for (host, setup) in setups {
            let found = examine(*host, project, setup).into_iter();
            notes.extend(found.map(|it| HealthNote { host: Some(*host), ..it }));
        }
        if notes.iter().all(|note| note.host.is_none()) {
            let [others @ .., last] = Host::ALL.map(|host| format!("`ah install {}`", host.name()));
            let step = format!("run {} or {last}", others.join(", "));
            notes.push(HealthNote::failure(Topic::Hooks, "no hooks are installed", step));
        }
        let passed = notes.iter().all(|note| note.health != Health::Failure);
        Self { format_version: FormatVersion, kind: DiagnosisKind, passed, notes }
    }
}

fn policy(project: &Project) -> HealthNote {
    let file = place::POLICY;
    let path = ProjectPath::from_listing(file);
    let (working, committed) = ((project.working)(&path), (project.committed)(&path));
    let failure = |message, step| HealthNote::failure(Topic::Policy, message, step);
    match (project.governing, working, committed) {
        (Err(error), ..) => HealthNote::of_error(Topic::Policy, error),
        (_, None, None) => failure(format!("there is no {file}"), "run `ah init`, and commit it"),
        (_, _, None) => failure(format!("{file} is not committed"), "commit it"),
        (_, working, committed) if !same_lines(working.as_deref(), committed.as_deref()) => {
            let message = format!("{file} differs from the committed one, which governs");
            HealthNote::warning(Topic::Policy, message, "restore it, or accept and commit it")
        }
        (Ok(governing), ..) => {
            let checks = counted(governing.policy.checks.len(), "check");
            HealthNote::fine(Topic::Policy, format!("{file} is committed, with {checks}"))
        }
    }
}

fn tools(project: &Project) -> Vec<HealthNote> {
    let missing = project.programs.iter().filter_map(|program| program.as_ref().err());
    let missing: Vec<_> = missing.map(|it| HealthNote::of_error(Topic::Tools, it)).collect();
    if missing.is_empty() && !project.programs.is_empty() {
        return vec![HealthNote::fine(Topic::Tools, "every check's program is found")];
    }
    missing
}

fn trials(space: &Result<Space>) -> HealthNote {
    match space {
        Ok(Space::Overlay) => HealthNote::fine(
            Topic::Trials,
            "trials run under an overlay, at the project's own path",
        ),
        Ok(Space::Copy { reason }) => {
            HealthNote::fine(Topic::Trials, format!("trials run in a copy, since {reason}"))
        }
        Err(error) => HealthNote::of_error(Topic::Trials, error),
    }
}

/// Nothing, for a host that the project does not use.
fn examine(host: Host, project: &Project, setup: &HostSetup) -> Vec<HealthNote> {
    let file = host.settings_path();
    let read = |files: Files| Settings::parse(host, files(&file).as_deref()).map(|it| it.hooks());
    let committed = read(project.committed).unwrap_or_default();
    let hooks = match read(project.working) {
        Ok(hooks) => hooks,
        Err(cause) => {
            let message = format!("the agent ignores {file}, and so its hooks too: {cause}");
            return vec![HealthNote::failure(Topic::Settings, message, "fix the file")];
        }
    };
    let Some(route) = hooks.first().map(|(hook, _)| hook.route) else {
        let was_used = !committed.is_empty() || (project.working)(&host.launcher_path()).is_some();
        let message = format!("the hooks are gone from {file}");
        let gone = || HealthNote::failure(Topic::Hooks, message, reinstall(host));
        return Vec::from_iter(was_used.then(gone));
    };
    let has = |action| hooks.iter().any(|(hook, _)| hook.action == action);
    let (autonomous_stop_hook, stop_on_change) =
        (has(Action::CanStop), has(Action::CanStopOnChange));
    let mode = Mode { autonomous_stop_hook, stop_on_change, route };

    let mut found = vec![handlers(host, mode, &hooks)];
    if !autonomous_stop_hook && !stop_on_change {
        let step = install_command(host, " --stop-on-change")
            + ", or for unattended runs --autonomous-stop-hook";
        found.push(HealthNote::warning(Topic::Completion, host.profile().without_stop_gate, step));
    }
    found.extend(tampering::off_switches(host, project.working).into_iter().map(
        |(path, switch)| {
            HealthNote::failure(Topic::Settings, format!("{path}: {switch}"), "take that out")
        },
    ));
    found.push(commitment(host, route, project, &hooks, &committed));
    found.extend(match route {
        Route::Launcher => examine_launcher(host, project, setup, &hooks),
        Route::Direct => vec![version(route, setup)],
    });
    found.extend((host.profile().examine)(&hooks, setup));
    found
}

fn handlers(host: Host, mode: Mode, present: &[Placed]) -> HealthNote {
    let wanted = mode.hooks(host);
    let has = |wanted: &Hook| present.iter().any(|(hook, _)| hook.does_all_of(host, wanted));
    let is_there = |wanted: &&Hook| has(wanted) || wanted.former(host).is_some_and(|it| has(&it));
    let (there, missing): (Vec<&Hook>, _) = wanted.iter().partition(is_there);
    let is_outdated = !there.iter().all(|hook| has(hook));
    let events = |hooks: Vec<&Hook>| {
        let mut events = Vec::from_iter(hooks.iter().map(|it| &*it.event));
        events.dedup();
        events.join(", ")
    };
    // The first release installed neither, and without them the answer is a refusal.
    if missing.iter().all(|hook| matches!(hook.action, Action::CanRun | Action::Wrote)) {
        let flaws = [
            (!missing.is_empty()).then_some("lacks the hooks that let it ask you"),
            is_outdated
                .then_some("was installed by an earlier ah, in a form that may fail on Windows"),
        ];
        let (runs, flaws) = (events(there), Vec::from_iter(flaws.into_iter().flatten()));
        if flaws.is_empty() {
            return HealthNote::fine(Topic::Hooks, format!("ah runs on {runs}"));
        }
        let message = format!("ah runs on {runs}, but {}", flaws.join(", and "));
        return HealthNote::warning(Topic::Hooks, message, reinstall(host));
    }
    let message = format!("missing or altered in {}: {}", host.settings_path(), events(missing));
    HealthNote::failure(Topic::Hooks, message, reinstall(host))
}

fn commitment(
    host: Host,
    route: Route,
    project: &Project,
    hooks: &[Placed],
    committed: &[Placed],
) -> HealthNote {
    let mut waiting = Vec::new();
    if !hooks.iter().all(|(hook, _)| committed.iter().any(|(other, _)| other == hook)) {
        waiting.push(host.profile().settings);
    }
    if route == Route::Launcher && (project.committed)(&host.launcher_path()).is_none() {
        waiting.push(host.profile().launcher);
    }
    if waiting.is_empty() {
        return HealthNote::fine(Topic::Committed, "the hooks are committed");
    }
    let message = "the hooks are not committed: other checkouts lack them, and their removal \
                   would be no finding";
    HealthNote::failure(Topic::Committed, message, format!("commit {}", waiting.join(" and ")))
}

fn examine_launcher(
    host: Host,
    project: &Project,
    setup: &HostSetup,
    hooks: &[Placed],
) -> Vec<HealthNote> {
    let path = host.launcher_path();
    let failure = |fault: &str, first: &str| {
        let step = format!("{first}{}", reinstall(host));
        vec![HealthNote::failure(Topic::Launcher, format!("{path} {fault}"), step)]
    };
    let Some(bytes) = (project.working)(&path) else { return failure("is missing", "") };
    // The first release's hooks start the script as a program.
    let is_program = hooks.iter().any(|(hook, _)| {
        hook.former(host).is_some_and(|former| former.handler.command == hook.handler.command)
    });
    match launcher::origin(host, &bytes) {
        None => failure("is not the launcher that this version writes", "move it away, then "),
        Some(origin) if (is_program || origin == Origin::Former) && bytes.contains(&b'\r') => {
            failure("has CRLF line ends, which sh cannot run", "")
        }
        Some(_) if is_program && !setup.launcher_is_executable => failure("is not executable", ""),
        Some(Origin::Former) => {
            let message =
                format!("{path} is an earlier ah's, and looks in neither .venv nor node_modules");
            let warning = HealthNote::warning(Topic::Launcher, message, reinstall(host));
            vec![warning, version(Route::Launcher, setup)]
        }
        Some(Origin::Current) => vec![version(Route::Launcher, setup)],
    }
}

fn version(route: Route, setup: &HostSetup) -> HealthNote {
    let who = match route {
        Route::Launcher => "the launcher finds",
        Route::Direct => "PATH has",
    };
    let step = format!(
        "if the project has its own ah in .venv or node_modules, run `ah doctor` with that one; \
         otherwise put ah {VERSION} first on PATH"
    );
    match (setup.version)(route).as_deref().map(str::trim) {
        Some(found) if found.strip_prefix("ah ") == Some(VERSION) => {
            HealthNote::fine(Topic::Version, format!("{who} {found}"))
        }
        Some(found) => {
            let message = format!("{who} {found:.80}, and this is ah {VERSION}");
            HealthNote::failure(Topic::Version, message, step)
        }
        None => HealthNote::failure(Topic::Version, format!("{who} no ah that runs"), step),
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
